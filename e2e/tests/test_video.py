"""Videos made from the sample photos at known times."""

import functools
import os
import re
import shutil
import subprocess
import threading
import time
import urllib.request
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pyarrow as pa
import pytest
from harness import PHOTOS, ROOT, close_to, infergate, sql
from test_locations import s3  # noqa: F401
from test_python_clients import exchange

ASTRONAUT, CAT, COFFEE, GRASS = PHOTOS[:4]
ENCODERS = {
    "h264.mp4": "-c:v libx264 -preset veryfast -movflags faststart",
    "h264.mkv": "-c:v libx264 -preset veryfast",
    "h265.mov": "-c:v libx265 -preset ultrafast -x265-params log-level=none",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -b:v 1M",
}


def ffmpeg(arguments, *more):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments.split(), *more], check=True)


def film(file, scenes, options, size="480:320"):
    """Shows each photo for its number of seconds."""
    script = file.with_suffix(".txt")
    lines = (f"file '{photo}'\nduration {seconds}\n" for photo, seconds in scenes)
    script.write_text("".join(lines) + f"file '{scenes[-1][0]}'\n")
    stills = file.with_suffix(".nut")
    ffmpeg(
        f"-f concat -safe 0 -i {script} -s {size.replace(':', 'x')} -pix_fmt yuv420p -c:v ffv1 -fps_mode vfr {stills}"
    )
    ffmpeg(f"-i {stills} {options}", f"file:{file}")
    return file


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    for name, encoder in ENCODERS.items():
        film(folder / name, [(CAT, 2), (GRASS, 2), (COFFEE, 2)], f"-vf fps=10 -t 6 -g 15 {encoder}")
    return folder


def in_front_of_ffmpeg(folder, line):
    """A PATH on which `ffmpeg` runs a line of shell first."""
    (folder / "ffmpeg").write_text(f'#!/bin/sh\n{line}\nexec {shutil.which("ffmpeg")} "$@"\n')
    (folder / "ffmpeg").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def times(rows):
    return [(row["frame_index"], round(row["seconds"], 3)) for row in rows]


def test_the_docs_queries_on_every_codec(videos):
    page = (ROOT / "docs/video.md").read_text()
    sightings, every_frame = (block.split("```")[0] for block in page.split("```sql\n")[1:])
    counted, listed = sql(
        f"CREATE TABLE cameras AS SELECT file AS location FROM glob('{videos}/*') WHERE file !~ '.*(txt|nut)';"
        + sightings.replace("'car'", "'cup'")
        + every_frame.replace(", 5)", ", 2)")
    )
    assert [list(row.values()) for row in counted] == [[0, len(ENCODERS)]]
    for name in ENCODERS:
        seen = {(row["seconds"], row["object_name"]) for row in listed if row["location"].endswith(name)}
        assert {(0, "cat"), (2, None), (4, "cup")} <= seen, name


@pytest.mark.parametrize("name", ENCODERS)
def test_sampling(address, videos, name):
    by_second, by_tenths, every = exchange(address, "video_frames/2", [str(videos / name)] * 3, [1, 0.3, 0])
    assert times(every) == [(n, n / 10) for n in range(60)]
    assert by_second == every[::10]
    assert by_tenths == every[::3]


@pytest.mark.parametrize("name", ["long.mp4", "long.mkv", "long.mov"])
def test_seeking_finds_the_very_frames_that_decoding_all_does(address, tmp_path, name):
    encoder = ENCODERS["h265.mov" if name.endswith("mov") else "h264.mkv"]
    ffmpeg(
        f"-f lavfi -i testsrc2=s=1280x720:r=30000/1001:d=21 -g 40 {encoder} -preset ultrafast -bf 3 {tmp_path / name}"
    )
    sparse, dense = exchange(address, "video_frames/2", [str(tmp_path / name)] * 2, [6.6, 0.2])
    assert [row["frame_index"] for row in sparse] == [0, 198, 396, 594]
    assert sparse == dense[::33]


