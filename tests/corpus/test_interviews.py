"""Workbooks, Word files and CHAT transcripts."""

import re
import zipfile
from pathlib import Path

import docx
import pandas as pd
import pytest
from docx.enum.text import WD_BREAK
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl import Workbook

from grammetry import InputError
from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_UNPACKED
from grammetry.corpus.source import Source
from grammetry.corpus.text import warn_once

SAID = ["well, the boy is taking a cookie.", "isn't the café closed?", "she has ice cream."]
TEXT = "\n".join(SAID)
HEADER = ["participant", "speaker", "text"]
ROWS = [[7, "PAR", SAID[0]], [7, "INV", "go on."], [7, "PAR", SAID[1]], [7, "PAR", SAID[2]]]
CHAT = """@UTF8
@Begin
@Participants:\tPAR Participant, INV Investigator
@ID:\teng|Ours|PAR|57;06.|female|Control||Participant|12||
@ID:\teng|Ours|INV|||||Investigator|||
*PAR:\twell , &-um <the girl> [//] the boy is (.) takin(g)
\ta cookie . \x15100_2000\x15
%mor:\tn|not n|aligned .
*INV:\tgo on .
@Comment:\ta door slams
*PAR:\tisn't the [/] the café &=coughs clo:sed ? [+ exc]
*PAR:\txxx .
*PAR:\tshe have [: has] [* m:a] &+i ice+cream +...
@End
"""
SPEAKER = {"where": {"speaker": "PAR"}}
JOINED = SPEAKER | {"id_column": "participant", "join": True}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warn_once.cache_clear()


def read(name, **options):
    return [
        document for document, chosen in Source(Path(name), ReadingOptions(**options)) if chosen
    ]


