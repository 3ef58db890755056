"""Writes the values that the models' tests expect, by running transformers on the bundled samples.

Needs torch, torchvision, transformers, timm, sentencepiece, protobuf and pillow:

    python scripts/reference_models.py
"""

import csv
import json
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "models/src/test/resources/reference/models.json"
DETECTOR = ("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b")
MATCHER = ("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed")
THRESHOLD = 0.3
AWKWARD_TEXTS = [
    "",
    "?!",
    "  A CAT,\tblack/white <indoors>!  ",
    "a cat</s>a dog",
    "un café à Zürich\u00a0— 猫 🐈",
    "a very long caption " * 40,
]


def load(loader: Any, checkpoint: tuple[str, str]) -> Any:
    name, revision = checkpoint
    return loader.from_pretrained(name, revision=revision)


def detections(photos: dict[str, Image.Image]) -> dict[str, list[dict[str, Any]]]:
    model = load(transformers.AutoModelForObjectDetection, DETECTOR)
    processor = load(transformers.AutoImageProcessor, DETECTOR)
    results = {}
    for name, photo in photos.items():
        raw = model(**processor(images=photo, return_tensors="pt"))
        [found] = processor.post_process_object_detection(raw, THRESHOLD, [(photo.height, photo.width)])
        rows = zip(found["scores"].tolist(), found["labels"].tolist(), found["boxes"].tolist(), strict=True)
        results[name] = [
            {"label": model.config.id2label[label], "score": round(score, 5), "box": [round(x, 2) for x in box]}
            for score, label, box in sorted(rows, reverse=True)
        ]
    return results


def logits(photos: dict[str, Image.Image], texts: list[str]) -> dict[str, list[float]]:
    model = load(transformers.AutoModel, MATCHER)
    processor = load(transformers.AutoProcessor, MATCHER)
    pixels = processor.image_processor(list(photos.values()), return_tensors="pt")["pixel_values"]
    inputs = processor.tokenizer(
        texts,
        padding="max_length",
        truncation=True,
        split_special_tokens=True,  # The gateway reads a row's "</s>" as text, never as a control token.
        return_tensors="pt",
    )
    rows = model(input_ids=inputs["input_ids"], pixel_values=pixels).logits_per_image.tolist()
    return {name: [round(logit, 4) for logit in row] for name, row in zip(photos, rows, strict=True)}


def main() -> None:
    photos = {path.name: Image.open(path).convert("RGB") for path in sorted(ROOT.glob("samples/photos/*.jpg"))}
    with (ROOT / "samples/captions.csv").open(encoding="utf-8") as captions:
        texts = [row["text"] for row in csv.DictReader(captions)] + AWKWARD_TEXTS
    with torch.inference_mode():
        reference = {
            "transformers": transformers.__version__,
            "threshold": THRESHOLD,
            "detections": detections(photos),
            "texts": texts,
            "logits": logits(photos, texts),
        }
    OUTPUT.write_text(json.dumps(reference, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
