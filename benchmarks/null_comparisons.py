"""How often a comparison says "yes" when nothing differs, and how often when something does.

    python benchmarks/null_comparisons.py onestop OneStopEnglishCorpus/Texts-SeparatedByReadingLevel
    python benchmarks/null_comparisons.py childes utterances.csv

Each simulated study draws real excerpts, and deals out their groups at random. So no difference is
real, while the values keep their skew, their gaps and their likeness from layer to layer. The table
of utterances has the columns child, age, role and text, from UD_English-CHILDES. The excerpts are
measured once, and kept in NAME.parquet.
"""

import argparse
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp

import grammetry
from grammetry.analyses.compare import MEAN, WORDS
from grammetry.analyses.compare.answer import by_cell
from grammetry.analyses.compare.inference import Design, estimate
from grammetry.analyses.compare.interaction import products
from grammetry.analyses.compare.prediction import prediction
from grammetry.analyses.resampling import RESAMPLES, Resampled, corrected
from grammetry.analyses.series.differences import corrected_together, paired_differences

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
QUICK = 199
"""Resamples in a study where nothing differs. Their number does not change how often it errs."""

Study = tuple[Design, np.ndarray]


def measured(name: str, source: Path) -> pd.DataFrame:
    """The values of some excerpts. The ids of a pair agree up to their last - or #."""
    if name == "onestop":
        files = [*source.glob("Adv-Txt/*.txt"), *source.glob("Ele-Txt/*.txt")]
        texts = {file.stem: file.read_text("utf-8-sig")[:1500] for file in files}
        return grammetry.measure_texts(texts, model=MODEL, words=200).query("excerpt == 1")
    said = pd.read_csv(source).query("role == 'Target_Child'").dropna(subset="text")
    recordings = said.groupby(["child", "age"])["text"].agg(" ".join)
    texts = {f"{child} {age}": text[:1500] for (child, age), text in recordings.items()}
    rows = grammetry.measure_texts(texts, model=MODEL, words=60).query("excerpt <= 4")
    return rows.assign(id=rows["id"] + "#" + rows["excerpt"].astype(str))


