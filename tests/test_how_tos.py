"""The manual's examples, as written. Their models and taggers are tiny ones of the same name."""

import gzip
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import prose
import pytest
import yaml
from manual import PAGES, blocks, follow
from matplotlib import pyplot
from prose_tagger import save_tagger
from scipy.spatial.distance import pdist, squareform

import grammetry
from grammetry.config.load import load_study
from grammetry.config.study import Selection
from grammetry.corpus.groupings import grouping
from grammetry.corpus.selection import Selected
from studies import ROOT, offline_study


@pytest.fixture
def desk(tmp_path, monkeypatch, tiny_model):
    """A working directory with all that the examples name. A folder there wins over a download."""
    monkeypatch.chdir(tmp_path)
    for name, model in {
        "answerdotai/ModernBERT-base": tiny_model(),
        "FacebookAI/xlm-roberta-base": tiny_model("roberta", max_position_embeddings=514),
        "google-bert/bert-base-uncased": tiny_model("roberta", layers=4),
        "openai-community/gpt2": tiny_model("gpt2", max_position_embeddings=1024),
        "checkpoints/tuned": tiny_model(layers=4),
    }.items():
        shutil.copytree(model, name)
    shutil.copytree(save_tagger(Path("en_core_web_sm")), "de_core_news_sm")
    Path("texts").mkdir()
    for seed, name in enumerate(["essay.txt", "texts/a.txt", "texts/b.txt"]):
        Path(name).write_text(prose.text(seed, 90 * max(seed, 1)))
    return tmp_path


