"""`grammetry preview`, and the manual's way from a folder of transcripts to a figure."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import prose
import pytest
from interviews import FORMS, save
from manual import blocks, follow

import grammetry
from grammetry.cli.main import main
from grammetry.corpus.text import warn_once

CONFIG = next(block.code for block in blocks("docs/how-to/interviews.md") if block.title)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warn_once.cache_clear()


def clinic(people, turns=10):
    """Teams' files and the participants' workbook. Returns what each participant said."""
    Path("transcripts").mkdir()
    said = {}
    for n in range(people):
        asker, speaker = ("Dana Reyes", "Sam Li")[n % 3 == 2], f"Guest {chr(65 + n)}"
        answers = [prose.text(100 * n + turn, 3) for turn in range(turns)]
        talk = [turn for answer in answers for turn in [(asker, "And then?"), (speaker, answer)]]
        name = f"Interview P{n + 1:02}-20260105_101500-Meeting Recording.docx"
        save(Path("transcripts", name), FORMS["teams.docx"](talk))
        said[name] = "\n".join(answers)
    rows = [(f"P{n + 1:02}", ("patient", "control")[n % 2], 60 + n) for n in range(people)]
    table = pd.DataFrame(rows, columns=["Participant", "Group", "Age"])
    table.to_excel("participants.xlsx", index=False)
    return said


def preview(capsys, *arguments, code=0):
    assert main(["preview", *arguments]) == code
    printed = capsys.readouterr()
    return re.sub(" +", " ", printed.out + printed.err)


def test_a_path_shows_its_speakers_documents_and_what_is_left_out(capsys):
    Path("t").mkdir()
    for name, answer in [("a", "one two three four"), ("b", "a \x1b[2J b c d e f g"), ("c", "no")]:
        Path(f"t/{name}.txt").write_text(f"INT: And then?\nPAR: {answer}\n")
    Path("t/d.txt").write_text("INT: Hello?\nINT: Bye.\n")
    Path("t/notes.pdf").touch()
    shown = preview(capsys, "t", "--where", "speaker=PAR")
    for line in [
        "PAR 3 13 62% 13",
        "INT 5 8 38% 0",
        "2 documents would be measured",
        "from 4 to 8 words. The median is 6,",
        "a.txt 4 speaker: PAR",
        "Left out, too short (1): c.txt.",
        "Left out, not chosen by `where` or `unless` (1): d.txt.",
        "these are not read: notes.pdf",
        "a.txt starts:\n | one two three four\n",
        r"| a \x1b[2J b",
    ]:
        assert line in shown
    assert "PAR 3 13 62% 13" in preview(
        capsys, "t", "--unless", "speaker=x", "--unless", "speaker=int"
    )


def test_with_no_speaker_chosen_it_shows_them_and_the_cures(capsys):
    Path("a.txt").write_text("INT: And then?\nPAR: He falls off it.\n")
    shown = preview(capsys, "a.txt", code=1)
    assert "PAR 1 4 67%" in shown and "--plain-text" in shown
    assert "| INT: And then?" in preview(capsys, "a.txt", "--plain-text")


def test_a_study_is_read_from_its_own_folder_and_loads_no_model(tmp_path, capsys):
    said = clinic(4)
    main(["init", ".", "--compare"])
    Path("config.yaml").write_text(CONFIG)
    os.chdir(tmp_path.parent)
    for path in (tmp_path, tmp_path / "config.yaml"):
        shown = preview(capsys, str(path))
        assert "For `compare`: 4 documents would be measured" in shown
        assert "Dana Reyes 30 60" in shown and "And then?" not in shown
        assert "group: control, age: 61" in shown
        assert next(iter(said.values()))[:40] in shown
    assert "Put the reading options in" in preview(capsys, str(tmp_path), "--join", code=1)
    code = "import sys, grammetry.cli.main as m; m.main(sys.argv[1:]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, "preview", tmp_path], text=True)
    assert "tabulate" in modules and not {"torch", "spacy", "transformers"} & set(modules.split())


def test_a_study_s_limits_and_cuts_are_applied(capsys):
    Path("a.txt").write_text("One two three four. " * 3 + "Five six seven eight nine ten more.")
    entry = "define: {corpora: {a: {path: a.txt, cut: true}}}"
    Path("s.yaml").write_text(
        f"study: s\ncurves: {{corpora: [a], min_words: 8, max_words: 9}}\n{entry}"
    )
    shown = preview(capsys, "s.yaml")
    assert "a.txt#1 8" in shown and "too short (2): a.txt#2, a.txt#3." in shown


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("a: [", "is not YAML"),
        ("words", "is no study's config"),
        ("stdy: s", "Did you mean 'study'"),
    ],
)
def test_a_broken_config_is_named(capsys, config, message):
    Path("config.yaml").write_text(config)
    assert message in preview(capsys, ".", code=1)


@pytest.mark.long
def test_the_manual_leads_from_teams_transcripts_to_a_comparison(tiny_model):
    from prose_tagger import save_tagger

    said = clinic(24)
    shutil.copytree(tiny_model(), "answerdotai/ModernBERT-base")
    save_tagger(Path("en_core_web_sm"))  # a folder of this name wins over a download
    assert "24 documents would be measured" in follow("docs/how-to/interviews.md").printed

    assert Path("results/mine/figures/comparison.png").is_file()
    study = grammetry.open_study("results/mine")
    table = study.table("comparison").query("group == 'function' and layer == 'mean'")
    assert set(table["contrast"]) == {"patient - control"} and set(table["n_units"]) == {24}
    excerpts = study.documents(selection="compare")
    assert len(excerpts) == 24
    assert all(said[e.id.removesuffix("#1")].startswith(e.text) for e in excerpts.itertuples())
    report = Path("results/mine/report.html").read_text(encoding="utf-8")
    assert not re.search("Dana Reyes|Guest [A-X]|Interview P", report)
