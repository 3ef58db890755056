"""Traces a tiny model for each TorchScript task, and writes what PyTorch gives for the bundled photos.

Needs numpy, pillow and torch 2.7, the gateway's own version:

    python scripts/reference_traced.py
"""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "models/src/test/resources/reference/traced"
WIDTH, HEIGHT = 32, 24
MEAN, STD = torch.tensor([0.4, 0.5, 0.6]), torch.tensor([0.2, 0.3, 0.4])


class Model(torch.nn.Module):
    """Six numbers for each half of the image, shaped as the task expects."""

    def __init__(self, task: str) -> None:
        super().__init__()
        self.task = task
        self.layer = torch.nn.Conv2d(3, 6, (HEIGHT, WIDTH // 2), (HEIGHT, WIDTH // 2))

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        halves: torch.Tensor = self.layer(image).flatten(2).transpose(1, 2)
        if self.task == "classifier":
            return halves.mean(1)[..., :3].softmax(-1)
        if self.task == "embedder":
            return halves.mean(1)
        score, label = halves[..., :2].softmax(-1).max(-1, keepdim=True)
        return torch.cat([score, label.float(), halves[..., 2:].sigmoid()], -1)


def pixels(photo: Path) -> torch.Tensor:
    image = torch.from_numpy(np.array(Image.open(photo).convert("RGB")))[None].permute(0, 3, 1, 2)
    resized = torch.nn.functional.interpolate(image, (HEIGHT, WIDTH), mode="bilinear", antialias=True)
    scaled: torch.Tensor = (resized / 255 - MEAN[:, None, None]) / STD[:, None, None]
    return scaled


def save(model: Model, sample: torch.Tensor) -> None:
    """Leaves out the debugging records, which hold this machine's paths."""
    jit: Any = torch.jit
    whole = io.BytesIO()
    jit.save(jit.trace(model, sample), whole)
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(FOLDER / f"{model.task}.pt", "w") as target:
        for entry in source.infolist():
            if not entry.filename.endswith(".debug_pkl"):
                target.writestr(entry, source.read(entry))


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    torch.manual_seed(7)
    photos = torch.cat([pixels(photo) for photo in sorted(ROOT.glob("samples/photos/*.jpg"))])
    reference = {}
    with torch.no_grad():
        for task in ("classifier", "embedder", "detector"):
            model = Model(task).eval()
            save(model, photos[:1])
            output = model(photos).flatten(1)
            rows = torch.nn.functional.normalize(output) if task == "embedder" else output
            reference[task] = [[round(value, 6) for value in row] for row in rows.tolist()]
    FOLDER.with_suffix(".json").write_text(json.dumps(reference) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
