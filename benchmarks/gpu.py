"""The paper's four models on a GPU, with random weights at their real sizes.

    PYTHONPATH=src python benchmarks/gpu.py

It needs only torch, transformers, NumPy, SciPy, pandas and Numba. For each model it holds the
geometry to the plain float64 version, and times what a streaming job does with one document.
"""

import argparse
import time

import numpy as np
import torch
import transformers

import grammetry
from grammetry.geometry.plain import measure_plainly
from grammetry.models.alignment import Alignment, pool
from grammetry.models.network import choose_attention

PAPER_DOCUMENTS = 539
SIZES = (
    "num_hidden_layers",
    "hidden_size",
    "intermediate_size",
    "num_attention_heads",
    "vocab_size",
)
MODELS = {
    "modernbert": ((22, 768, 1152, 12, 50368), {}),
    "big_bird": ((24, 1024, 4096, 16, 50358), {}),
    "gemma2": ((26, 2304, 9216, 8, 256000), {"num_key_value_heads": 4, "head_dim": 256}),
    "llama": ((28, 3072, 8192, 24, 128256), {"num_key_value_heads": 8, "head_dim": 128}),
}
EXACT = ("k_a", "k_b", "neighbour", "rank_to_first", "rank_to_last", "barred_neighbour")


def build(architecture: str, device: str, dtype: str, layers: int | None) -> torch.nn.Module:
    sizes, more = MODELS[architecture]
    config = transformers.AutoConfig.for_model(
        architecture, **dict(zip(SIZES, (layers or sizes[0], *sizes[1:]), strict=True)), **more
    )
    attention = choose_attention(config, on_cpu=device == "cpu")
    with torch.device(device):
        return transformers.AutoModel.from_config(
            config, dtype=getattr(torch, dtype), attn_implementation=attention
        ).eval()


@torch.inference_mode()
def seconds_per_document(model: torch.nn.Module, words: int, device: str, repeats: int) -> tuple:
    """The median times of the forward pass and of the geometry, after a round to warm up."""
    rng = np.random.default_rng(0)
    word = np.sort(np.r_[np.arange(words), rng.integers(words, size=words // 8)])
    ids = rng.zipf(1.3, len(word)) % 30_000 + 100  # so that words repeat, as in text
    forms, times = ids[np.searchsorted(word, np.arange(words))].astype(str), []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        output = model(torch.tensor(ids, device=device)[None], output_hidden_states=True)
        pieces = [state[0] for state in output.hidden_states]
        states = pool(pieces, Alignment(word, np.arange(len(word))), "mean")
        states.sum().item()  # waits for the GPU
        middle = time.perf_counter()
        found = grammetry.measure(states, forms=forms, device=device)
        times.append((middle - start, time.perf_counter() - middle))
    layers = sorted({0, len(states) // 2, len(states) - 1})
    plain = measure_plainly(states.cpu().numpy(), forms=forms, layers=layers)
    same = np.all([getattr(found, name)[layers] == getattr(plain, name) for name in EXACT], axis=0)
    if same.mean() < 0.999:
        raise SystemExit(f"Only {same.mean():.2%} of word-layers agree with the plain version.")
    np.testing.assert_allclose(found.local_id[layers], plain.local_id, rtol=1e-3)
    return tuple(np.median(times[1:], axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--words", type=int, default=1400)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--layers", type=int, help="fewer layers, to try the script on a CPU")
    arguments = parser.parse_args()
    if arguments.device != "cpu" and not torch.cuda.is_available():
        raise SystemExit("torch sees no GPU here.")
    print("cpu" if arguments.device == "cpu" else torch.cuda.get_device_name(arguments.device))
    total = 0.0
    for architecture in MODELS:
        model = build(architecture, arguments.device, arguments.dtype, arguments.layers)
        forward, geometry = seconds_per_document(
            model, arguments.words, arguments.device, arguments.repeats
        )
        print(
            f"{architecture}: forward {forward:.3f} s, geometry {geometry:.3f} s; agrees with plain"
        )
        total += PAPER_DOCUMENTS * (forward + geometry)
        del model
    print(f"4 x {PAPER_DOCUMENTS} such documents: {total / 60:.1f} minutes, without loading")


if __name__ == "__main__":
    main()