def test_sparse_sampling_seeks_to_the_key_frame_before_each(videos, tmp_path):
    ffmpeg(f"-stream_loop 99 -i {videos}/h264.mp4 -c copy {tmp_path}/long.mp4")
    path = in_front_of_ffmpeg(tmp_path, f'echo "$@" >>{tmp_path}/runs')
    [rows] = sql(f"SELECT frame_index, seconds FROM video_frames('{tmp_path}/long.mp4', 200)", PATH=path)
    assert times(rows) == [(0, 0), (2000, 200), (4000, 400)]
    starts = [float(start) for start in re.findall(r"-ss (\S+)", (tmp_path / "runs").read_text())]
    assert starts == pytest.approx([199.25, 399.25], abs=0.76), "key frames are at most 1.5 s apart"


def test_a_repeated_query_runs_no_model(address, videos):
    def passes():
        with urllib.request.urlopen(f"http://{address}/metrics") as metrics:
            return float(re.search(r'model_inputs_total\{model="matcher"} (\S+)', metrics.read().decode())[1])

    query = f"SELECT seconds, match_score(frame, 'a lawn') AS score FROM video_frames('{videos}/vp9.webm', 2)"
    before = passes()
    first = sql(query, "--server", address)
    after = passes()
    assert sql(query, "--server", address) == first
    assert before < after == passes()


def test_a_video_at_a_url_is_read_and_leaves_no_file(videos, tmp_path):
    ffmpeg(f"-stream_loop 99 -i {videos}/h264.mp4 -c copy {tmp_path}/long.mp4")
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    query = "SELECT frame_index, seconds, md5(frame) FROM video_frames('{}') LIMIT 3;"
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{web.server_port}"
        (tmp_path / "infergate.yaml").write_text(f"images: {{allow: ['{site}']}}")
        local, missing, remote = sql(
            query.format(tmp_path / "long.mp4")
            + f"SELECT count(*) AS frames FROM try_video_frames('{site}/none.mp4');"
            + query.format(f"{site}/long.mp4"),
            *("--config", tmp_path / "infergate.yaml"),
            JAVA_OPTS=f"-Djava.io.tmpdir={temporary}",
        )
        web.shutdown()
    assert times(remote) == [(0, 0), (10, 1), (20, 2)]
    assert (remote, missing) == (local, [{"frames": 0}])
    assert not list(temporary.glob("infergate-*.tmp"))


def test_a_video_in_s3(s3, videos):  # noqa: F811
    bucket, config = s3
    shutil.copy(videos / "h265.mov", bucket / "open")
    query = "SELECT frame_index, seconds, md5(frame) FROM video_frames('{}/h265.mov', 2);"
    remote, local = sql(query.format("s3://bucket/open") + query.format(videos), "--config", config)
    assert times(remote) == [(0, 0), (20, 2), (40, 4)]
    assert remote == local


def test_a_variable_frame_rate_keeps_its_timestamps(address, tmp_path):
    file = film(tmp_path / "vfr.mp4", [(CAT, 0.4), (COFFEE, 3), (GRASS, 0.2), (CAT, 1)], "-fps_mode vfr -c:v libx264")
    [rows] = exchange(address, "video_frames", [str(file)])
    assert times(rows) == [(0, 0), (2, 3.4), (4, 4.6)]


def test_of_two_frames_with_one_timestamp_the_first_is_given(address, videos, tmp_path):
    twice = "-vf settb=1/10,setpts=N-eq(N\\,11) -fps_mode passthrough -c:v libx264 -bf 0"
    ffmpeg(f"-i {videos}/h264.mp4 -t 2 {twice} {tmp_path}/twice.mkv")
    [rows] = exchange(address, "video_frames/2", [f"{tmp_path}/twice.mkv"], [0])
    assert times(rows) == [(n, n / 10) for n in range(20) if n != 11]


