import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import prose
import pytest
import yaml
from prose_tagger import save_tagger

import grammetry
from grammetry.cli.main import main
from grammetry.config.load import load_study
from grammetry.tables import read_csv


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(prose.text(0))
    Path("b c.txt").write_text(prose.text(1), encoding="utf-16")
    prose.write_treebank(Path("prose.conllu"), 2)


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    return str(save_tagger(tmp_path_factory.mktemp("tagger")))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("arguments", "code"), [("measure --help", 0), ("measure", 2), ("init s", 0)]
)
def test_help_and_init_import_nothing_heavy(arguments, code):
    command = [sys.executable, "-X", "importtime", "-m", "grammetry", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == code
    assert "argparse" in imported
    assert not imported & {"numpy", "pydantic", "snakemake"}


def test_init_writes_a_study_that_holds_no_path():
    assert main(["init", "new folder/study"]) == 0
    files = contents("new folder/study")
    assert Path("new folder/study/profiles/default/config.yaml") in files
    assert not any(bytes(grammetry.WORKFLOW.parents[1]) in text for text in files.values())
    assert load_study(yaml.safe_load(files[Path("new folder/study/config.yaml")])).study == "mine"


def test_init_can_start_a_comparison():
    assert main(["init", ".", "--compare"]) == 0
    study = load_study(yaml.safe_load(Path("config.yaml").read_text()))
    assert (study.compare.corpora, study.curves.corpora) == (("interviews",), ())


def test_the_commented_entries_are_valid():
    main(["init", "."])
    define = load_study(
        yaml.safe_load(Path("config.yaml").read_text().replace("\n    # ", "\n    "))
    ).define
    assert define.models["gpt2"].id == "openai-community/gpt2"
    taggers = [define.corpora[name].tagger for name in ("texts", "treebank", "german")]
    assert taggers == ["en_core_web_sm", "gold", "de_core_news_sm"]


@pytest.mark.parametrize("name", ["config.yaml", "profiles", "profiles/default/config.yaml"])
def test_init_writes_nothing_where_a_file_is_in_the_way(name, capsys):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("mine")
    before = contents(".")
    assert main(["init", "."]) == 1
    assert name in capsys.readouterr().err
    assert contents(".") == before


def test_measure_gives_the_mean_of_each_file_s_values(tiny_model, tagger, capsys):
    model = str(tiny_model())
    assert main(["measure", "a.txt", "b c.txt", "a.txt", "--model", model, "--tagger", tagger]) == 0
    printed = capsys.readouterr()
    assert "2/2" in printed.err
    assert "a.txt is left out: it repeats a.txt" in printed.err
    assert set(map(Path, printed.out.splitlines())) == set(contents("measured"))
    assert Path("measured/curves.png").read_bytes().startswith(b"\x89PNG")

    docs = [grammetry.embed(prose.text(seed), model, tagger=tagger) for seed in (0, 1)]
    measured = [(grammetry.measure(doc.states), doc.words["upos"]) for doc in docs]
    cid = pd.concat(g.cid(tags) for g, tags in measured).groupby(["layer", "group"])["cid"].mean()
    cii = (
        pd.concat(g.cii(tags) for g, tags in measured).groupby(["layer", "group"])["to_last"].mean()
    )
    for table, expected in [
        (read_csv(Path("measured/cid.csv")), cid),
        (read_csv(Path("measured/cii.csv")).query("direction == 'to_last'"), cii),
    ]:
        means = table.set_index(["layer", "group"])["mean"]
        assert means.notna().sum() >= 40
        np.testing.assert_allclose(means, expected[means.index], rtol=1e-6)
    own = read_csv(Path("measured/documents.csv")).query("measure == 'cid' and id == 'b c.txt'")
    second = measured[1][0].cid(measured[1][1]).set_index(["layer", "group"])["cid"]
    own = own.set_index(["layer", "group"])["value"]
    assert own.notna().sum() >= 20
    np.testing.assert_allclose(own, second[own.index], rtol=1e-6)


def test_measure_joins_one_speaker_s_rows_and_lists_their_metadata(tiny_model, tagger, capsys):
    rows = [
        (person, speaker, prose.text(seed, 10))
        for seed, (person, speaker) in enumerate(product("ab", ["PAR", "INV", "PAR"]))
    ]
    pd.DataFrame(rows, columns=["Person", "Speaker", "Text"]).to_excel("talk.xlsx", index=False)
    Path("people.tsv").write_text("person\tgroup\na\tpatient\nb\tcontrol\n")
    command = ["measure", "talk.xlsx", "--model", str(tiny_model()), "--tagger", tagger]
    command += ["--id-column", "person", "--join", "--metadata", "people.tsv", "--where"]
    assert main([*command, "speaker=CHI"]) == 1
    assert "'speaker' holds INV, PAR" in capsys.readouterr().err
    assert main([*command, "speaker=PAR"]) == 0
    table = pd.read_csv("measured/documents.csv").drop_duplicates("id")
    assert table.iloc[:, 2:6].to_dict("list") == {
        "id": ["a", "b"],
        "person": ["a", "b"],
        "speaker": ["PAR", "PAR"],
        "group_metadata": ["patient", "control"],
    }


def test_a_treebank_needs_no_tagger_and_force_replaces(tiny_model, capsys):
    Path("measured").mkdir()
    Path("measured/cii.csv").write_text("mine")
    model = str(tiny_model("gpt2", max_position_embeddings=128))
    command = ["measure", "prose.conllu", "--model", model, "--grouping", "head_direction"]
    for more, message in [([], "--force"), (["--force"], "Pass --windows")]:
        assert main([*command, *more]) == 1
        assert message in capsys.readouterr().err
        assert contents("measured") == {Path("measured/cii.csv"): b"mine"}
    assert main([*command, "--force", "--windows"]) == 0
    assert set(read_csv(Path("measured/cii.csv"))["group"]) == {"head_before", "head_after"}
    assert set(read_csv(Path("measured/correlations.csv"))["direction"]) == {"to_first"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.txt absent.txt", "absent.txt does not exist"),
        ("a.txt empty.txt", "empty.txt holds no text"),
        ("paper.pdf", "no known format"),
        ("table.csv", "body"),
        ("table.csv --text-column body", "No document has 10 words"),
        ("short.txt", "No document has 10 words in one group"),
        ("long.txt", "over the limit of 16,000"),
        ("a.txt --tagger gold", "a.txt has no gold tags"),
        ("a.txt --tagger ./none", "no spaCy pipeline"),
        ("a.txt --encoding klingon", "klingon"),
        ("a.txt --grouping tag", "no grouping 'tag'"),
        ("prose.conllu --tagger gold --grouping misc.spaceafter", "Did you mean 'misc.SpaceAfter'"),
        ("a.txt --grouping file:absent.csv", "absent.csv"),
        ("a.txt --out a.txt/results", "a.txt is not a folder"),
        ("a.txt", "no model folder"),
    ],
)
def test_bad_input_is_refused_before_the_model_is_looked_for(arguments, message, tagger, capsys):
    files = {"empty.txt": " \n", "paper.pdf": "%PDF", "table.csv": "n,body\n1,dog\n"}
    for name, text in (files | {"short.txt": prose.text(0, 1), "long.txt": "a " * 16001}).items():
        Path(name).write_text(text)
    assert main(["measure", "--model", "./none", "--tagger", tagger, *arguments.split()]) == 1
    last = capsys.readouterr().err.splitlines()[-1]
    assert last.startswith("Error: ")
    assert message in last
    assert not Path("measured").exists()
