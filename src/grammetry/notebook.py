"""The `measure` that users call, whose result can also draw itself.

Drawing belongs to the analyses, which import geometry. So `plot` is added here, above them both.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec

from grammetry.geometry import result
from grammetry.geometry.measure import measure as measure_geometry

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Settings = ParamSpec("Settings")


class Geometry(result.Geometry):
    __doc__ = result.Geometry.__doc__

    def plot(self, labels: Any = None, *, measures: Iterable[str] | None = None) -> "Figure":
        """Draw each group's curve through the layers, in a band of one standard error.

        `labels` are as for `cid`. There is a panel for each of the `measures`: by default cID, cII
        to the first and the last state, and all further ones. It shows up to eight groups.
        """
        from grammetry.drawing import draw_geometry  # so that `measure` needs no matplotlib

        return draw_geometry(self, labels, measures)


def _drawable(function: Callable[Settings, result.Geometry]) -> Callable[Settings, Geometry]:
    @wraps(function, assigned=("__name__", "__qualname__", "__doc__"))
    def measure(*given: Settings.args, **settings: Settings.kwargs) -> Geometry:
        return Geometry(**vars(function(*given, **settings)))

    return measure


measure = _drawable(measure_geometry)
