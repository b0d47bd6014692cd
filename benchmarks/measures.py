"""What further measures add to a model's forward pass and geometry, in CPU time on one thread.

    python benchmarks/measures.py TEXT.txt [--model openai-community/gpt2] [--pieces 1000]

The text is cut to so many pieces. Geometry includes the values of the tags' groups. The last line
is for all of `measure_texts`, which also tags the text and pools the pieces.
"""

import argparse
from functools import partial
from pathlib import Path

import torch
from geometry import least_times
from transformers import AutoModel, AutoTokenizer

from grammetry import embed, measure, measure_texts
from grammetry.analyses.values import document_values
from grammetry.config.study import Classes
from grammetry.corpus.groupings import grouping
from grammetry.geometry.cpu.matrix import one_blas_thread
from grammetry.geometry.result import Measured

FOUR = ["gride", "effective_rank", "pca_90", "next_cosine"]
SETS = [[], ["gride"], ["effective_rank", "pca_90"], ["next_cosine"], FOUR]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--pieces", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    torch.set_num_threads(1)
    network = AutoModel.from_pretrained(args.model)
    tokenizer = AutoTokenizer.from_pretrained(args.model)
    text = args.text.read_text(encoding="utf-8")
    ids = tokenizer.encode(text, truncation=True, max_length=args.pieces)
    doc = embed(tokenizer.decode(ids, skip_special_tokens=True), network, tokenizer=tokenizer)
    tags = {"upos": grouping("upos", Classes())}

    def values(measures: list[str]) -> None:
        document_values(Measured(0, doc.words, measure(doc, measures=measures, threads=1)), tags)

    runs = {"forward": partial(network, torch.tensor([ids]), output_hidden_states=True)}
    runs |= {", ".join(names): partial(values, names) for names in SETS}
    whole = partial(measure_texts, [doc.text], network, tokenizer=tokenizer)
    runs |= {"texts": whole, "texts with four": partial(whole, measures=FOUR)}
    with torch.inference_mode(), one_blas_thread():
        seconds = {name: cpu for name, (_, cpu) in least_times(runs, args.repeats).items()}
    forward, geometry = seconds.pop("forward"), seconds.pop("")
    without, with_four = seconds.pop("texts"), seconds.pop("texts with four")
    print(f"{len(ids):,} pieces, {len(doc.words):,} words, {len(doc.states)} states")
    print(f"The forward pass takes {forward:.2f} s, and geometry {geometry:.2f} s.")
    for name, total in seconds.items():
        print(f"{name:44}+{total - geometry:.2f} s{(total - geometry) / (forward + geometry):7.1%}")
    print(f"measure_texts takes {without:.2f} s, and the four add {with_four / without - 1:.1%}.")


if __name__ == "__main__":
    main()
