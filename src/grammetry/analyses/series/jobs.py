"""The job that sets each model of a series against the first."""

from dataclasses import dataclass
from pathlib import Path

from grammetry.analyses.series.differences import corrected_together, paired_differences
from grammetry.analyses.values import read_batches
from grammetry.config.study import Series
from grammetry.store.records import ModelRecord
from grammetry.tables import concat, keyed, write_csv


@dataclass(frozen=True)
class Member:
    """A model's record, and its values of each corpus."""

    record: Path
    values: dict[str, Path]


def compare(table: Path, series: Series, members: dict[str, Member], seed: int) -> None:
    first, *later = series.ordered
    depth = {model: ModelRecord.read(member.record).layers for model, member in members.items()}
    found = {
        (corpus, model): paired_differences(
            read_batches(members[model].values[corpus]),
            read_batches(reference),
            (depth[model], depth[first]),
            (seed, number),
        )
        for number, (corpus, reference) in enumerate(members[first].values.items())
        for model in later
    }
    parts = (
        keyed(
            rows,
            corpus=corpus,
            model=model,
            contrast=f"{model} - {first}",
            series=series.name,
            # As text, or a number of parameters would be rounded.
            position=f"{series.models[model]:.15g}",
            reference_position=f"{series.models[first]:.15g}",
        )
        for (corpus, model), rows in zip(found, corrected_together([*found.values()]), strict=True)
    )
    write_csv(concat(parts), table)