def pages_that_no_test_names():
    tests = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/*.py"))
    named = re.findall(r'\bfollow\(\s*"([^"]+)"', tests)
    return [page for page in PAGES if page not in named and blocks(page)]


@pytest.mark.long
@pytest.mark.parametrize("page", pages_that_no_test_names())
def test_every_other_page(desk, page):
    follow(page)


def mine():
    return grammetry.open_study("results/mine")


def windowed(study):
    counts = study.table("accounting").query("reason == 'read_in_windows'")
    return set(counts["model"])


@pytest.mark.long
def test_own_corpus_and_what_can_be_done_with_its_study(desk):
    follow("docs/how-to/own-corpus.md")
    study = mine()
    assert Path("first-look/curves.png").is_file()
    assert Path("results/mine/figures/figure1.png").is_file()
    assert study.documents()["id"].tolist() == ["a.txt", "b.txt#1"]
    assert study.document(1).states.shape[0] == 7

    assert "Nothing to be done" in follow("docs/how-to/running.md").printed
    assert mine().document(1).states.shape[0] == 7  # cleaning spares what the study uses

    shutil.copytree("results/mine/tables", "results/reference/tables")
    follow("docs/how-to/report.md")
    assert Path("news.html").is_file()


@pytest.mark.long
def test_own_model(desk):
    follow("docs/how-to/own-model.md")
    study = mine()
    assert study.table("cid").groupby("model")["layer"].max().to_dict() == {"gpt2": 6, "tuned": 4}
    assert not windowed(study)
    assert json.loads(Path("results/mine/sources/models/gpt2.json").read_bytes())["checksums"]


@pytest.mark.long
def test_a_series_of_models(desk):
    for seed in range(3, 7):  # a corrected p needs six documents
        Path(f"texts/{seed}.txt").write_text(prose.text(seed, 90))
    follow("docs/how-to/several-models.md")
    table = mine().table("series")
    assert set(table["contrast"]) == {"tuned - base"} and table["p_corrected"].notna().any()
    assert Path("results/mine/figures/series_essays.png").is_file()


@pytest.mark.long
def test_another_language(desk):
    marked = prose.write_treebank(Path("treebank.conllu"), 8).read_text()
    Path("treebank.conllu").write_text(re.sub("# newdoc.*\n", "", marked))
    follow("docs/how-to/languages.md")
    study = mine()
    assert study.documents(corpus="korean")["packed"].tolist() == [True, True]
    assert windowed(study) == {"xlmr"}
    groups = study.table("cid").dropna(subset="mean").groupby("corpus")["group"].agg(set)
    assert groups["german"] >= {"function", "content"}
    assert groups["korean"] >= {"function", "content", "head_before", "head_after"}
    for name in ("class", "head_direction"):
        assert Path(f"results/mine/figures/groups_{name}.png").is_file()


@pytest.mark.long
def test_compare(desk):
    people = pd.DataFrame({"participant": [f"person-{n:02}" for n in range(18)]})
    people = people.assign(group=["patient", "control"] * 9, age=range(60, 78), sex=list("FFM") * 6)
    people.to_csv("participants.tsv", sep="\t", index=False)
    turns = [
        (person, speaker, prose.text(100 * n + turn, 3) if speaker == "PAR" else "Go on.")
        for n, person in enumerate(people["participant"])
        for turn in range(10)
        for speaker in ("INT", "PAR")
    ]
    columns = ["participant", "speaker", "text"]
    pd.DataFrame(turns, columns=columns).to_excel("interviews.xlsx", index=False)
    names, study = follow("docs/how-to/compare.md").names, mine()
    assert Path("results/mine/figures/comparison.png").is_file()
    table = study.table("comparison").query("group == 'function' and layer == 'mean'")
    assert set(table["contrast"]) == {"patient - control"} and set(table["n_units"]) == {18}
    assert table["p_corrected"].notna().all()
    assert not study.documents(selection="compare")["text"].str.contains("Go on").any()
    known = study.table("documents").groupby("id")[["group_metadata", "age"]].first()
    assert known.to_numpy().tolist() == people[["group", "age"]].to_numpy().tolist()
    assert "person-07" not in Path("results/mine/report.html").read_text(encoding="utf-8")

    assert set(names["found"].table) <= set(study.table("comparison"))
    assert set(names["found"].table["n_units"]) >= {18} and Path("groups.png").is_file()


@pytest.mark.long
def test_own_measure(tmp_path, tiny_model):
    code, config = (block.code for block in blocks("docs/how-to/own-measure.md"))
    assert len((code + config).splitlines()) < 10
    study = offline_study(tmp_path, tiny_model(), **yaml.safe_load(config))
    prose.write_treebank(tmp_path / "prose.conllu", 8)
    whole = prose.write_treebank(tmp_path / "other.conllu", 16).read_text()
    (other := tmp_path / "other.conllu").write_text(whole[whole.index("# newdoc id = doc8") :])
    study.config["define"]["corpora"]["other"] = {"path": str(other)}
    study.config["compare"] = {"corpora": ["prose", "other"], "words": 60}
    assert "there is no file mine.py" in study.run(fails=True)
    (tmp_path / "mine.py").write_text(code.replace("apart.mean()", "apart.maen()"))
    assert "mine.py, line 4: AttributeError" in study.run(fails=True).splitlines()[-1]

    (tmp_path / "mine.py").write_text(code)
    study.run()
    stored, expected = grammetry.open_study(study.results), []
    for document in map(stored.document, range(4)):
        cosine = squareform(np.sqrt(2 * pdist(document.states[3].astype(float), "cosine")))
        apart = np.sort(cosine, axis=1)[:, 1:11].mean(axis=1)
        expected.append(apart[document.words["upos"] == "NOUN"].mean() / apart.mean())
    curves = study.table("measures").query("group == 'NOUN' and layer == 3").set_index("measure")
    assert curves.loc["isolation", "mean"] == pytest.approx(np.mean(expected), rel=1e-5)
    for name in ("measures", "documents", "comparison"):
        assert {"isolation", "overlap"} <= set(study.table(name)["measure"])
    assert ">isolation</td>" in (study.results / "report.html").read_text(encoding="utf-8")

    (tmp_path / "mine.py").write_text(code.replace("return apart", "return 2 * apart"))
    study.run()
    doubled = study.table("measures").query("group == 'NOUN' and layer == 3").set_index("measure")
    assert doubled.loc["isolation", "mean"] == pytest.approx(2 * np.mean(expected), rel=1e-5)


def test_own_corpus_s_further_entries_and_groups(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("articles.csv").write_text("url,section,body\nu1,sport,A text.\n")
    rows = [{"contents": name, "meta": {"source": name}} for name in ("Wiki", "PubMed")]
    Path("chunks.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    Path("animacy.csv").write_text("form,group\nDog,animate\nriver,inanimate\n")
    prose.write_treebank(Path("treebank.conllu"), 1, 100)
    configs = [block for block in blocks("docs/how-to/own-corpus.md") if block.language == "yaml"]
    _, entries, groups = (yaml.safe_load(block.code) for block in configs)
    study = load_study({"study": "mine", **entries, **groups})
    corpora = {name: study.define.corpora[name] for name in entries["define"]["corpora"]}
    settings = Selection(min_words=1), "whitespace", False, pytest.fail
    read = {
        name: list(Selected(Path(entry.path), entry.reading, *settings))
        for name, entry in corpora.items()
    }
    assert [(d.id, d.text, d.label) for d in read["articles"]] == [("u1", "A text.", "sport")]
    assert [d.text for d in read["abstracts"]] == ["PubMed"]
    assert (corpora["gold"].tagger, corpora["tagged"].tagger) == ("gold", "en_core_web_sm")
    labels = [grouping(n, study.classes)(read["gold"][0].words) for n in study.curves.groupings]
    assert set(labels[-1].dropna()) == {"animate", "inanimate"}


def test_python(desk):
    shutil.copytree(ROOT / "tests/package/format1", "results/demo")
    for folder in Path("results/demo").glob("*/main/prose.curves/tiny"):
        folder.rename(folder.with_name("modernbert"))
    index = Path("results/demo/index.json")
    index.write_text(index.read_text().replace("tiny", "modernbert"))
    names = follow("docs/how-to/python.md").names
    assert names["cid"].query("group == 'NOUN' and layer > 0")["cid"].notna().all()
    assert len(names["curve"].dropna()) == 6
    assert set(names["by_length"]["group"]) == {False, True}
    assert names["two_nn"].query("group == 'NOUN' and layer > 0")["value"].notna().all()
    assert set(names["of_pieces"]["group"]) == {"all"} and names["of_pieces"]["cid"].notna().all()
    assert set(names["of_classes"].query("layer > 0")["n"]) == {20}
    assert names["ten"]["cid"].between(8.5, 9.7).all()
    assert "det" in set(names["by_relation"]["group"])
    last = names["stored"].states[-1]  # format 1 was Euclidean
    nearest = ((last[:, None] - last) ** 2).sum(axis=2).argsort(axis=1)[:, 1]
    assert names["neighbours"]["nearest"].tolist() == names["forms"][nearest].tolist()


