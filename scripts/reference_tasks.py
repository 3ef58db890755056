"""Writes what transformers and sentence-transformers give for the default classifiers and text models.

Needs torch, torchvision, transformers, sentence-transformers and pillow:

    python scripts/reference_tasks.py
"""

import json
from pathlib import Path
from typing import Any

import sentence_transformers
import torch
import transformers
from transformers.pipelines import AggregationStrategy

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "models/src/test/resources/reference/tasks.json"
MODELS = {
    "embedder": ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
    "reranker": ("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"),
    "text_classifier": (
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "714eb0fa89d2f80546fda750413ed43d93601a13",
    ),
    "tagger": ("dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"),
    "image_classifier": ("microsoft/resnet-50", "34c2154c194f829b11125337b98c8f5f9965ff19"),
}
TEXTS = [
    "",
    "The film was long, but I did not mind.",
    "How many people live in Berlin?",
    "Berlin has 3.5 million people, and Wolfgang Schmidhuber of Siemens Healthineers is one.",
    "🐈🎉 Zoë flew from Zürich to São Paulo\twith Lufthansa \U0001d11e and met Ada Lovelace",
    "東京は日本の首都です。 Tokyo is in Japan.",
    "first [SEP] second\x00 \u200b",
    "The ferry to Oslo left late. " * 20,
    "It was good, and then it was dull. " * 70,
    "Nobody knows how many live there. " * 80,
]
# Which texts the reranker reads together: neither, one or both of them too long.
PAIRS = [(0, 0), (2, 0), (2, 3), (2, 1), (5, 4), (2, 8), (8, 2), (8, 9), (9, 8)]
# The tagger's pipeline would cut the last two short, where the gateway reads on.
TAGGED = 8
DIMENSIONS_KEPT = 24
PEOPLE = ["Angela Merkel", "Nelson Mandela", "Margaret Thatcher"]
SPEECHES = "".join(f"On the next day we heard a speech by {name}. " for name in PEOPLE * 30)
OVERLAP = 127


def pipeline(task: Any, role: str, **options: Any) -> Any:
    name, revision = MODELS[role]
    return transformers.pipeline(task, model=name, revision=revision, **options)


def labelled(found: dict[str, Any]) -> dict[str, Any]:
    return {"label": found["label"], "score": round(found["score"], 6)}


def embeddings() -> list[list[float]]:
    name, revision = MODELS["embedder"]
    vectors = sentence_transformers.SentenceTransformer(name, revision=revision).encode(TEXTS)
    return [[round(float(value), 6) for value in vector[:DIMENSIONS_KEPT]] for vector in vectors]


def relevance() -> list[dict[str, Any]]:
    name, revision = MODELS["reranker"]
    model = sentence_transformers.CrossEncoder(name, revision=revision)
    scores = model.predict([(TEXTS[query], TEXTS[text]) for query, text in PAIRS])
    return [
        {"query": query, "text": text, "score": round(float(score), 5)}
        for (query, text), score in zip(PAIRS, scores, strict=True)
    ]


def spans(found: list[dict[str, Any]]) -> list[list[Any]]:
    return [
        [each["entity_group"], round(float(each["score"]), 6), each["start"], each["end"]]
        for each in found
        if each["entity_group"] != "O"
    ]


def in_windows(tagger: Any, text: str) -> list[dict[str, Any]]:
    """The pipeline's own grouping, with each token read in the window where it lies furthest from an edge."""
    windows = tagger.tokenizer(text, truncation=True, max_length=512, stride=OVERLAP, return_overflowing_tokens=True)
    best: dict[int, dict[str, Any]] = {}
    for window in windows.encodings:
        scores = tagger.model(torch.tensor([window.ids])).logits[0].softmax(-1).detach().numpy()
        for index in range(1, len(window.ids) - 1):
            start, end = window.offsets[index]
            word, context = window.tokens[index], min(index, len(window.ids) - 1 - index)
            if start not in best or context >= best[start]["context"]:
                token = {"word": word, "is_subword": word.startswith("##"), "start": start, "end": end}
                best[start] = token | {"scores": scores[index], "context": context}
    return list(tagger.aggregate(list(best.values()), AggregationStrategy.FIRST))


def main() -> None:
    texts = pipeline("text-classification", "text_classifier")
    images = pipeline("image-classification", "image_classifier")
    tagger = pipeline("token-classification", "tagger", aggregation_strategy="first")
    reference = {
        "versions": [transformers.__version__, sentence_transformers.__version__],
        "models": MODELS,
        "texts": TEXTS,
        "embeddings": embeddings(),
        "relevance": relevance(),
        "text_labels": [labelled(found) for found in texts(TEXTS, truncation=True)],
        "entities": [spans(tagger(text)) for text in TEXTS[:TAGGED]],
        "speeches": {"text": SPEECHES, "entities": spans(in_windows(tagger, SPEECHES))},
        "image_labels": {
            path.name: [labelled(found) for found in images(str(path), top_k=3)]
            for path in sorted(ROOT.glob("samples/photos/*.jpg"))
        },
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in reference.items())
    OUTPUT.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