def workbook(merged=(), hidden=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save("a.xlsx")
    return "a.xlsx"


def word(*paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    return document


def test_one_interview_has_the_same_text_in_every_format():
    workbook(talk=[HEADER, *ROWS])
    pd.DataFrame(ROWS, columns=HEADER).to_csv("a.csv")
    Path("a.cha").write_bytes(CHAT.replace("\n", "\r\n").encode("utf-8-sig"))
    Path("a.txt").write_bytes(TEXT.encode())
    word(*SAID).save("a.docx")
    formats = {"xlsx": JOINED, "csv": JOINED, "cha": SPEAKER, "txt": {}, "docx": {}}
    for suffix, options in formats.items():
        assert [document.text for document in read(f"a.{suffix}", **options)] == [TEXT], suffix


BOOKS = {
    "title and blank rows": {
        "talk": [["Interviews"], [], HEADER, ROWS[0], [], [" "], *ROWS[1:]],
        "merged": ["A1:C1"],
    },
    "not in the corner": {"talk": [[], *([None, None, *row] for row in (HEADER, *ROWS))]},
    "header case": {"talk": [["Participant ", " SPEAKER", "Text\xa0"], *ROWS]},
    "header repeated": {"talk": [HEADER, *ROWS[:2], HEADER, *ROWS[2:]]},
    "ids of every type": {
        "talk": [HEADER, *([n, *r[1:]] for n, r in zip([7.0, 7, "7", " 7"], ROWS, strict=True))]
    },
    "merged ids and speakers": {"talk": [HEADER, *ROWS], "merged": ["A2:A5", "B4:B5"]},
    "a merged text": {"talk": [HEADER, *ROWS, ROWS[-1]], "merged": ["C5:C6"]},
    "other sheets": {"empty": [], "notes": [["Text"], ["See next"]], "talk": [HEADER, *ROWS]},
    "a hidden copy": {"talk": [HEADER, *ROWS], "old": [HEADER, ROWS[0]], "hidden": ["old"]},
}


@pytest.mark.parametrize("form", BOOKS)
def test_a_workbook_as_people_save_it_reads_as_the_clean_one(form):
    (document,) = read(workbook(**BOOKS[form]), **JOINED)
    assert (document.id, document.text) == ("7", TEXT)
    assert document.metadata == {"participant": "7", "speaker": "PAR"}


def test_one_workbook_may_hold_the_talk_and_the_people():
    book = workbook(people=[["Participant", "Age"], [7, 57]], talk=[HEADER, *ROWS])
    assert read(book, metadata=book, **JOINED)[0].metadata["age"] == "57"


def test_a_sheet_is_never_guessed():
    book = workbook(first=[HEADER, ROWS[0]], second=[HEADER, ROWS[2]])
    assert read(book, sheet="Second", **JOINED)[0].text == SAID[1]
    for options, message in [
        ({}, "several sheets that could be meant: first, second"),
        ({"sheet": "secnd"}, "Did you mean 'second'"),
        ({"text_column": "said"}, "sheet 'first', row 1: there is no column 'said'"),
    ]:
        with pytest.raises(InputError, match=message):
            read(book, **options)
    with pytest.raises(InputError, match="sheet 'talk', row 4: 'participant' is empty"):
        read(workbook(talk=[[], HEADER, ROWS[0], [None, "PAR", "so"]]), **JOINED)


def test_a_word_file_gives_its_tables_and_its_tracked_changes_accepted():
    document = word("One\ttwo.")
    document.add_table(1, 1).cell(0, 0).text = "In a table."
    changed = document.add_paragraph("A ")
    for change in [
        "<w:ins {}><w:r><w:t>new</w:t></w:r></w:ins>",
        "<w:del {}><w:r><w:tab/><w:delText>old</w:delText></w:r></w:del>",
    ]:
        changed._p.append(parse_xml(change.format(nsdecls("w"))))
    changed.add_run(" word.")
    document.sections[0].header.add_paragraph("Page 1")
    document.save("a.docx")
    assert read("a.docx")[0].text == "One\ttwo.\nIn a table.\nA new word."


@pytest.mark.parametrize("kind", [WD_BREAK.LINE, WD_BREAK.PAGE, WD_BREAK.COLUMN])
def test_a_break_in_a_word_file_keeps_its_words_apart(kind):
    document = word("one")
    document.paragraphs[0].add_run().add_break(kind)
    document.paragraphs[0].add_run("two")
    document.save("a.docx")
    assert read("a.docx")[0].text == "one\ntwo"


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx"])
def test_an_archive_that_is_damaged_or_too_large_is_refused(name):
    Path(name).write_text("id,text\n1,a\n")
    with pytest.raises(InputError, match=f"{name} is damaged, has a password, or is not"):
        read(name)
    for size, message in [
        (1, "is not what its suffix says"),
        (MAX_UNPACKED + 1, "limit of 100 MB"),
    ]:
        with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("a.xml", bytes(size))
        with pytest.raises(InputError, match=message):
            read(name)


def test_a_small_workbook_that_would_fill_the_memory_is_refused():
    book = Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save("a.xlsx")
    with pytest.raises(InputError, match="20,000,000 cells, down to row 1,048,576"):
        read("a.xlsx")
    with zipfile.ZipFile("a.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 32_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", '<c t="s"><v>0</v></c>' * 4000)
    with pytest.raises(InputError, match="limit of 100 MB"):
        read("a.xlsx")


@pytest.mark.parametrize("start", ["@UTF8\n*CHI:\tcafé .\n", ""])
def test_time_marks_are_no_sign_of_another_encoding(start, caplog):
    Path("a.cha").write_bytes(f"{start}*CHI:\tI point to the shelf . \x151234_1567\x15\n".encode())
    assert read("a.cha")[0].text == "café.\n" * bool(start) + "I point to the shelf."
    assert not caplog.text


def test_chat_gives_its_speaker_s_header_and_never_mixes_speakers_unasked(caplog):
    Path("a.cha").write_bytes(CHAT.encode())
    about = {"speaker": "PAR", "role": "Participant", "language": "eng", "age": "57.5"}
    about |= {"sex": "female", "group": "Control", "education": "12"}
    for where in ({"speaker": "PAR"}, {"role": "Participant"}):
        assert [(d.id, d.metadata) for d in read("a.cha", where=where)] == [("a.cha", about)]
    assert not caplog.text
    with pytest.raises(InputError, match="several speakers: PAR, INV"):
        read("a.cha")
    (both,) = read("a.cha", plain_text=True)
    assert "go on." in both.text and not both.metadata


MANUAL = (Path(__file__).parents[2] / "docs/reference/formats.md").read_text("utf-8")
DOCUMENTED = re.findall(r"^\| [^|`]+: `([^`]+)` \| (.+) \|$", MANUAL, re.MULTILINE)


@pytest.mark.parametrize(
    ("tier", "typed"),
    [
        *(DOCUMENTED[row] for row in range(5)),
        ("+< no:: , o^kay Mr_Smith +/?", "no, okay Mr Smith?"),
        ("⌈2 °↑so° ⌉2 ↫s-s↫soft lauἩgh ⇘ ≈", "so soft laugh"),
        ("0she wants doggy@c ‡ 2 merry-go-rounds !", "wants doggy, 2 merry-go-rounds!"),
        ("[- hin] नमस्ते Ἡρα .", "नमस्ते Ἡρα."),
        ("&=laughs .", ""),
        ("play$v xxx@a it, ok?", "play it, ok?"),
        ("0.5 of <1,000 in> [/] 1,000 in the U.S. is 50% .", "0.5 of 1,000 in the U.S. is 50%."),
    ],
)
def test_chat_s_marks_do_not_reach_the_text(tier, typed):
    Path("a.cha").write_bytes(f"*CHI:\t{tier}\n".encode())
    assert read("a.cha")[0].text == typed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Plain prose.", "line 1: this is not CHAT"),
        ("@Begin\n*PAR:\tone .\n*PAR two .", "line 3: this is not CHAT"),
        ("*PAR:\tone [: two .", "a bracket is not closed"),
        ("*PAR:\ta\n" + "\t<a> [/] a\n" * 3000, "over the limit of 20,000"),
    ],
    ids=["prose", "no colon", "bracket", "long"],
)
def test_broken_chat_is_refused(content, message):
    Path("a.cha").write_text(content)
    with pytest.raises(InputError, match=message):
        read("a.cha")