def test_a_recording_that_begins_between_key_frames_starts_at_the_next(address, tmp_path):
    ffmpeg(f"-f lavfi -i testsrc2=r=10:d=3 -c:v libx264 -bf 0 -g 10 -sc_threshold 0 {tmp_path}/whole.mkv")
    ffmpeg(f"-i {tmp_path}/whole.mkv -ss 0.5 -c copy -copyinkf {tmp_path}/late.mkv")
    whole, late = exchange(address, "video_frames", [f"{tmp_path}/whole.mkv", f"{tmp_path}/late.mkv"])
    assert times(late) == [(0, 0), (10, 1)]
    assert [row["frame"] for row in late] == [row["frame"] for row in whole[1:]]


def test_an_unknown_codec_is_not_called_damage(address, videos, tmp_path):
    (tmp_path / "new.mkv").write_bytes((videos / "vp9.webm").read_bytes().replace(b"V_VP9", b"V_NEW"))
    with pytest.raises(pa.ArrowException, match="no decoder for its codec"):
        exchange(address, "video_frames", [f"{tmp_path}/new.mkv"])


def test_a_phones_rotation_and_hd_colours(tmp_path):
    hd = "scale=out_color_matrix=bt709 -colorspace bt709"
    sideways = film(
        tmp_path / "sideways.mp4", [(ASTRONAUT, 1)], f"-vf setsar=1,transpose=1,{hd} -c:v libx264 -crf 10", "512:384"
    )
    ffmpeg(f"-i {sideways} -c copy -metadata:s:v rotate=90", tmp_path / "-phone.mp4")
    [row] = sql(f"""SELECT i.width, i.height, list_cosine_similarity(image_embedding(f.frame),
                                                                     image_embedding('{ASTRONAUT}')) > 0.95 AS alike
                    FROM video_frames('{tmp_path}/-phone.mp4', 9) f, image_info(f.frame) i""")
    assert row == close_to([{"width": 512, "height": 384, "alike": True}])


@pytest.mark.parametrize("name", ENCODERS)
def test_a_truncated_file_says_how_far_it_got(address, videos, tmp_path, name):
    whole = (videos / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 2 // 3])
    with pytest.raises(pa.ArrowException, match=r"video_frames failed on row 1: .*cut short .* at [0-4](\.\d)? s"):
        exchange(address, "video_frames", [str(tmp_path / name)])
    assert exchange(address, "try_video_frames", [str(tmp_path / name)]) == [[]]


def test_only_an_allowed_video_is_opened(address, videos, tmp_path):
    playlist = tmp_path / "playlist.mp4"
    playlist.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{videos}/h264.mp4\n#EXT-X-ENDLIST\n")
    for location, reason in (
        (playlist, "it is not MP4"),
        (ROOT / "LICENSE", "images.allow"),
        ("-version", "images.allow"),
    ):
        with pytest.raises(pa.ArrowException, match=reason):
            exchange(address, "video_frames", [str(location)])


def decoders_of(file):
    return subprocess.run(["pgrep", "-f", f"file:{file}"], capture_output=True).stdout.split()


def test_a_limit_stops_the_decoder(address, videos, tmp_path):
    hours = tmp_path / "hours.mp4"
    ffmpeg(f"-stream_loop 2400 -i {videos}/h264.mp4 -c copy {hours}")
    [rows] = sql(f"SELECT frame_index, seconds FROM video_frames('{hours}') LIMIT 3", "--server", address)
    assert times(rows) == [(0, 0), (10, 1), (20, 2)]
    deadline = time.monotonic() + 120
    while decoders_of(hours) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not decoders_of(hours)


def test_without_ffmpeg_the_message_says_how_to_get_it(videos, tmp_path):
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith("ff"):
            (tmp_path / program.name).symlink_to(program)
    query = f"FROM try_video_frames('{videos}/h264.mp4')"
    assert "apt install ffmpeg" in infergate("sql", query, fails=True, PATH=str(tmp_path))


def test_so_does_an_ffmpeg_that_lacks_an_option(videos, tmp_path):
    path = in_front_of_ffmpeg(tmp_path, 'set -- -of_a_later_version 1 "$@"')
    query = f"FROM try_video_frames('{videos}/h264.mp4')"
    assert "5.1 or later, and the one on the PATH is older" in infergate("sql", query, fails=True, PATH=path)
