"""Which rows, turns or sentences `where` and `unless` choose."""

from collections.abc import Collection, Mapping

from grammetry.config.entries import ReadingOptions
from grammetry.corpus.columns import fold, loosely
from grammetry.corpus.text import warn_once
from grammetry.errors import some_of

LONGEST_VALUE = 100
"""A column with a longer cell is text, not metadata."""


class Choice:
    """Tests what is known of a row, and remembers the values that it has met.

    If `loose`, `where` takes `par:` for PAR, lest a part of someone's speech be lost. `unless`
    always does, lest a part of the interviewer's be measured.
    """

    def __init__(self, reading: ReadingOptions, loose: bool = False) -> None:
        self.where = {fold(column): value for column, value in reading.where.items()}
        self.unless = {
            fold(column): set(map(loosely, [values] if isinstance(values, str) else values))
            for column, values in reading.unless.items()
        }
        self._loose = loose
        self._met: dict[str, set[str]] = {column: set() for column in (*self.where, *self.unless)}

    @property
    def speakers(self) -> list[str]:
        """The speakers that the user has named."""
        return list(filter(None, [self.where.get("speaker"), *self.unless.get("speaker", ())]))

    @property
    def offered(self) -> str:
        """A sentence on the values that were met, for when none was chosen."""
        found = (
            f"'{name}' holds {some_of(sorted(met), 10)}" if met else f"no '{name}' is named there"
            for name, met in self._met.items()
        )
        return "; ".join(found) + "."

    def takes(self, known: Mapping[str, str], only: Collection[str] | None = None) -> bool:
        """Whether a row is chosen, as far as the columns in `only` can tell, if that is given."""
        chosen = True
        for column in self._met if only is None else filter(only.__contains__, self._met):
            cell = known.get(column, "")
            if len(self._met[column]) < 100 and 0 < len(cell) <= LONGEST_VALUE:
                self._met[column].add(cell)
            chosen &= loosely(cell) not in self.unless.get(column, ())
            chosen &= column not in self.where or self._is_wanted(column, cell)
        return chosen

    def _is_wanted(self, column: str, cell: str) -> bool:
        wanted = self.where[column]
        if cell == wanted or loosely(cell) != loosely(wanted):
            return cell == wanted
        if not self._loose:
            warn_once(
                f"rows whose '{column}' is '{cell}' are left out, since `where` asks for "
                f"'{wanted}'. If they are the same, spell them alike."
            )
        return self._loose
