"""Seeded (states, words, width) arrays that are hard to measure, and a check of two geometries."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd

from grammetry.geometry.result import Geometry


def drifting(rng, states=3, words=150, width=12):
    """A Gaussian cloud that takes a random step at each state."""
    return rng.standard_normal((states, words, width)).cumsum(axis=0).astype(np.float32)


def repeated(rng):
    x = drifting(rng, words=200)
    for state in x:
        state[rng.choice(200, 50, replace=False)] = state[rng.integers(200, size=50)]
    return x


def one_step_apart(rng):
    x = drifting(rng, words=200)
    x[:, 150:] = np.nextafter(x[:, :50], np.float32(np.inf))
    return x[:, rng.permutation(200)]


def around_the_copy_radius(rng):
    """Chains of words from a tenth of the radius to ten times it apart."""
    x = drifting(rng).astype(np.float64)
    for word in range(60, 150):
        x[:, word] = x[:, word - 30] + 10 ** rng.uniform(-7, -5) * rng.standard_normal((3, 12))
    return x[:, rng.permutation(150)]


def outliers(rng, count=8):
    """Words with 200 times the median norm, close to one another."""
    x = drifting(rng, words=260, width=96)
    far = rng.choice(260, count, replace=False)
    x[:, far] *= 0.05
    x[:, far, 3] += 200 * np.median(np.linalg.norm(x, axis=2), axis=1)[:, None]
    return x


def near_ties(rng):
    """A lattice whose ties are broken below float32's precision."""
    x = rng.integers(-2, 3, (3, 220, 6))
    return x + 1e-9 * rng.standard_normal(x.shape)


def sparse(rng):
    """Vectors, some repeated, that differ in their last coordinates alone."""
    return np.concatenate([np.zeros((3, 200, 40), np.float32), repeated(rng)], axis=2)


def few_points(rng):
    """Many words on 21, 22 and 23 points."""
    x = drifting(rng)
    return np.stack([state[np.arange(150) % n] for state, n in zip(x, (21, 22, 23), strict=True)])


def one_collapsed_state(rng):
    x = drifting(rng)
    x[0] = 0
    return x


CLOUDS = {
    "gaussian": drifting,
    "wide": lambda rng: drifting(rng, width=700),
    "line": lambda rng: drifting(rng, width=1),
    "uniform square": lambda rng: rng.random((2, 400, 2)),
    "repeated": repeated,
    "one step apart": one_step_apart,
    "around the copy radius": around_the_copy_radius,
    "times 1e6": lambda rng: drifting(rng) * np.float32(1e6),
    "times 1e-6": lambda rng: drifting(rng) * np.float32(1e-6),
    "times 1e30": lambda rng: drifting(rng) * np.float32(1e30),
    "times 1e-30": lambda rng: drifting(rng) * np.float32(1e-30),
    "moved 1e4": lambda rng: drifting(rng) + np.float32(1e4),
    "moved 1e9 in float64": lambda rng: drifting(rng).astype(np.float64) + 1e9,
    "outliers": outliers,
    "two far clusters": lambda rng: outliers(rng, count=125),
    "lattice": lambda rng: rng.integers(0, 7, (3, 300, 3)).astype(np.float32),
    "corners": lambda rng: rng.integers(0, 2, (3, 500, 11)).astype(np.float32),
    "all equally far": lambda rng: np.stack([np.eye(150), np.eye(150)[rng.permutation(150)]]),
    "near ties": near_ties,
    "sparse": sparse,
    "few points": few_points,
    "21 words": lambda rng: drifting(rng, words=21),
    "22 words": lambda rng: drifting(rng, words=22, width=3),
    "3 words": lambda rng: drifting(rng, words=3),
    "one state": lambda rng: drifting(rng, states=1),
    "all equal": lambda rng: np.ones((2, 40, 5)),
    "one collapsed state": one_collapsed_state,
}


def some_forms(rng, words):
    """Forms with a few frequent types, in both cases."""
    return [f"{rng.choice(['w', 'W'])}{number}" for number in rng.zipf(1.4, words)]


@dataclass(frozen=True)
class Document:
    """Stands in for what `embed` returns, whose module needs torch."""

    text: str
    words: pd.DataFrame
    states: np.ndarray


def document(states):
    rng, row = np.random.default_rng(0), np.arange(states.shape[1])
    forms = [form.ljust(20) for form in some_forms(rng, len(row))]
    words = {"form": forms, "upos": rng.choice(["NOUN", "VERB", "DET"], len(row))}
    words |= {"sentence": row // 15, "start": 20 * row, "end": 20 * row + 20}
    return Document("".join(forms), pd.DataFrame(words), states)


def assert_same(found, expected, *, local_id=1e-4, tau=1e-9):
    """Equal in every array, but for relative tolerances on those that are not counts."""
    for field in fields(Geometry):
        left, right = getattr(found, field.name), getattr(expected, field.name)
        if field.name == "values":
            assert left.keys() == right.keys()
            for name in left:
                np.testing.assert_allclose(left[name], right[name], rtol=tau, err_msg=name)
        elif field.name == "words":
            continue
        elif left is None or right is None:
            assert left is right, field.name
        else:
            assert left.shape == right.shape, field.name
            tolerance = {"local_id": local_id, "tau": tau, "norm": 1e-5}.get(field.name, 0)
            np.testing.assert_allclose(left, right, rtol=tolerance, err_msg=field.name)
