"""What surprisal adds to a forward pass, in CPU time on one thread, and how much of it is the head.

The head is the projection onto the vocabulary and its softmax, which any way to surprisal must pay.

    python benchmarks/surprisal.py
"""

import argparse
from functools import partial

import torch
from extraction import fastest
from windows import articles

from grammetry.config.entries import ModelSource
from grammetry.corpus.tagger import Tagger
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.vectors import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--texts", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    ours = Extractor(fetch_model(ModelSource(id=arguments.model)).folder, Settings(surprisal=True))
    plain = Extractor(ours.network, Settings(), card=ours.card, tokenizer=ours.split)
    projection, tagger, seconds = ours.network.whole.get_output_embeddings(), Tagger(None), 0

    def head_alone(states: torch.Tensor) -> None:
        projection(states).log_softmax(dim=1)

    for text in articles(arguments.texts):
        words, states = tagger.tag(text), torch.randn(ours.count_pieces(text), ours.card.width)
        steps = [partial(plain, text, words), partial(ours, text, words)]
        seconds += fastest([*steps, partial(head_alone, states)], arguments.repeats)
        print(f"{len(states)} pieces")
    without, with_it, head = seconds
    print(
        f"Extraction {without:.2f} s; with surprisal {with_it:.2f} s "
        f"({with_it / without - 1:+.0%}); the head alone {head:.2f} s; "
        f"added apart from the head {(with_it - head) / without - 1:+.0%}"
    )


if __name__ == "__main__":
    main()
