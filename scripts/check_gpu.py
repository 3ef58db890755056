"""Runs what `infergate export` wrote: checks it against the CPU's answers, and times it beside transformers.

Needs PyTorch 2.7 or later, and for the comparison transformers and timm. It downloads nothing. See docs/gpu.md.

    python scripts/check_gpu.py DIR [--device cuda:0]
"""

import argparse
import itertools
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

# For each of the gateway's precisions: transformers' type, and how far a number may be from the CPU's.
PRECISIONS = {"exact": (torch.float32, 1e-3), "fast": (torch.float16, 0.05)}
# These parts give records of this many numbers, of which the second is the index of a label.
LABELLED = {"objects": 6, "tags": 2}
# Labels whose scores nearly tie may swap.
MOST_LABELS_CHANGED = 0.02
# Most of a detector's queries propose nothing, and nobody reads those boxes.
LEAST_SCORE = 0.5


@dataclass(frozen=True)
class Sample:
    input: torch.Tensor
    expected: torch.Tensor


class Part:
    """One network of one model, with its samples."""

    def __init__(self, manifest: Path) -> None:
        self.folder = manifest.parent
        self.manifest: dict[str, Any] = json.loads(manifest.read_text(encoding="utf-8"))
        self.name: str = self.manifest["part"]
        self.is_packed = self.manifest["samples"][0]["type"] == "PACKED"
        self.samples = [self.read(sample) for sample in self.manifest["samples"]]

    def read(self, sample: dict[str, Any]) -> Sample:
        data = bytearray((self.folder / sample["file"]).read_bytes())
        numbers = torch.frombuffer(data, dtype=torch.uint8 if sample["type"] == "BYTE" else torch.int64)
        return Sample(numbers.view(sample["shape"]), torch.tensor(sample["expected"]))

    def batches(self) -> list[list[Sample]]:
        """Every sample once. As in the gateway, only texts of different shapes share a batch."""
        groups: dict[object, list[Sample]] = {}
        for sample in self.samples:
            groups.setdefault(self.is_packed or sample.input.shape, []).append(sample)
        size = self.manifest["batch"]["rows"]
        return [group[start : start + size] for group in groups.values() for start in range(0, len(group), size)]

    def full_batch(self, most_rows: int) -> list[Sample]:
        """The first batch, repeated to the size that the gateway gives a GPU."""
        limit = self.manifest["batch"]
        rows = list(itertools.islice(itertools.cycle(self.batches()[0]), min(most_rows, limit["rows"])))
        while self.is_packed and sum(len(row.input) for row in rows) > limit["tokens"]:
            rows.pop()
        return rows

    def join(self, batch: list[Sample]) -> torch.Tensor:
        return (torch.cat if self.is_packed else torch.stack)([sample.input for sample in batch])


def load_program(part: Part, precision: str, device: str) -> Callable[[torch.Tensor], torch.Tensor]:
    """Makes the calls that the gateway makes. Later PyTorch has no torch.jit.load, but keeps what it called."""
    native: Any = torch._C
    archive = str(part.folder / part.manifest["programs"][precision])
    program = native.import_ir_module(native.CompilationUnit(), archive, None, {}, False)
    files = [str(part.folder / name) for name in part.manifest["weights"]]
    constants = program.place(program.prepare(*files), device)
    return lambda batch: program.fetch(program.run(batch, constants, device))


def load_peer(part: Part, batch: list[Sample], dtype: torch.dtype, device: str) -> Callable[[], object]:
    """transformers on the same batch, with its own random weights: their values do not change the time."""
    import transformers

    transformers.logging.set_verbosity_error()
    config = transformers.AutoConfig.from_pretrained(part.folder)
    config.use_pretrained_backbone = False
    model = getattr(transformers, config.architectures[0])(config).eval().to(device, dtype)
    method = {"image embeddings": "get_image_features", "text embeddings": "get_text_features"}.get(part.name)
    forward = getattr(model, method) if method else model
    if part.is_packed:
        ids = torch.nn.utils.rnn.pad_sequence([sample.input[:, 0] for sample in batch], batch_first=True)
        mask = torch.arange(ids.shape[1]) < torch.tensor([[len(sample.input)] for sample in batch])
        return lambda: forward(input_ids=ids.to(device), attention_mask=mask.to(device))
    joined = part.join(batch)
    if joined.dtype == torch.uint8:
        return lambda: forward(pixel_values=joined.to(device).permute(0, 3, 1, 2).to(dtype) / 255)
    return lambda: forward(input_ids=joined.to(device))


