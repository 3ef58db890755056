"""Times the classifiers and text models, over Flight, against transformers with batching in this process.

    python bench/tasks.py --photos PHOTOS --captions CAPTIONS.csv [--precision fast] [FUNCTION...]

Prints one JSON line for each function and size of input: rows per second on both sides, as the median of the rounds,
and the greatest difference between their answers. Short texts are one caption, long ones 15 to 25. Small photos keep
their size, and large ones have 12 megapixels. Every round has new inputs, so that no cache answers.
"""

import argparse
import csv
import io
import json
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import sentence_transformers
import servers
import torch
import transformers
import yaml
from compare import Inputs, binary, call, varchar
from PIL import Image

MODELS = yaml.safe_load((servers.BENCH.parent / "config/default.yaml").read_text())["models"]
QUERY = "what is the animal doing"
LABEL = "tabby, tabby cat"
# Rows in a round, of short and of long inputs.
ROWS = {
    "sentence_embedding": (320, 24),
    "rerank": (192, 24),
    "classify_text": (96, 8),
    "entities": (48, 4),
    "classify_image": (24, 8),
    "label_score": (24, 8),
}

Scorer = Callable[[list[Any]], Any]


def load(loader: Any, role: str) -> Any:
    return loader(MODELS[role]["source"], revision=MODELS[role]["revision"])


def text_peer(task: Any, role: str, score: Callable[[Any], float], **options: Any) -> Scorer:
    """Batches of 32, sorted by length so that little is padding."""
    pipeline = transformers.pipeline(task, model=MODELS[role]["source"], revision=MODELS[role]["revision"], **options)

    def run(texts: list[str]) -> list[float]:
        ordered = sorted(texts, key=len)
        scores = dict(zip(ordered, map(score, pipeline(ordered, batch_size=32)), strict=True))
        return [scores[text] for text in texts]

    return run


def image_peer(pick: Callable[[Any, Any], Any]) -> Scorer:
    """Batches of 8, decoded on every core."""
    auto: Any = transformers.AutoImageProcessor
    processor = load(auto.from_pretrained, "image_classifier")
    model = load(transformers.AutoModelForImageClassification.from_pretrained, "image_classifier")

    def decode(photo: bytes) -> Any:
        return processor(Image.open(io.BytesIO(photo)).convert("RGB"), return_tensors="pt")["pixel_values"]

    def run(photos: list[bytes]) -> Any:
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            pixels = torch.cat(list(pool.map(decode, photos)))
        return pick(torch.cat([model(batch).logits.softmax(-1) for batch in pixels.split(8)]), model.config).tolist()

    return run


def best_score(rows: Any) -> float:
    return max((float(row["score"]) for row in rows), default=0.0)


def peer(function: str) -> Scorer:
    match function:
        case "sentence_embedding":
            embedder = load(sentence_transformers.SentenceTransformer, "embedder")
            return lambda texts: embedder.encode(texts)
        case "rerank":
            reranker = load(sentence_transformers.CrossEncoder, "reranker")
            return lambda texts: reranker.predict([(QUERY, text) for text in texts])
        case "classify_text":
            return text_peer("text-classification", "text_classifier", lambda row: row["score"], truncation=True)
        case "entities":
            return text_peer("token-classification", "tagger", best_score, aggregation_strategy="first")
        case "classify_image":
            return image_peer(lambda scores, config: scores.amax(-1))
        case _:
            return image_peer(lambda scores, config: scores[:, config.label2id[LABEL]])


def gateway(function: str, address: str) -> Scorer:
    def run(rows: list[Any]) -> Any:
        columns = [binary(rows) if isinstance(rows[0], bytes) else varchar(rows)]
        before = [varchar([QUERY] * len(rows))] if function == "rerank" else []
        after = [varchar([LABEL] * len(rows))] if function == "label_score" else []
        answers = call(address, function, *before, *columns, *after).to_pylist()
        if function in ("entities", "classify_image"):
            return [best_score(found) for found in answers]
        return [row["score"] for row in answers] if function == "classify_text" else answers

    return run


def rows(inputs: Inputs, function: str, large: bool) -> list[Any]:
    count = ROWS[function][large]
    if function in ("classify_image", "label_score"):
        return inputs.photos(count, (4000, 3000) if large else None)
    return [" ".join(inputs.texts(inputs.random.randint(15, 25) if large else 1)) for _ in range(count)]


def measure(sides: dict[str, Scorer], batches: list[list[Any]]) -> dict[str, float]:
    """The first batch only warms both sides up."""
    rates: dict[str, list[float]] = {name: [] for name in sides}
    difference = 0.0
    for batch in batches:
        answers = []
        for name, run in sides.items():
            start = time.perf_counter()
            answers.append(np.array(run(batch)))
            rates[name].append(len(batch) / (time.perf_counter() - start))
        difference = max(difference, float(np.abs(answers[0] - answers[1]).max()))
    medians = {name: statistics.median(each[1:]) for name, each in rates.items()}
    return {name: round(rate, 1) for name, rate in medians.items()} | {
        "speed_up": round(medians["gateway"] / medians["transformers"], 2),
        "difference": round(difference, 6),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", choices=list(ROWS))
    parser.add_argument("--photos", type=Path, required=True)
    parser.add_argument("--captions", type=Path, required=True)
    parser.add_argument("--precision", choices=["exact", "fast"], default="exact")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with arguments.captions.open(encoding="utf-8") as file:
        captions = [row["text"] for row in csv.DictReader(file)]
    inputs = Inputs(sorted(arguments.photos.glob("*.jpg")), captions, random.Random(1))
    with servers.gateway(arguments.precision) as server, torch.inference_mode():
        for function in arguments.functions or ROWS:
            sides = {"transformers": peer(function), "gateway": gateway(function, server.address)}
            for large in (False, True):
                batches = [rows(inputs, function, large) for _ in range(1 + arguments.rounds)]
                title = {"function": function, "inputs": "long" if large else "short"}
                print(json.dumps(title | measure(sides, batches)), flush=True)


if __name__ == "__main__":
    main()
