import json
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

import grammetry
from grammetry.corpus.document import Document
from grammetry.store.stamps import stamp
from grammetry.store.words import write_sample
from grammetry.tables import write_csv
from studies import ROOT, read_sample

STORED = Path(__file__).with_name("format1")


def test_planted_errors_and_shifts_are_found(tmp_path, capsys):
    """The tagger calls every adjective a noun, and puts each full stop one character off."""
    names = ("documents.parquet", "words.parquet")
    sample = read_sample(*(STORED / "words/prose.curves" / name for name in names))
    for corpus, change in {
        "gold": lambda w: w,
        "spacy": lambda w: w.assign(
            upos=w["upos"].replace("ADJ", "NOUN"), start=w["start"] - (w["upos"] == "PUNCT")
        ),
    }.items():
        tagged = [(Document(str(n), text), change(words)) for n, text, words in sample]
        write_sample(*(tmp_path / f"words/{corpus}.curves" / name for name in names), tagged)
        shutil.copytree(
            STORED / "geometry/main/prose.curves", tmp_path / f"geometry/main/{corpus}.curves"
        )
    geometry = {"tiny": ["0-1.all.parquet"]}
    taken = {name: {"sample": f"{name}.curves", "geometry": geometry} for name in ("gold", "spacy")}
    index = stamp("index") | {"selections": {"curves": taken}}
    (tmp_path / "index.json").write_text(json.dumps(index))
    gold = grammetry.open_study(STORED).table("cid").assign(corpus="gold")
    cid = pd.concat([gold, gold.assign(corpus="spacy", mean=gold["mean"] - gold["layer"])])
    write_csv(cid, tmp_path / "tables/cid.csv")
    write_csv(cid.assign(direction="to_last"), tmp_path / "tables/cii.csv")

    script, study = (
        runpy.run_path(ROOT / "benchmarks/tagger_agreement.py"),
        grammetry.open_study(tmp_path),
    )
    table = script["agreement"](script["paired_words"](study), ["ADJ", "NOUN", "PUNCT"])
    assert table.iloc[:3, 1:].to_numpy().tolist() == [[100, 0], [100, 100], [0, 0]]
    right = ~pd.concat(words for _, _, words in sample)["upos"].isin(["ADJ", "PUNCT"])
    assert table.loc["all words", "same tag, %"] == pytest.approx(100 * right.mean())
    shifts = script["movement"](cid).loc["content", ["mean shift", "largest shift"]]
    assert shifts.tolist() == pytest.approx([1.5, 2])
    script["report"](study)
    assert "1.5000" in capsys.readouterr().out
