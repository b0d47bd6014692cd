"""The topic probe: Figures 2 and 3 and Table 2."""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.paper import is_paper_corpus
from grammetry.config.study import Study


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Topic probe",
        order=30,
        asked=bool(study.topics.corpora),
        tables=[
            Table("topic_probe", "The topic probe's scores by layer and group of words."),
            Table("topic_correlations", "The correlation over layers of accuracy with cID."),
            Table("table2", "The documents of each label.", formats=("csv", "md", "tex")),
            Table("label_counts", "The documents of each label.", folder="topics"),
            Table(
                "controls/topic_probe",
                "The topic probe with standardised features, run until it converges.",
                asked=study.controls,
            ),
        ],
        figures=[
            Figure(
                "figure2",
                "How well a group of words tells its document's topic. At each layer of an "
                "encoder, a logistic regression predicts the label from the mean vector of all "
                "words, of content words or of function words. Bands are one standard deviation "
                "over five folds. Chance is the accuracy of always naming the commonest label, and "
                "the F1 of guessing each label as often as it occurs.",
                label="Figure 2",
                draw="figures.figure2",
                reads=["topic_probe", "table2"],
            ),
            Figure(
                "figure3",
                "Topic accuracy beside geometry. Left and middle: the accuracy gap, content minus "
                "function words (grey, right axis), beside the cII of the function tags. Right: "
                "each tag's correlation over layers of its accuracy with its cID. The cID and cII "
                "curves are those of Figure 1, and of its documents.",
                label="Figure 3",
                draw="figures.figure3",
                reads=["topic_probe", "cii", "topic_correlations"],
            ),
        ],
        sections=[Section("topics", "Topic probe")],
    )


def label_source(study: Study, corpus: str) -> str:
    """Where a corpus's topic labels come from."""
    entry = study.define.corpora[corpus]
    if entry.labels_file:
        return "labels from a file"
    if entry.labeller:
        model = study.define.models.get(entry.labeller.model)  # provenance.json does not list it
        return f"model-labelled by {model.id}" if model else "model-labelled"
    return "the corpus's own labels"


def paper_corpora(study: Study) -> list[str]:
    """The topic corpora whose labels the paper counted too."""
    return [name for name in study.topics.corpora if is_paper_corpus(study.define.corpora[name])]
