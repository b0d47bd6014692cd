"""Extraction against the bare forward pass, on the first long news article and one thread.

It also times `embed` of one sentence with a loaded model, against its forward pass and tagging.

    python benchmarks/extraction.py FOLDER

It leaves MODEL.npy and MODEL.forms.npy in FOLDER, for benchmarks/geometry.py.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import transformers

from grammetry import embed
from grammetry.atomic import remove
from grammetry.config.entries import Model
from grammetry.config.load import load_study
from grammetry.corpus.fetch import fetch_corpus
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.read import read_documents
from grammetry.corpus.tagger import Tagger
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.vectors import Settings
from grammetry.store.states import write_store

SENTENCE = "The children who had waited at the station ran toward the train when it came in."


def fastest(steps: list[Callable[[], object]], repeats: int) -> np.ndarray:
    """The least CPU time of each step. They take turns, so that a slow spell falls on all."""
    seconds = np.empty((repeats, len(steps)))
    for repeat, index in np.ndindex(seconds.shape):
        start = time.process_time()
        steps[index]()
        seconds[repeat, index] = time.process_time() - start
    return seconds.min(axis=0)


def compare(name: str, model: Model, text: str, folder: Path, repeats: int) -> None:
    weights = fetch_model(model.source).folder
    words = Tagger(fetch_tagger("en_core_web_sm")).tag(text)
    extract = Extractor(weights, Settings())
    stock = transformers.AutoModel.from_pretrained(weights, dtype=torch.float32)
    ids = transformers.AutoTokenizer.from_pretrained(weights)(text, return_tensors="pt").input_ids
    made = []

    @torch.inference_mode()
    def bare() -> None:
        stock(ids, output_hidden_states=True)

    def ours() -> None:
        made[:] = [extract(text, words)]
        remove(folder / "store")
        with write_store(folder / "store", {0: "key"}, {}, None) as (shelf, scratch):
            shelf.add("key", made[0], scratch)

    forward, extraction = fastest([bare, ours], repeats)
    print(
        f"{name}: {len(words)} words, {ids.shape[1]} pieces; stock forward pass {forward:.2f} s; "
        f"split, run, pool and store {extraction:.2f} s; ratio {extraction / forward:.2f}"
    )
    np.save(folder / f"{name}.npy", made[0].states)
    np.save(folder / f"{name}.forms.npy", words.form[made[0].words.word].to_numpy(str))


def one_sentence(name: str, model: Model) -> None:
    """The first call inspects the model. The fastest call is a later one, as in a caller's loop."""
    weights, tagger = fetch_model(model.source).folder, Tagger(fetch_tagger("en_core_web_sm"))
    stock = transformers.AutoModel.from_pretrained(weights, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(weights)
    ids = tokenizer(SENTENCE, return_tensors="pt").input_ids

    @torch.inference_mode()
    def bare() -> None:
        tagger.tag(SENTENCE)
        stock(ids, output_hidden_states=True)

    least, ours = fastest([bare, lambda: embed(SENTENCE, stock, tokenizer=tokenizer)], 30) * 1000
    print(
        f"{name}: one sentence; forward pass and tagging {least:.0f} ms; "
        f"embed with the loaded model {ours:.0f} ms; ratio {ours / least:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    entries = load_study({"study": "benchmark"}).define
    with tempfile.TemporaryDirectory() as scratch:
        fetch_corpus(entries.corpora["news"].source, corpus := Path(scratch, "news"))
        text = next(d.text for d in read_documents(corpus) if 1000 <= len(d.text.split()) <= 1500)
    for name in ("modernbert", "smollm2"):
        one_sentence(name, entries.models[name])
        compare(name, entries.models[name], text, arguments.folder, arguments.repeats)


if __name__ == "__main__":
    main()
