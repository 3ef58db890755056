"""Makes tiny random checkpoints for the tests, and writes what transformers gives for them.

Needs torch, torchvision, transformers, sentence-transformers and pillow:

    python scripts/reference_checkpoints.py
"""

import json
import shutil
import string
from pathlib import Path
from typing import Any

import sentence_transformers
import tokenizers
import torch
import transformers
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "models/src/test/resources/reference/checkpoints"
PHOTOS = {path.name: Image.open(path).convert("RGB") for path in sorted(ROOT.glob("samples/photos/*.jpg"))}
TEXTS = ["", "a cat", "The  Cat's 2 hats!", "猫 🐈 café", "the cat<|endoftext|>a hat", "the hat and the cat " * 30]
LAYERS: dict[str, Any] = {"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2}
LABELS: dict[str, Any] = {"id2label": {0: "red", 1: "green, lime", 2: "blue"}}


def rounded(rows: Any) -> list[list[float]]:
    return [[round(value, 6) for value in row] for row in rows.tolist()]


def save(name: str, model: Any, *others: Any, dtype: torch.dtype = torch.float32, shard: str = "1MB") -> Any:
    """Gives the model as it loads from the folder. Fresh norms and biases would hide mistakes, so all is shaken."""
    for parameter in model.parameters():
        parameter.add_(0.2 * torch.randn_like(parameter))
    model.to(dtype).save_pretrained(FOLDER / name, max_shard_size=shard)
    for other in others:
        other.save_pretrained(FOLDER / name)
    return type(model).from_pretrained(FOLDER / name, dtype=torch.float32).eval()


def pixels(processor: Any) -> Any:
    return processor(list(PHOTOS.values()), return_tensors="pt")["pixel_values"]


def clip() -> dict[str, Any]:
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    merges: Any = [("t", "h"), ("th", "e</w>"), ("a", "t</w>"), ("c", "at</w>")]
    pieces = [*alphabet, *(letter + "</w>" for letter in alphabet), *map("".join, merges)]
    vocabulary = {piece: index for index, piece in enumerate([*pieces, "<|startoftext|>", "<|endoftext|>"])}
    tokenizer = transformers.CLIPTokenizer(vocab=vocabulary, merges=merges, model_max_length=77)
    marks = {"bos_token_id": len(pieces), "eos_token_id": len(pieces) + 1}
    config = transformers.CLIPConfig(
        text_config=LAYERS | marks | {"vocab_size": len(vocabulary)},
        vision_config=LAYERS | {"image_size": 32, "patch_size": 8},
        projection_dim=8,
    )
    processor = transformers.CLIPImageProcessor(size={"shortest_edge": 37}, crop_size=32)
    model = save("clip", transformers.CLIPModel(config), tokenizer, processor, dtype=torch.float16)
    words = tokenizer(TEXTS, padding=True, truncation=True, return_tensors="pt")
    output = model(**words, pixel_values=pixels(processor))
    return {"images": rounded(output.image_embeds), "texts": rounded(output.text_embeds)}


def vit() -> list[list[float]]:
    config = transformers.ViTConfig(image_size=32, patch_size=8, **LAYERS, **LABELS)
    processor = transformers.ViTImageProcessor(size=32)
    model = save("vit", transformers.ViTForImageClassification(config), processor, dtype=torch.bfloat16, shard="8KB")
    return rounded(model(pixels(processor)).logits.softmax(-1))


def resnet() -> list[list[float]]:
    config = transformers.ResNetConfig(
        embedding_size=4,
        hidden_sizes=[4, 8],
        depths=[2, 1],
        layer_type="basic",
        problem_type="multi_label_classification",
        **LABELS,
    )
    processor = transformers.ConvNextImageProcessor(size={"shortest_edge": 48})
    model = save("resnet", transformers.ResNetForImageClassification(config), processor)
    return rounded(model(pixels(processor)).logits.sigmoid())


def sentences() -> list[list[float]]:
    """A DistilBERT that pools its first token, in the files that sentence-transformers writes today."""
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *("##" + letter for letter in letters)]
    tokenizer = transformers.BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)})
    config = transformers.DistilBertConfig(
        vocab_size=len(pieces), max_position_embeddings=128, dim=16, hidden_dim=24, n_layers=2, n_heads=2
    )
    save("sentences", transformers.DistilBertModel(config), tokenizer)
    folder = str(FOLDER / "sentences")
    trunk = sentence_transformers.SentenceTransformer(folder)[0]
    trunk.max_seq_length = 110
    pooling = sentence_transformers.sentence_transformer.modules.Pooling(16, pooling_mode="cls")
    sentence_transformers.SentenceTransformer(modules=[trunk, pooling]).save(folder, create_model_card=False)
    return rounded(sentence_transformers.SentenceTransformer(folder).encode(TEXTS, normalize_embeddings=True))


def small_detections() -> list[float]:
    """The default detector's scores for one photo, at `input_size: 400`."""
    name, revision = "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
    size = {"shortest_edge": 400, "longest_edge": 666}
    loader: Any = transformers.AutoImageProcessor
    processor = loader.from_pretrained(name, revision=revision)
    model = transformers.AutoModelForObjectDetection.from_pretrained(name, revision=revision)
    photo = PHOTOS["coffee.jpg"]
    raw = model(**processor(images=photo, size=size, return_tensors="pt"))
    [found] = processor.post_process_object_detection(raw, 0.5, [(photo.height, photo.width)])
    return [round(score, 5) for score in sorted(found["scores"].tolist(), reverse=True)]


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    torch.manual_seed(7)
    with torch.no_grad():
        reference = {
            "photos": list(PHOTOS),
            "texts": TEXTS,
            "clip": clip(),
            "vit": vit(),
            "resnet": resnet(),
            "sentences": sentences(),
            "small_detections": small_detections(),
        }
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in reference.items())
    FOLDER.with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
