"""Which files each model's verdicts rest on."""

from grammetry.analyses.claims.cases import Cases
from grammetry.config.load import load_study
from grammetry.config.plan import Plan

NULLS = {name: {"like": "modernbert", "control": "untrained"} for name in ("blank", "fresh")}
CONFIG = {
    "study": "s",
    "curves": {"corpora": ["a", "b"]},
    "classifiers": {"corpora": ["a"]},
    "topics": {"corpora": ["a", "b"]},
    "variants": {"angles": {"metric": "cosine"}},
    "define": {
        "models": NULLS,
        "corpora": {name: {"path": f"{name}.csv", "label_column": "topic"} for name in "ab"},
    },
}


def cases(variant, models=("modernbert", "blank", "fresh")):
    return Cases(
        Plan(load_study(CONFIG | {"models": list(models)})),
        values="values/{variant}/{sample}/{model}",
        controls="controls/{variant}/{sample}/{model}",
        pooled="pooled/{variant}/{sample}/{model}",
        scores="scores/{variant}/{corpus}/{model}/{design}",
        predictions="topics/{corpus}/{model}/{kind}",
    ).of(variant)


def test_every_corpus_has_a_turn_beside_the_first_of_the_other_experiments():
    turns = ["".join(source.corpus for source in case.sources.values()) for case in cases("main")]
    assert turns == ["aaa", "baa", "aab"]


def test_a_null_model_stands_beside_its_base_and_has_no_controls():
    case = cases("main")[0]
    assert [path.name for path in case.scores] == ["paper", "controls"]
    assert [path.name for path in case.predictions] == ["default", "standardised"]
    null = case.nulls["untrained"]
    assert (null.paper_model, null.controls, len(null.scores)) == ("modernbert", None, 1)
    assert null.values in case.files and null.values != case.values
    assert cases("main", ("fresh", "blank", "modernbert")) == cases("main")


def test_a_variant_goes_without_controls_null_models_and_the_topic_probe():
    _, *files = cases("angles")[0].files
    assert [path.as_posix() for path in files] == [
        "values/angles/a.curves/modernbert",
        "scores/angles/a/modernbert/paper",
    ]