def compare(part: Part, found: torch.Tensor) -> tuple[float, float]:
    """The greatest difference from the CPU's numbers, and the share of labels that differ."""
    expected = torch.cat([sample.expected for batch in part.batches() for sample in batch])
    if part.name not in LABELLED:
        return float((found - expected).abs().max()), 0.0
    found, expected = found.view(-1, LABELLED[part.name]), expected.view(-1, LABELLED[part.name])
    scores = (found - expected)[:, 0]
    # With random weights no score is high, and so every record counts.
    counted = (expected[:, 0] >= LEAST_SCORE) | (expected[:, 0].max() < LEAST_SCORE)
    differences = (found - expected)[counted]
    numbers = torch.cat([scores, differences[:, 2:].flatten()])
    return float(numbers.abs().max()), float(differences[:, 1].ne(0).float().mean())


def milliseconds(work: Callable[[], object], device: str, repeats: int) -> float:
    """The median, after a first run that warms up."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        if device != "cpu":
            torch.cuda.synchronize(device)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def check(part: Part, precision: str, options: argparse.Namespace) -> bool:
    dtype, tolerance = PRECISIONS[precision]
    program = load_program(part, precision, options.device)
    difference, changed = compare(part, torch.cat([program(part.join(each)).flatten() for each in part.batches()]))
    agrees = difference <= tolerance and changed <= MOST_LABELS_CHANGED
    cells = [part.folder.name, part.name, precision, "yes" if agrees else "NO", f"{difference:.1e}", f"{changed:.1%}"]
    if options.repeats:
        batch = part.full_batch(options.rows)
        joined = part.join(batch)
        ours = milliseconds(lambda: program(joined), options.device, options.repeats)
        theirs = milliseconds(load_peer(part, batch, dtype, options.device), options.device, options.repeats)
        cells += [str(len(batch)), f"{ours / len(batch):.3f}", f"{theirs / len(batch):.3f}"]
    print("| " + " | ".join(cells) + " |", flush=True)
    return agrees


def use_the_gateways_settings() -> None:
    os.environ.update(NVIDIA_TF32_OVERRIDE="0", HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch._C._set_graph_executor_optimize(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR", help="an export, or one model's folder in it")
    parser.add_argument("--device", default="cuda:0", help="cuda:N, or cpu")
    parser.add_argument("--precision", choices=PRECISIONS, action="append", help="both by default")
    parser.add_argument("--repeats", type=int, default=10, help="timed passes; with 0, it only checks")
    parser.add_argument("--rows", type=int, default=sys.maxsize, help="times smaller batches than the gateway's")
    options = parser.parse_args()
    use_the_gateways_settings()
    manifests = sorted(options.folder.rglob("*.part.json"))
    if not manifests:
        parser.error(f"{options.folder} holds nothing from `infergate export`")
    if options.device != "cpu" and not torch.cuda.is_available():
        parser.error("this PyTorch finds no GPU; `--device cpu` runs the same programs on the CPU")

    where = "the CPU" if options.device == "cpu" else torch.cuda.get_device_name(options.device)
    columns = ["Model", "Part", "Precision", "Agrees", "Greatest difference", "Labels changed"]
    columns += ["Batch", "ms a row", "transformers' ms a row"] if options.repeats else []
    print(f"PyTorch {torch.__version__} on {where}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    with torch.inference_mode():
        precisions = options.precision or PRECISIONS
        results = [check(Part(manifest), precision, options) for manifest in manifests for precision in precisions]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