def test_choose_the_cloud(desk):
    names = follow("docs/how-to/choose-the-cloud.md").names
    assert len(names["once"].words) < len(names["content"].words) < len(names["pieces"].words)
    assert names["mlps"].modules[-1] == "layers.5.mlp"


@pytest.mark.long
def test_extending(tmp_path, monkeypatch, tiny_model):
    for name in ("src", "workflow", "envs", "profiles", "resources/paper"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    study = offline_study(tmp_path, tiny_model(), documents=2)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(study.config))
    monkeypatch.chdir(tmp_path)
    follow("docs/extending.md", env=os.environ | {"PYTHONPATH": str(tmp_path / "src")})
    nouns = study.table("cid").query("group == 'NOUN'").set_index("layer")["mean"]
    assert study.table("peaks").set_index("group")["layer"]["NOUN"] == nouns.idxmax()
    assert (study.results / "figures/to_last.png").is_file()
    report = (study.results / "report.html").read_text(encoding="utf-8")
    assert "<h2>Peaks</h2>" in report and "A caption." in report


RECIPES = [block.code for block in blocks("docs/how-to/recipes.md")]


def recipe(mark):
    """The names that the one recipe with this mark leaves behind, when it is run by itself."""
    (code,) = (code for code in RECIPES if mark in code)
    assert len(code.splitlines()) <= 10
    exec(code, names := {})
    pyplot.close("all")
    return names


def test_anisotropy_by_layer(desk):
    names = recipe("anisotropy.png")
    forms = names["doc"].words["form"].str.lower().to_numpy(str)
    cosine = 1 - squareform(pdist(names["doc"].states[2], "cosine"))
    expected = cosine.mean(axis=1, where=forms[:, None] != forms).mean()
    assert names["anisotropy"]["value"][2] == pytest.approx(expected)
    assert Path("anisotropy.png").is_file()


def test_intrinsic_dimension_against_scale(desk):
    table = recipe("scale.png")["by_scale"]
    assert (list(table.index), list(table)) == ([2, 4, 8, 16, 32, 64], [1, 4, 6])
    assert (table > 0).all(axis=None) and Path("scale.png").is_file()


def test_bert_against_gpt2_by_cka(desk):
    names = recipe("cka.png")
    last = (names[model].states[-1, 1:] for model in ("bert", "gpt2"))
    x, y = (state - state.mean(axis=0) for state in last)
    expected = np.sum((x.T @ y) ** 2) / (np.linalg.norm(x.T @ x) * np.linalg.norm(y.T @ y))
    assert names["cka"].shape == (5, 7)
    assert names["cka"].loc[4, 6] == pytest.approx(expected, rel=1e-4)
    whole = grammetry.similarity(names["bert"], names["gpt2"])
    assert whole.equals(grammetry.similarity(names["bert"].states, names["gpt2"].states))


def test_cid_before_and_after_an_ablation(desk):
    moved = recipe("register_forward_hook")["change"].groupby("layer")["cid"]
    assert moved.agg(lambda change: change.abs().max() > 0)[1:].tolist() == [0, 0, 0, 1, 1, 1]


def test_id_against_surprisal_over_documents(desk):
    table = recipe("surprisal.png")["table"]
    assert list(table.index) == ["a.txt", "b.txt"] and table["cid"].notna().all()
    # The tiny model guesses among 420 pieces, and a word has one to three of them.
    assert table["surprisal"].between(np.log(420), 3 * np.log(420)).all()
    assert Path("surprisal.png").is_file()


def test_one_point_a_sentence(desk):
    names = recipe("sentences")
    assert " ".join(names["doc"].words["form"]) == names["text"]
    assert names["cid"].query("layer > 0 and cid > 0 and group == 'all'")["n"].tolist() == [90] * 6
