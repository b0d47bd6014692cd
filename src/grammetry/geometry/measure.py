"""`measure`: from a document's states to its geometry."""

from collections.abc import Sequence
from typing import Any

from grammetry.geometry.constants import Metric
from grammetry.geometry.plain import measure_plainly
from grammetry.geometry.result import Geometry


def measure(
    states: Any,
    *,
    forms: Any = None,
    metric: Metric = "euclidean",
    alpha: float = 0.01,
    first_state: int = 0,
    layers: Sequence[int] | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> Geometry:
    """Measure every word of one document in a (states, words, width) array."""
    count = states.shape[0] if hasattr(states, "shape") else len(states)
    return measure_plainly(
        states,
        forms=forms,
        metric=metric,
        alpha=alpha,
        first_state=first_state,
        layers=range(count) if layers is None else layers,
    )
