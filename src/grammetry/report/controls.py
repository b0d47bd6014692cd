"""The tables of the controls."""

from collections import Counter

from grammetry.analyses.claims.page import EVIDENCE, evidence_cells
from grammetry.analyses.claims.survival import CONTROLS
from grammetry.report.phrases import interval, laid_out, listed, number
from grammetry.report.results import Results
from grammetry.typeset import Table

_OUTCOMES = ("survives", "does not survive", "inconclusive", "not testable", "not run")
_TASKS = {"binary": "Function against content", "pos": "Part of speech"}
_DESIGNS = {
    ("id+ii", "random"): "Geometry, as in the paper",
    ("id+ii", "document"): "Geometry, on unseen documents",
    ("id+ii", "word_type"): "Geometry, on unseen word types",
    ("majority", "random"): "The commonest class",
    ("count", "random"): "The word's count alone",
    ("surface", "random"): "Count, pieces and position",
    ("surface+id+ii", "random"): "Those and geometry",
    ("gain", "random"): "Gain from geometry",
}


def outcome_table(results: Results) -> Table:
    trials = results.tables["controls/survival"]
    keys = ["claim", "corpus", "model"]
    held = trials.merge(results.tables["claims"].query("verdict == 'holds'")[keys])
    counts = Counter(zip(held["control"], held["outcome"], strict=True))
    outcomes = _OUTCOMES if counts else ()
    rows = [
        [control, meaning, *(counts[control, outcome] for outcome in outcomes)]
        for control, meaning in CONTROLS.items()
    ]
    header = ["Control", "What it does", *map(str.capitalize, outcomes)]
    caption = "What each control made of the verdicts that hold." if counts else "The controls."
    return laid_out(held, header, rows, caption)


def trial_table(results: Results, model: str) -> Table:
    trials = results.tables["controls/survival"].query("model == @model and outcome != 'not run'")
    rows = [
        [row.claim, row.corpus, row.control, row.outcome, *evidence_cells(row)]
        for row in trials.itertuples()
    ]
    caption = "Every control that was run. For permuted_tags the interval is the null band."
    return laid_out(trials, ["Claim", "Corpus", "Control", "Outcome", *EVIDENCE], rows, caption)


def baseline_table(results: Results, corpus: str) -> Table:
    scores = results.tables["classification"].query(
        "corpus == @corpus and propn == 'no' and metric == 'accuracy'"
    )
    cells = {
        (row.task, row.features, row.split, row.model): interval(row.mean, row.low, row.high, ".3f")
        for row in scores.itertuples()
    }
    names = results.trained | {"all": "All models"}
    models = list(scores["model"].unique())
    rows = [
        [title, design, *(cells.get((task, *key, model), "") for model in models)]
        for task, title in _TASKS.items()
        for key, design in _DESIGNS.items()
    ]
    caption = (
        "The classifiers beside baselines that know no geometry. Accuracy without PROPN, with its "
        f"95% interval from resampling documents. Corpus: {corpus}."
    )
    return laid_out(
        scores, ["Task", "Predicted from", *(names[model] for model in models)], rows, caption
    )


def correlation_table(results: Results) -> Table:
    found = results.tables["controls/correlations"].query("method == 'pearson' and layers == 'all'")
    rows = [
        [
            *(results.titles[row.model], row.corpus, row.group, row.direction.replace("_", " ")),
            interval(row.r, row.low, row.high, ".2f"),
            *(number(p, ".2g") for p in (row.p, row.p_ordered, row.p_corrected)),
        ]
        for row in found.itertuples()
    ]
    header = ["Model", "Corpus", "Tag", "cII", "r (95% interval)", "p", "Ordered p", "Corrected p"]
    caption = (
        "Pearson's correlation of cID with cII over layers. The usual p takes layers for "
        "independent samples; the ordered p respects their order, and is then corrected by "
        "Holm's method across tags and models."
    )
    return laid_out(found, header, rows, caption)


def variant_table(results: Results) -> Table:
    table, main = results.tables["controls/sensitivity"], dict(results.study.method)
    rows = []
    for name, method in results.study.variants.items():
        own = table[table["variant"] == name]
        compared = (own["verdict"] != "not run") & (own["baseline_verdict"] != "not run")
        changes = listed(f"{key}: {value}" for key, value in method if value != main[key])
        rows.append([name, changes, compared.sum(), own["changed"].sum()])
    header = ["Variant", "Setting", "Verdicts compared", "Changed"]
    return laid_out(table, header, rows, "How many verdicts depend on each open choice.")


def change_table(results: Results) -> Table:
    changed = results.tables["controls/sensitivity"].query("changed == True")
    rows = [
        [
            *(row.variant, row.claim, results.titles[row.model], row.corpus),
            *(row.baseline_verdict, row.verdict, interval(row.statistic, row.low, row.high, ".3g")),
        ]
        for row in changed.itertuples()
    ]
    header = ["Variant", "Claim", "Model", "Corpus", "Baseline", "Verdict", EVIDENCE[0]]
    return laid_out(changed, header, rows, "The verdicts that change.")
