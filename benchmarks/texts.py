"""`measure_texts` on news articles of 200 words, beside their bare forward passes.

    python benchmarks/texts.py [--texts 50] [--model answerdotai/ModernBERT-base]

Both sides have the model loaded and are warm. They take turns, and the least of three runs counts.
The memory is how far the process's peak rises from a fifth of the texts to all of them.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import torch
import transformers

import grammetry
from grammetry.config.load import load_study
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.read import read_documents

WORDS = 200


def articles(count: int) -> list[str]:
    news = load_study({"study": "benchmark"}).define.corpora["news"]
    with tempfile.TemporaryDirectory() as scratch:
        fetch_corpus(news.source, folder := Path(scratch, "news"))
        texts = dict.fromkeys(document.text for document in read_documents(folder, news.reading))
    long = (words for words in map(str.split, texts) if len(words) >= WORDS)
    return [" ".join(words[:WORDS]) for words in islice(long, count)]


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.monotonic(), time.process_time()
    work()
    return time.process_time() - cpu, time.monotonic() - wall


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=50)
    parser.add_argument("--model", default="answerdotai/ModernBERT-base")
    arguments = parser.parse_args()
    texts = articles(arguments.texts)
    split = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModel.from_pretrained(arguments.model, dtype="float32")
    pieces = [split(text, return_tensors="pt")["input_ids"] for text in texts]

    @torch.inference_mode()
    def bare() -> None:
        for ids in pieces:
            model(input_ids=ids, output_hidden_states=True)

    def ours(some: list[str] = texts) -> None:
        grammetry.measure_texts(some, arguments.model, device="cpu")

    ours(texts[: len(texts) // 5])
    before = peak_mb()
    first = timed(ours)
    grown = peak_mb() - before
    runs = [first, *(timed(work) for work in (bare, ours, bare, ours, bare))]
    found, least = min(runs[::2]), min(runs[1::2])
    config = model.config
    states = 4e-6 * (config.num_hidden_layers + 1) * config.hidden_size * WORDS * len(texts)
    for name, a, b in zip(("CPU time", "By the clock"), found, least, strict=True):
        print(f"{name}: {a:.1f} s against {b:.1f} s, or {a / b:.2f} times")
    print(f"The peak rose by {grown:.0f} MB, and the texts' states come to over {states:.0f} MB.")


if __name__ == "__main__":
    main()