class Excerpts:
    """Real values, and the studies that can be dealt from them."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rng = np.random.default_rng(0)
        number, ids = pd.factorize(rows["id"])
        cells = by_cell([rows.assign(document=number)], len(ids))
        self.values, self.keys = cells.to_numpy(float), cells.columns.to_frame(index=False)
        self.mean, self.sd = cells.mean().to_numpy(), cells.std().to_numpy()
        self.of_mean = (self.keys["layer"] == MEAN).to_numpy()
        sets = pd.Series(range(len(ids))).groupby(ids.str.replace(r"[-#]\w+$", "", regex=True))
        self.pairs = np.array([each.to_numpy()[:2] for _, each in sets if len(each) > 1])

    def drawn(self, count: int) -> np.ndarray:
        return self.rng.choice(self.values, count, replace=False)

    def groups(self, *sizes: int) -> Study:
        by = np.repeat(np.arange(len(sizes), dtype=float), sizes)
        design = Design(np.arange(len(by)), by, len(sizes), np.empty((len(by), 0)))
        return design, self.drawn(len(by))

    def paired(self, count: int) -> Study:
        pairs = self.rng.permuted(self.rng.choice(self.pairs, count, replace=False), axis=1)
        unit, by = np.divmod(np.arange(2 * count), 2)
        return Design(unit, 1.0 * by, 2, np.empty((len(by), 0)), True), self.values[pairs.ravel()]

    def slope(self, count: int) -> Study:
        design = Design(np.arange(count), self.rng.exponential(size=count), 0, np.empty((count, 0)))
        return design, self.drawn(count)

    def visits(self, count: int) -> Study:
        """A slope on age, where each person is seen twice."""
        paired, values = self.paired(count)
        age = self.rng.normal(size=count)[paired.unit] + 0.3 * paired.by
        return Design(paired.unit, age, 0, paired.covariates), values

    def confounded(self, *sizes: int) -> Study:
        """The groups differ in age by one standard deviation, and every value follows age."""
        design, values = self.groups(*sizes)
        age = design.by + self.rng.normal(size=len(values))
        return design.adjusted_for(age), values + np.outer(age, self.sd)

    def unequal(self, *sizes: int, spread: float = 3, normal: bool = True) -> Study:
        """The first group has a wider spread. Normal values keep the real correlations and gaps."""
        design, values = self.groups(*sizes)
        apart = values - self.mean
        if normal:
            mixed = self.rng.normal(size=(len(values), len(self.values))) / len(self.values) ** 0.5
            apart = 0 * apart + mixed @ np.nan_to_num(self.values - self.mean)
        return design, self.mean + apart * np.where(design.by, 1, spread)[:, None]

    def by_visit(self, *sizes: int, spread: float = 1) -> Study:
        """Group by visit. Groups differ and visits differ, but each group changes alike."""
        visits, values = self.paired(sum(sizes))
        group = np.repeat([0.0, 1.0], sizes)[visits.unit]
        (design,) = products(Design(visits.unit, group, 2, visits.covariates), visits)
        apart = (values - self.mean) * np.where(group, 1, spread)[:, None]
        return replace(design, within=True), apart + np.outer(group + visits.by, self.sd)

    def crossed(self, *sizes: int, number: bool = False) -> Study:
        """Group by sex, or by a skewed number. Each has an effect, and they only add up."""
        groups, values = self.groups(*sizes)
        other = self.rng.exponential(size=len(values)) if number else 1.0 * (groups.unit % 2)
        (design,) = products(groups, replace(groups, by=other, n_groups=0 if number else 2))
        return design, values + np.outer(groups.by + other, self.sd)

    def gain(self, study: Study, signal: float, added: float = 0) -> bool:
        """Whether the gain's interval is above zero.

        One of four cheap features follows `by` by `signal`, and all of geometry follows that
        feature. So geometry can predict, but it tells nothing new unless something is `added`.
        """
        design, values = study
        by = (design.by - design.by.mean()) / design.by.std() / (2 if design.n_groups else 1)
        surface = self.rng.normal(size=(len(by), 4)) + np.outer(by, [signal, 0, 0, 0])
        hit = (self.keys["group"] == "content").to_numpy()
        values = values + np.outer(surface[:, 0], self.sd) + np.outer(by, added * hit * self.sd)
        geometry = values[:, self.of_mean & self.keys["group"].isin(list(WORDS)).to_numpy()]
        return bool(prediction(design, surface, geometry, 0)["low"].iloc[-1] > 0)

    def gains(self) -> dict[str, Callable[[], bool]]:
        return {
            "gain: 20 v 20": lambda: self.gain(self.groups(20, 20), 0),
            "gain: 8 v 8": lambda: self.gain(self.groups(8, 8), 0),
            "gain: 20 v 20, cheap signal": lambda: self.gain(self.groups(20, 20), 1),
            "gain: 12 pairs, cheap signal": lambda: self.gain(self.paired(12), 1),
            "gain: slope, 15 units twice": lambda: self.gain(self.visits(15), 0.5),
            "gain planted: 20 v 20": lambda: self.gain(self.groups(20, 20), 1, 2),
        }

    def planted(self, measure: str, layers: list[int | str]) -> Study:
        """At 20 against 20, function words differ by one standard deviation."""
        design, values = self.groups(20, 20)
        hit = self.keys.eval("measure == @measure and group == 'function' and layer in @layers")
        return design, values + np.outer(design.by, np.where(hit, self.sd, 0))

    def compared(self, study: Study, resamples: int) -> tuple[np.ndarray, np.ndarray]:
        """The plain and the corrected p-values, as (contrasts, cells)."""
        design, values = study
        contrasts = range(design.contrasts.shape[1])
        found = [estimate(design, values, each, self.rng, resamples) for each in contrasts]
        p = np.array([columns["p"] for columns, *_ in found])
        return p, np.maximum(p, corrected([Resampled(*each[1:], self.of_mean) for each in found]))

    def primary(self, study: Study) -> tuple[np.ndarray, np.ndarray]:
        """The same, but of the cID of content words alone."""
        design, values = study
        only = self.of_mean & self.keys.eval("measure == 'cid' and group == 'content'").to_numpy()
        columns, *resampled = estimate(design, values[:, only], 0, self.rng, QUICK)
        p = np.where(only, columns["p"], np.nan)[None]
        return p, np.maximum(columns["p"], corrected([Resampled(*resampled, self.of_mean[only])]))

    def series(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The two excerpts of a pair stand for one document as two models measured it."""
        _, values = self.paired(count)
        keys = self.keys[~self.of_mean].astype({"layer": int})
        keys = keys.iloc[np.tile(range(len(keys)), count)]
        keys["document"] = np.arange(count).repeat((~self.of_mean).sum())
        tables = ([keys.assign(value=values[side::2, ~self.of_mean].ravel())] for side in (0, 1))
        found = paired_differences(*tables, (keys["layer"].max(),) * 2, [self.rng.integers(2**31)])
        p = ttest_1samp(values[::2] - values[1::2], 0).pvalue
        return p[None], corrected_together([found])[0]["p_corrected"].to_numpy()

    def by_holm(self, p: np.ndarray) -> bool:
        """Whether Holm's method finds anything, with 2.5% for each kind of test."""
        kinds = (p[:, kind][np.isfinite(p[:, kind])] for kind in (self.of_mean, ~self.of_mean))
        return any(len(each) and each.min() * len(each) < 0.025 for each in kinds)

    def trials(self) -> Iterator[tuple[str, Callable[[], tuple[np.ndarray, np.ndarray]]]]:
        every: list[int | str] = [MEAN, *range(1, 100)]
        studies = {
            "planted: cID, all layers": partial(self.planted, "cid", every),
            "planted: cII, layers 3 and 4": partial(self.planted, "to_first", [3, 4]),
            "3 v 40": partial(self.groups, 3, 40),
            "8 v 40": partial(self.groups, 8, 40),
            "12 v 88": partial(self.groups, 12, 88),
            "20 v 20": partial(self.groups, 20, 20),
            "12 pairs": partial(self.paired, 12),
            "slope, 30 units": partial(self.slope, 30),
            "8 v 40, thrice the spread": partial(self.unequal, 8, 40),
            "20 v 20, thrice the spread": partial(self.unequal, 20, 20),
            "12 v 30, covariate": partial(self.confounded, 12, 30),
            "slope, 15 units twice": partial(self.visits, 15),
            "10 v 10 v 10": partial(self.groups, 10, 10, 10),
            "8 v 16, thrice the spread": partial(self.unequal, 8, 16),
            "8 v 8, thrice the spread": partial(self.unequal, 8, 8),
            "fewest: 6 pairs": partial(self.paired, 6),
            "fewest: slope, 6 units": partial(self.slope, 6),
            "20 v 20, thrice the spread, skewed": partial(self.unequal, 20, 20, normal=False),
            "interaction: 8 v 8, two visits": partial(self.by_visit, 8, 8),
            "interaction: 8 v 24, thrice the spread": partial(self.by_visit, 8, 24, spread=3),
            "interaction: 16 v 32, by sex": partial(self.crossed, 16, 32),
            "interaction: 12 v 24, by a number": partial(self.crossed, 12, 24, number=True),
        }
        for name, study in studies.items():
            resamples = RESAMPLES if name.startswith("planted") else QUICK
            yield name, lambda study=study, resamples=resamples: self.compared(study(), resamples)
            if not name.startswith("planted"):
                yield f"primary, {name}", lambda study=study: self.primary(study())
        yield "series, 12 documents", partial(self.series, 12)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["onestop", "childes"])
    parser.add_argument("source", type=Path)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--only", default="", help="a pattern that the designs' names match")
    given = parser.parse_args()
    if not (kept := Path(f"{given.name}.parquet")).exists():
        measured(given.name, given.source).to_parquet(kept)
    excerpts = Excerpts(pd.read_parquet(kept))
    print("{} excerpts, {} cells".format(*excerpts.values.shape))
    print(f"{'Studies that say yes':48}resampled    Holm  CPU seconds")
    for name, trial in excerpts.trials():
        if not re.search(given.only, name):
            continue
        excerpts.rng = np.random.default_rng(list(name.encode()))
        start, found = process_time(), (trial() for _ in range(given.draws))
        said = [((ours <= 0.05).any(), excerpts.by_holm(p), (p >= 0).any()) for p, ours in found]
        ours, holm, tested = np.mean(said, axis=0)
        rates = f"{ours:9.1%}{holm:8.1%}" if tested else "  nothing is tested"
        print(f"{name:48}{rates}{process_time() - start:8.0f}", flush=True)
    for name, gain in excerpts.gains().items():
        if re.search(given.only, name):
            excerpts.rng, start = np.random.default_rng(list(name.encode())), process_time()
            rate = np.mean([gain() for _ in range(given.draws)])
            print(f"{name:48}{rate:9.1%}{process_time() - start:16.0f}", flush=True)


if __name__ == "__main__":
    main()
