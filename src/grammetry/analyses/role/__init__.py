"""Grammatical role predicted from geometry: Tables 1 and 3-6."""

from grammetry.analyses.declaration import Analysis, Figure, Section, Table
from grammetry.config.paper import paper_model
from grammetry.config.study import Study

TABLE_NUMBERS = (1, 3, 4, 5, 6)

_PAPER_TABLE = (
    "Grammatical role predicted from geometry by logistic regression. The paper's value stands "
    "beside ours wherever the model is the same."
)


def declare(study: Study) -> Analysis:
    return Analysis(
        title="Grammatical role",
        order=20,
        asked=bool(study.classifiers.corpora),
        tables=[
            Table("classification", "Every score of the classifiers and their baselines."),
            Table("confusion", "How often each class was taken for each other."),
            Table(
                "against_paper",
                "Each cell of Tables 3 to 6 beside the paper's, under each variant of the method, "
                "with a word's repeats kept and with a neighbour of another form.",
                asked=bool(table_models(study)["paper_names"]),
                may_lack=True,
            ),
            *(
                Table(f"table{number}", _PAPER_TABLE, formats=("csv", "md", "tex"))
                for number in TABLE_NUMBERS
            ),
        ],
        figures=[
            Figure(
                "confusion",
                "Which tags the classifier takes for one another. Each row is a true tag and sums "
                "to 100%. The design is the paper's: local ID and ranks as features, a random "
                "split, and no PROPN.",
                draw="figures.confusion",
                reads=["confusion"],
            )
        ],
        sections=[Section("role", "Grammatical role")],
    )


def table_models(study: Study) -> dict[str, dict[str, str]]:
    """The titles of the models that are classified, and the paper's names for those that it has."""
    entries = {name: study.define.models[name] for name in study.models}
    trained = {name: entry for name, entry in entries.items() if not entry.control}
    return {
        "titles": {name: entry.title or name for name, entry in trained.items()},
        "paper_names": {name: key for name in trained if (key := paper_model(trained[name]))},
    }
