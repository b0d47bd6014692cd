"""A comparison from files to its report, with a tiny model."""

import html
import re
import shutil
from dataclasses import replace

import prose
import pytest
from browser import assert_fits, chromium, letters, opened, printed
from reports import decoded
from scipy import stats

import grammetry
from grammetry.cli.main import main
from studies import Study

pytestmark = pytest.mark.long


def write_treebank(path, lengths, seed, change=lambda form, tag: form):
    """A document of each of these numbers of sentences."""
    lines = []
    for number, count in enumerate(lengths):
        lines.append(f"# newdoc id = person{seed + number}")
        for sentence in prose.sentences(seed + number, count):
            for i, (form, tag, head, relation) in enumerate(sentence, 1):
                lines.append(f"{i}\t{change(form, tag)}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
            lines.append("")
    path.write_text("\n".join(lines) + "\n")
    return {"path": str(path)}


@pytest.fixture(scope="module")
def study(tmp_path_factory, tiny_model):
    """Three groups: one, the same at thrice the length, and one with a single determiner."""
    folder = tmp_path_factory.mktemp("compare")
    corpora = {
        "short": write_treebank(folder / "short.conllu", [16] * 12 + [5], 100),
        "long": write_treebank(folder / "long.conllu", [48] * 12, 200),
        "planted": write_treebank(
            folder / "planted.conllu", [16] * 12, 300, lambda form, tag: PLANTED.get(tag, form)
        ),
    }
    config = {
        "study": "groups",
        "models": ["tiny"],
        "compare": {"corpora": list(corpora), "reference": "short", "words": 110},
        "curves": {"corpora": [], "groupings": ["deprel"]},
        "jobs": {"documents": 40},
        "report": {"text": False},
        "define": {"models": {"tiny": {"id": str(tiny_model())}}, "corpora": corpora},
    }
    made = Study(folder, config)
    made.output = made.run()
    return made


PLANTED = {"DET": "the", "PRON": "she", "ADP": "with"}


def test_length_alone_makes_no_difference_and_a_planted_one_is_found(study):
    table = study.table("comparison")
    by_length = table[table["contrast"] == "long - short"]
    assert by_length["p"].count() > 100 and by_length["p_corrected"].min() > 0.05
    found = table.query("contrast == 'planted - short' and p_corrected < 0.05 and layer == 'mean'")
    assert {"function", "DET"} <= set(found["group"])
    assert set(table["grouping"]) == {"upos", "class", "all", "deprel"}


def test_a_further_grouping_is_compared_too(study):
    """In the made-up prose, the words with the relation `det` are the determiners."""
    table = study.table("comparison").query("measure == 'cid'")
    of = {g: table[table["group"] == g].set_index(["contrast", "layer"]) for g in ("det", "DET")}
    assert set(of["det"]["grouping"]) == {"deprel"} and of["det"]["estimate"].notna().any()
    assert of["det"]["estimate"].equals(of["DET"]["estimate"])


def test_every_cloud_has_the_same_size_and_the_rest_is_counted(study):
    stored = grammetry.open_study(study.results)
    for corpus, count in {"short": 12, "long": 36}.items():
        assert stored.documents(corpus=corpus, selection="compare")["n_words"].tolist() == (
            [110] * count
        )
    assert stored.document(35, corpus="long", selection="compare").geometry.n_words == 110
    short = study.table("excerpts").query("excerpts == 0")
    assert short[["id", "level"]].to_numpy().tolist() == [["person112", "short"]]
    assert "left out (short: 1). They are: person112 of short" in study.output
    counts = study.table("accounting").query("corpus == 'short' and model == 'all'")
    assert dict(zip(counts["reason"], counts["count"], strict=True)) == {"kept": 12, "too_short": 1}


def test_the_answer_follows_from_the_table_of_documents(study):
    rows = study.table("documents").query("measure == 'cid' and group == 'all'")
    assert rows["n"].max() > 300
    means = rows.groupby(["corpus", "id"])["value"].mean()
    test = stats.ttest_ind(means["long"], means["short"], equal_var=False)
    row = study.table("comparison").query("measure == 'cid' and group == 'all' and layer == 'mean'")
    assert row.set_index("contrast").loc["long - short", ["low", "high", "p"]].tolist() == (
        pytest.approx([*test.confidence_interval(), test.pvalue], rel=1e-4)
    )


def test_the_report_opens_with_the_answer_and_has_nothing_of_the_paper_s(study):
    page = (study.results / "report.html").read_text(encoding="utf-8")
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", page.partition("<body")[2])).split())
    question = "Does the geometry of words differ between “short”, “long” and “planted”?"
    assert question in text[:600] and "in “planted” than in “short”" in text[:900]
    assert "Scorecard" not in text and "(short: 1)" in text and "person1" not in decoded(page)
    assert {path.name for path in study.results.glob("figures/*.png")} == {"comparison.png"}
    assert not (study.results / "sources" / "corpora").exists()


def test_the_report_is_built_from_the_tables_alone_and_fits_paper_and_a_phone(study, tmp_path):
    shutil.copytree(study.results / "tables", tmp_path / "tables")
    assert main(["report", str(tmp_path)]) == 0
    with chromium() as browser, opened(browser, tmp_path / "report.html") as page:
        assert "(short: 1)" in page.inner_text("#comparison")
        assert letters("in “planted” than in “short”") in printed(page)
        assert_fits(page, 390)
        answer = page.locator("#answer strong").first.bounding_box()
        assert answer["y"] + answer["height"] < 600


def test_a_faulty_design_is_refused_before_any_model_runs(study):
    config = study.config | {"study": "faulty"}
    config["compare"] = config["compare"] | {"covariates": ["age"]}
    output = Study(study.folder, config).run(fails=True)
    assert "have no metadata called 'age'" in output and "Traceback" not in output
    assert not (study.folder / "results" / "faulty" / "activations").exists()


def test_whole_documents_do_differ_by_their_length_and_the_study_warns(study):
    curves = {"corpora": ["short", "long"], "min_words": 100, "max_words": 500, "max_documents": 12}
    both = replace(study, config=study.config | {"curves": curves})
    assert "The corpora's documents differ in length" in both.run("list_documents")
    rows = both.table("documents").query("selection == 'curves' and measure == 'to_last'")
    means = rows.query("group == 'NOUN'").groupby(["corpus", "id"])["value"].mean()
    assert stats.ttest_ind(means["long"], means["short"], equal_var=False).pvalue < 1e-4
