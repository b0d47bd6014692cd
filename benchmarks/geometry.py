"""Time `measure` on a real document, beside its floor and its peers, and check what it finds.

    python benchmarks/geometry.py STATES.npy FORMS.npy [--peer-python PYTHON] [--device cuda]
    python benchmarks/geometry.py --large

The floor is one float32 `x @ x.T` a state, on one thread. Times are the least of several runs.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from grammetry import measure
from grammetry.geometry.cpu.matrix import one_blas_thread
from grammetry.geometry.plain import measure_plainly
from grammetry.geometry.result import DIRECTIONS, Geometry

COUNTS = ("point", "k_a", "k_b", "neighbour", *(f"rank_{name}" for name in DIRECTIONS))
BARRED = ("barred_neighbour", "barred_to_first", "barred_to_last")


def least_times(runs: dict[str, Callable[[], object]], repeats: int) -> dict[str, np.ndarray]:
    """Wall and CPU seconds. The runs take turns, so a busy spell falls on all of them."""
    times: dict[str, list] = {name: [] for name in runs}
    for _ in range(repeats + 1):
        for name, run in runs.items():
            wall, cpu = time.perf_counter(), time.process_time()
            run()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    return {name: np.min(pairs[1:], axis=0) for name, pairs in times.items()}


def speed(states: np.ndarray, forms: np.ndarray, device: str, repeats: int) -> float:
    """Print the table of times, and give the wall time on one thread."""
    single = states.astype(np.float32, copy=False)
    buffer = np.empty((states.shape[1],) * 2, np.float32)
    runs = {
        "floor": lambda: [np.matmul(x, x.T, out=buffer) for x in single],
        "1 thread": lambda: measure(states, threads=1),
        "2 threads": lambda: measure(states, threads=2),
        "1 thread, forms": lambda: measure(states, forms=forms, threads=1),
        "2 threads, forms": lambda: measure(states, forms=forms, threads=2),
    }
    if device != "cpu":
        import torch

        tensor = torch.tensor(states, device=device)
        runs[f"{device}, forms"] = lambda: measure(tensor, forms=forms, device=device)
    with one_blas_thread():
        times = least_times(runs, repeats)
    print(f"{'':18}{'wall s':>8}{'CPU s':>8}{'x floor':>9}")
    for name, (wall, cpu) in times.items():
        print(f"{name:18}{wall:8.3f}{cpu:8.3f}{wall / times['floor'][0]:9.2f}")
    print(
        f"Two threads are {times['1 thread'][0] / times['2 threads'][0]:.2f} times as fast as one."
    )
    return float(times["1 thread"][0])


def overall_cid(geometry: Geometry) -> np.ndarray:
    return geometry.cid(np.zeros(geometry.n_words)).cid.to_numpy()


def largest_error(found: np.ndarray, expected: np.ndarray) -> float:
    """The largest relative difference; infinite if only one of a pair is missing."""
    if (np.isnan(found) != np.isnan(expected)).any():
        return np.inf
    return float(np.nanmax(np.abs(found / expected - 1), initial=0))


def agreement(found: Geometry, plain: Geometry) -> None:
    same = np.ones(found.point.shape, bool)
    for name in COUNTS + BARRED:
        same &= np.isclose(getattr(found, name), getattr(plain, name), 0, 0, equal_nan=True)
    print(
        f"Against plain float64: every count, neighbour and rank is equal in {same.sum():,} of "
        f"{same.size:,} word-layers; local ID is within "
        f"{largest_error(found.local_id, plain.local_id):.1e} and cID within "
        f"{largest_error(overall_cid(found), overall_cid(plain)):.1e}."
    )


def peers(python: str, states_path: Path, found: Geometry, seconds: float) -> None:
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "peer.npz")
        command = [python, Path(__file__).with_name("peer_chain.py"), states_path, out]
        subprocess.run(command, env=os.environ | one_thread, stdout=subprocess.DEVNULL, check=True)
        peer = dict(np.load(out))
    points = found.point == np.arange(found.n_words)
    local_id = found.local_id.mean(axis=1, where=points)
    print(
        f"The peer chain takes {peer['wall']:.2f} s ({peer['cpu']:.2f} s of CPU) on one thread, "
        f"{peer['wall'] / seconds:.1f} times as long. Each layer's ID is within "
        f"{largest_error(overall_cid(found), peer['cid']):.1e} of DADApy's, and its mean local ID "
        f"within {largest_error(local_id, peer['local_id']):.1e} of scikit-dimension's."
    )


def large(count: int = 8, words: int = 12_000, width: int = 768, threads: int = 16) -> None:
    """Random states have no copies, so every matrix is as large as it can be."""
    states = np.random.default_rng(0).standard_normal((count, words, width), np.float32)
    np.cumsum(states, axis=0, out=states)
    start = time.perf_counter()
    measure(states, forms=[str(word % 3000) for word in range(words)], threads=threads)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    print(
        f"{count} states of {words:,} words, {width} wide, with {threads} threads allowed: "
        f"{time.perf_counter() - start:.1f} s, and the whole process peaked at "
        f"{(peak - states.nbytes) / 1e9:.2f} GB beyond the states."
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("states", nargs="?", type=Path, help=".npy of (states, words, width)")
    parser.add_argument("forms", nargs="?", type=Path, help=".npy of one string a word")
    parser.add_argument("--peer-python", help="an interpreter with DADApy and scikit-dimension")
    parser.add_argument("--device", default="cpu", help="time and check this torch device")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--large", action="store_true", help="the memory of 12,000 words")
    args = parser.parse_args()
    if args.large:  # first, since a process has only one peak
        large()
    if args.forms is None:
        if args.states or not args.large:
            parser.error("give both STATES.npy and FORMS.npy, or --large alone")
        return
    states, forms = np.load(args.states), np.load(args.forms)
    print("{} states, {:,} words, {} wide".format(*states.shape))
    seconds = speed(states, forms, args.device, args.repeats)
    found = measure(states, forms=forms, device=args.device)
    agreement(found, measure_plainly(states, forms=forms))
    if args.peer_python:
        peers(args.peer_python, args.states, found, seconds)


if __name__ == "__main__":
    main()
