"""Measures video and locations in `infergate sql`, and prints one JSON line per workload.

    python bench/media.py --photos FOLDER [video] [hour] [locations]

video      objects in 48 frames of 1080p: beside PyAV with transformers, and beside the same frames as stills
hour       peak memory over a minute and an hour of 1080p, a frame every 10 seconds, and the time with a LIMIT
locations  a search over 20,000 files by location, asked again of a new process; needs strace to count reads
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import servers
from sql import Figures, copies, timed

FRAMES = 48
ROUNDS = 3


def ffmpeg(options: str, source: Path, more: str, target: Path) -> Path:
    subprocess.run(["ffmpeg", "-v", "error", *options.split(), "-i", source, *more.split(), target], check=True)
    return target


def film(photos: list[Path], folder: Path) -> Path:
    """A photo a second, at 25 frames a second."""
    for n in range(FRAMES):
        ffmpeg("", photos[n % len(photos)], f"-vf scale=1920:1080,setsar=1,hue=h={n}", folder / f"{n}.png")
    encoder = "-r 25 -g 50 -pix_fmt yuv420p -c:v libx264 -preset veryfast"
    return ffmpeg("-framerate 1", folder / "%d.png", encoder, folder / "film.mp4")


def in_python(file: Path) -> tuple[float, int]:
    import av
    import torch
    from peer import DETECTION_THRESHOLD, Models

    models = Models()

    def count(picture: object, size: tuple[int, int]) -> int:
        raw = models.detector(**models.detector_inputs(images=picture, return_tensors="pt"))
        [found] = models.detector_inputs.post_process_object_detection(raw, DETECTION_THRESHOLD, [size])
        return len(found["scores"])

    with torch.inference_mode(), av.open(file) as container:
        count(torch.zeros(3, 1080, 1920, dtype=torch.uint8), (1080, 1920))
        container.streams.video[0].codec_context.thread_type = "AUTO"
        start = time.perf_counter()
        sampled = (frame for n, frame in enumerate(container.decode(video=0)) if n % 25 == 0)
        objects = sum(count(frame.to_image(), (frame.height, frame.width)) for frame in sampled)
        return time.perf_counter() - start, objects


def video(photos: list[Path], folder: Path) -> Figures:
    frames = f"video_frames('{film(photos, folder)}')"
    # Bytes after the end of a picture make it new to the cache.
    queries = [
        f"SELECT count(*) AS n FROM {source}, objects_inference(frame || '{n}{source[0]}'::BLOB)"
        for n in range(ROUNDS)
        for source in (frames, "stills")
    ]
    setup = (
        f"CREATE TABLE stills AS FROM {frames}; SELECT count(*) FROM (FROM stills LIMIT 4), objects_inference(frame);"
    )
    seconds, results, _ = timed(setup, queries)
    with ProcessPoolExecutor(1) as apart:  # Or the peak memory of every later child would start at PyTorch's.
        python, objects = apart.submit(in_python, folder / "film.mp4").result()
    return {
        "seconds": {"python": round(python, 2), "video": median(seconds[::2]), "stills": median(seconds[1::2])},
        "rounds": seconds,
        "objects": {"python": objects, "video": results[0][0]["n"]},
    }


def hour(photos: list[Path], folder: Path) -> Figures:
    clip, figures = film(photos, folder), {}
    for seconds in (60, 3600):
        file = ffmpeg("-stream_loop -1", clip, f"-t {seconds} -c copy", folder / f"{seconds}.mp4")
        frames = f"SELECT md5(frame) AS digest FROM video_frames('{file}', 10)"
        queries = [f"SELECT count(digest) AS n FROM ({frames})", f"{frames} LIMIT 3"]
        # The JVM would otherwise keep garbage, and hide what is in use.
        (whole, limited), [[row], _], peak = timed("", queries, "-Xmx128m")
        figures[str(seconds)] = {"frames": row["n"], "seconds": whole, "limit_3": limited, "peak_mib": round(peak)}
    return figures


def locations(photos: list[Path], folder: Path) -> Figures:
    # The files repeat 32 photos, so that the first search is quick. The second gains little from that.
    with copies(photos, 32) as distinct:
        for n, photo in enumerate(sorted(distinct.iterdir()) * 625):
            os.link(photo, folder / f"{n}.jpg")
        time.sleep(3)  # Until then, the gateway does not trust a file's times.
        query = f"SELECT file FROM glob('{folder}/*.jpg') ORDER BY match_score(file, 'a cat') DESC LIMIT 5"
        environment = servers.ENVIRONMENT | {"INFERGATE_CACHE_DIR": str(folder / "cache")}
        seconds = []
        for tracer in ([], [], ["strace", "-f", "--seccomp-bpf", "-e", "openat", "-o", str(folder / "opens")]):
            start = time.perf_counter()
            subprocess.run([*tracer, servers.LAUNCHER, "sql", query], env=environment, check=True, capture_output=True)
            seconds.append(round(time.perf_counter() - start, 2))
    return {"first": seconds[0], "again": seconds[1], "files_read_again": (folder / "opens").read_text().count('.jpg"')}


WORKLOADS = {work.__name__: work for work in (video, hour, locations)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=Path, required=True, help="a folder of JPEG files")
    parser.add_argument("workloads", nargs="*", choices=list(WORKLOADS), metavar="WORKLOAD", help="by default, all")
    options = parser.parse_args()
    for name in options.workloads or WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            figures = WORKLOADS[name](sorted(options.photos.resolve().glob("*.jpg")), Path(folder))
        print(json.dumps({"workload": name} | figures), flush=True)


if __name__ == "__main__":
    main()
