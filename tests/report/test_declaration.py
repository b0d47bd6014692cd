"""What the analyses declare, from which the workflow and both reports are made."""

import subprocess
import sys
from importlib import import_module

from grammetry.analyses.declaration import Outputs
from grammetry.config.load import load_study


def outputs(**config):
    return Outputs(load_study({"study": "s", **config}))


def test_the_config_decides_what_is_made_and_what_is_left_out():
    bare = outputs(controls=False)
    assert {"figure1", "figure4"} <= set(bare.figures) and "figure2" not in bare.figures
    assert {"tables/claims.md", "figures/figure1.pdf", "tables/cid.csv"} <= set(bare.paths)
    controls = {"tables/controls/curves.csv", "tables/controls/sensitivity.csv"}
    assert not {"tables/classification.csv", *controls} & set(bare.paths)

    more = outputs(curves={"groupings": ["upos", "feats.Case"]}, variants={"v": {"alpha": 0.1}})
    added = set(more.figures) - set(bare.figures)
    assert {"groups_feats_Case", "neighbours_news"} <= added and "groups_upos" not in added
    assert controls <= set(more.paths)


def test_every_figure_has_its_function_and_reads_declared_tables():
    analyses = outputs().analyses
    names = [table.name for analysis in analyses.values() for table in analysis.tables]
    assert len(set(names)) == len(names)
    for package, analysis in analyses.items():
        for figure in analysis.figures:
            module, _, function = f"grammetry.analyses.{package}.{figure.draw}".rpartition(".")
            assert callable(getattr(import_module(module), function))
            assert set(figure.reads) <= set(names)


def test_the_declarations_are_light_to_import():
    program = (
        "import sys, grammetry.report, grammetry.analyses.claims.cases\n"
        "from grammetry.analyses.declaration import Outputs\n"
        "from grammetry.config.load import load_study\n"
        "Outputs(load_study({'study': 's'}))\n"
        "print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "pandas", "matplotlib"} & set(done.stdout.split())


def test_two_groupings_never_share_a_figure():
    names = ["file:a-b.csv", "file:a_b.csv", "feats.Case", "feats.case", "deprel"]
    figures = [name for name in outputs(curves={"groupings": names}).figures if "groups_" in name]
    assert len({name.lower() for name in figures}) == len(names) and "groups_deprel" in figures
