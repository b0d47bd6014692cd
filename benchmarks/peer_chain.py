"""The same measures from existing tools: DADApy's ABIDE, scikit-dimension's MLE, NumPy's ranks.

DADApy needs NumPy 1, so `geometry.py` runs this in an interpreter of its own:

    python peer_chain.py STATES.npy OUT.npz
"""

import sys
import time

import numpy as np
from dadapy import Data
from skdim.id import MLE


def distances(x: np.ndarray) -> np.ndarray:
    norm = (x * x).sum(axis=1)
    squared = norm[:, None] + norm - 2 * (x @ x.T)
    np.fill_diagonal(squared, np.inf)
    return squared


def imbalance(a: np.ndarray, b: np.ndarray) -> float:
    limit = b[np.arange(len(b)), a.argmin(axis=1), None]
    return float((1 + (b < limit).sum(axis=1)).mean() / (len(b) / 2))


def chain(states: np.ndarray, points: list[np.ndarray]) -> dict[str, list]:
    ends = distances(states[0]), distances(states[-1])
    found: dict[str, list] = {"cid": [], "local_id": [], "cii": []}
    for state, distinct in zip(states, points, strict=True):
        data = Data(distinct, maxk=min(100, len(distinct) - 1), n_jobs=1)
        found["cid"].append(data.return_ids_kstar_binomial(n_iter=5, alpha=0.01)[0][-1])
        found["local_id"].append(MLE().fit_transform_pw(distinct, n_neighbors=20).mean())
        own = distances(state)
        found["cii"].append([(imbalance(own, end), imbalance(end, own)) for end in ends])
    return found


def main(states_path: str, out: str) -> None:
    states = np.load(states_path)
    # DADApy refuses copies. Taking them out is left off the clock, as is a first call's set-up.
    points = [x[np.sort(np.unique(x, axis=0, return_index=True)[1])] for x in states]
    chain(states[-1:], points[-1:])
    wall, cpu = time.perf_counter(), time.process_time()
    found = chain(states, points)
    np.savez(out, wall=time.perf_counter() - wall, cpu=time.process_time() - cpu, **found)


if __name__ == "__main__":
    main(*sys.argv[1:])
