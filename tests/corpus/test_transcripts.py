"""A transcript is its turns, whatever holds it, and prose is never taken for one."""

import logging
from pathlib import Path

import pytest
from interviews import FORMS, paragraph, save, textgrid, word, word_table
from openpyxl import Workbook

from grammetry import InputError
from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_TAGS, MAX_TURNS
from grammetry.corpus.source import Source
from grammetry.corpus.text import warn_once

INPUTS = Path(__file__).with_name("inputs")
QUESTIONS = ["What do you see in the picture?", "And then?", "Mm-hm.", "Thank you."]
ANSWERS = [
    "Well, a boy is on a stool in the café, and he’s reaching up.",
    'One thing: he says "mine" at 10:30 & falls.',
    "Yes",
    "The mother doesn't notice, does she?",
]
TEXT = "\n".join(ANSWERS)
PAIRS = [("Interviewer", "Participant"), ("Dana Reyes", "Müller, Zoë (Guest)"), ("I", "P")]


def interview(asker, speaker):
    pairs = zip(QUESTIONS, ANSWERS, strict=True)
    return [turn for q, a in pairs for turn in [(asker, q), (speaker, a)]]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warn_once.cache_clear()


def read(path, **options):
    source = Source(Path(path), ReadingOptions(**options))
    return [document for document, chosen in source if chosen]


def text_of(name, content, **options):
    (document,) = read(save(Path(name), content), **options)
    return document.text


@pytest.mark.parametrize(("asker", "speaker"), PAIRS)
@pytest.mark.parametrize("name", FORMS)
def test_one_interview_gives_the_same_document_in_every_form(name, asker, speaker):
    file, join = save(Path(name), FORMS[name](interview(asker, speaker))), name.endswith("csv")
    for choice in ({"where": {"speaker": speaker}}, {"unless": {"speaker": asker}}):
        (document,) = read(file, join=join, **choice)
        assert (document.id, document.text) == (name, TEXT)
        assert document.metadata == {"speaker": speaker}
    with pytest.raises(InputError, match=r"where: .*plain_text: true.*--plain-text") as refusal:
        read(file, join=join)
    assert f"several speakers: {asker}, {speaker}. " in str(refusal.value)


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\r\n")]
)
@pytest.mark.parametrize("name", FORMS)
def test_line_ends_encodings_and_letter_case_change_nothing(name, encoding, end):
    turns = interview("Interviewer", "Participant")
    if "TextGrid" not in name:  # a tier has one name
        cases = [str.upper, str.upper, str.lower, str.lower, *[str] * 4]
        turns = [(case(who), said) for case, (who, said) in zip(cases, turns, strict=True)]
    file = save(Path(name.upper()), FORMS[name](turns), encoding, end)
    (document,) = read(file, where={"speaker": "participant"}, join=name.endswith("csv"))
    assert document.text == TEXT


@pytest.mark.parametrize(
    ("name", "asker", "speaker", "said"),
    [
        ("otter.txt", "Interviewer", "Participant", "A boy is on a stool.\nHe falls."),
        ("whisperx.txt", "SPEAKER_00", "SPEAKER_01", "A boy is on a stool.\nHe falls."),
        ("zoom-as-text.txt", "Interviewer", "Participant", "A boy is on a stool.\nHe falls."),
        ("zoom.vtt", "Interviewer", "Participant", "A boy is on a stool.\nHe falls."),
        ("teams.docx", "Interviewer", "Participant", "A boy is on a stool."),
        ("table.docx", "INT", "PAR", "A boy on a stool."),
    ],
)
def test_an_export_gives_one_speaker_or_names_them_all(name, asker, speaker, said):
    file = INPUTS / "transcripts" / name
    assert [document.text for document in read(file, where={"speaker": speaker})] == [said]
    with pytest.raises(InputError, match=f"{name} is a .* speakers: {asker}, {speaker}"):
        read(file)


def test_captions_that_name_nobody_lose_their_times_and_offer_no_speaker():
    file = INPUTS / "transcripts/whisper.srt"
    assert read(file)[0].text == "What do you see?\nA boy is on a stool.\nAnd then?\nHe falls."
    source = Source(file, ReadingOptions(where={"speaker": "PAR"}))
    assert [chosen for _, chosen in source] == [False]
    assert source.offered == "no 'speaker' is named there."


@pytest.mark.parametrize(
    "content",
    [
        "[00:00.000 --> 00:02.000]  A boy is\n[00:02.000 --> 00:04.000]  here.\n"
        "[00:04.000 --> 00:05.000]  He falls.",
        "0:00\nA boy is\n0:02\nhere.\n0:04\nHe falls.",
        "Speaker 1  0:00\nA boy is here.\nHe falls.",
        "Zoë Müller   0:03\nA boy is here.\n\nZoë Müller   0:09\nHe falls.",
        "PAR: A boy is here. [00:00:04]\nPAR: He falls.",
    ],
)
def test_one_voice_needs_no_choice_and_loses_its_labels(content):
    assert text_of("a.txt", content) == "A boy is here.\nHe falls."


PARAGRAPH = "The river rose through the night, and by morning the lower field was gone.\n"
PROSE = [
    "She had one rule: never look back.\nHe had another: always do.",
    "Title: The flood\nAuthor: Dana Reyes\nDate: 5 January\n\n" + PARAGRAPH,
    "Participant: P07\nInterviewer: Dana Reyes\n\n" + PARAGRAPH,
    "Background: Rivers flood.\nMethods: We watched one.\nResults: It rose.\nConclusion: Move.",
    f"Note: Keep it dry.\n{PARAGRAPH}Warning: It is heavy.\n{PARAGRAPH}" * 4,
    "Monday: It rained all day.\nTuesday: It rained again.\n" * 2,
    "Monday 10:30\nIt rained all day.\nTuesday 9:00\nIt rained again.\n" * 2,
    'He said: "Come in."\nShe said: "It is late."\n' * 3,
    "Pros: It is cheap and light.\nCons: It breaks too soon.\n" * 3,
    "Ingredients\nFlour, water and salt.\nMethod\nMix them and bake.\n" * 3,
    "Verse\nThe river rose at night.\nChorus\nAnd the field was gone.\n" * 3,
    "The job: Tasting food.\nTypical salary: Very little.\nWorst part: The smell.\n" * 5,
    PARAGRAPH + "Category:Lakes of Alaska\nCategory:Rivers of Alaska",
    "Are they here?\nMm.\nThey left early.\nOh.\nThey were tired.\n" * 4,
    "male\t23\nfemale\t25\n" * 20,
    "9:00 We open the doors.\n10:30 We stop for tea.\n12:00 We go home.\n13:00 We sleep.",
    "https://a.example/one\nhttp://b.example/two\n" * 3,
    PARAGRAPH * 30 + "Q: Why did you stay?\nA: It is my home.",
]


@pytest.mark.parametrize("text", PROSE, ids=lambda text: text[:20])
def test_prose_is_read_as_it_stands(text):
    assert text_of("a.txt", text) == text.strip()
    assert text_of("a.docx", word("".join(map(paragraph, text.split("\n"))))) == text.strip()


def test_plain_text_is_the_cure_for_a_text_that_looks_like_a_transcript():
    play = FORMS["typed.txt"](interview("Anna", "Ben"))
    assert text_of("a.txt", play, plain_text=True) == play.strip()
    everyone = "\n".join(said for _, said in interview("Anna", "Ben"))
    assert text_of("a.vtt", FORMS["zoom.vtt"](interview("A", "B")), plain_text=True) == everyone


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "INT: Go on.\nPAR: One.\nHere is the thing: two.\nWife: No.\nStill no.\nPAR:3."),
        ("a.txt", "INT  0:00\nGo on.\nPAR  0:02\nOne.\nHere is the thing: two.\nPAR\n3."),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE a remark\n\n00:00.000 --> 00:01.000\n<v INT>Go on.</v>\n"
            "<v.loud PAR>One.</v>\n\n00:01.000 --> 00:02.000\nA door slams.\n\n0:0:2.0 --> "
            "0:0:3.0\n<v PAR>Here is the <b>thing</b>: two.\n\n00:03.000 --> 00:04.000\n<v PAR>3.",
        ),
        (
            "a.docx",
            word(
                word_table([("Speaker", "Text"), ("INT:", "Go on."), ("PAR:", "One.")])
                + word_table([("", "Here is the thing: two."), ("PAR", "3.")])
            ),
        ),
    ],
    ids=["colons", "headings", "voices", "tables"],
)
def test_a_turn_lasts_until_someone_else_speaks(name, content):
    assert text_of(name, content, where={"speaker": "PAR"}) == "One.\nHere is the thing: two.\n3."


def test_a_label_is_found_behind_unseen_marks_and_with_its_accents_apart():
    content = "\u200eDana\nAnd then?\n\u200bZoe\u0308\nHe falls.\n" * 2
    assert text_of("a.txt", content, where={"speaker": "Zoë"}) == "He falls.\nHe falls."


def test_a_typist_s_slip_gives_nobody_the_other_s_turn():
    content = "INT: So?\nPAR: One.\nINT; And?\nPAR - Two.\nInt\nGo on.\n[PAR] Three."
    assert text_of("a.txt", content, where={"speaker": "PAR"}) == "One.\nTwo.\nThree."


def test_turns_with_no_capitals_or_full_stops_are_not_a_heading():
    content = "医生：你在这张图里看到了什么\n患者：一个男孩站在凳子上\n" * 2
    assert text_of("a.txt", content, where={"speaker": "患者"}).startswith("一个男孩站在凳子上\n")
    with pytest.raises(InputError, match="several speakers: 医生, 患者"):
        read("a.txt")


@pytest.mark.parametrize(
    "content",
    [
        "Dr. Li: How are you?\nBen: It has been a long week.\nI slept badly.",
        "Dr. Li: Sit down.\nBen: Thanks.\nDr. Li: Good.\nBen: Yes.",
        "Dr. Li   0:03\nTell me.\nBen   0:09\nIt is a long story.",
        "Dr. Li (0:00:01) Tell me.\nBen (0:00:04) It is a long story.",
    ],
)
def test_a_short_talk_between_names_is_a_transcript(content):
    with pytest.raises(InputError, match=r"several speakers: Dr\. Li, Ben\."):
        text_of("a.txt", content)


def test_sentences_above_the_first_label_are_never_dropped_in_silence():
    with pytest.raises(InputError, match="several speakers: unnamed, PAR"):
        text_of("a.txt", PARAGRAPH + "PAR: One.\nPAR: Two.")


def test_words_that_are_aligned_one_by_one_stay_a_sentence():
    grid = textgrid([("words", "the"), ("words", "boy"), ("words", "fell"), ("phones", "DH")])
    grid = grid.replace('text = ""', 'text = "AH"', 3).replace('"AH"', '""', 1)
    assert text_of("a.TextGrid", grid, where={"speaker": "words"}) == "the boy fell"


SHORT = textgrid(interview("I", "P"), short=True)
VTT = FORMS["zoom.vtt"](interview("I", "P"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vtt", VTT.replace("P: Yes", "\nP: Yes"), "line 26: this belongs to no cue"),
        ("a.vtt", VTT.replace("00:00:02.000 -->", "00:00:02 -->"), "the times of 1 cue"),
        (
            "a.srt",
            FORMS["subtitles.srt"](interview("I", "P")).replace("2,000 --", "2,000 -"),
            "1 cue",
        ),
        ("a.vtt", "I: Hello.\nP: Hello.", "neither WebVTT nor SRT"),
        ("a.TextGrid", SHORT[:-9], "not a whole TextGrid"),
        ("a.TextGrid", SHORT.replace("\n7\n8", "\n\n7\n8"), "some of its texts cannot be read"),
        ("a.TextGrid", "Hello.", "not a whole TextGrid"),
        ("a.eaf", FORMS["elan.eaf"](interview("I", "P"))[:-99], "not a whole ELAN file"),
        ("a.txt", textgrid(interview("I", "P")), "suffix is .TextGrid"),
        ("a.txt", FORMS["elan.eaf"](interview("I", "P")), "suffix is .eaf"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_transcript_is_refused(name, content, message):
    with pytest.raises(InputError, match=message):
        text_of(name, content, where={"speaker": "P"})


@pytest.mark.parametrize(
    ("name", "start", "turn"),
    [
        ("a.vtt", "WEBVTT\n\n", "00:00.000 --> 00:01.000\nA\n\n"),
        ("a.cha", "@Begin\n", "*PAR:\ta .\n"),
        ("a.eaf", "", "<ANNOTATION>"),
        ("a.TextGrid", "", '0\n1\n"a"\n'),
        ("a.txt", "", "INT: So?\nPAR: Yes.\n"),
    ],
)
def test_a_transcript_past_the_limit_is_refused(name, start, turn):
    with pytest.raises(InputError, match="over the limit of 200,000 turns"):
        text_of(name, start + turn * (MAX_TURNS + 1))


def test_a_word_file_of_too_many_paragraphs_is_refused():
    with pytest.raises(InputError, match="over the limit of 2,000,000 paragraphs"):
        text_of("a.docx", word("<w:p/>" * MAX_TAGS))


def test_participants_under_their_own_names_meet_their_metadata(caplog):
    Path("t").mkdir()
    for id_, asker, speaker in [("P01", "Dana Reyes", "Zoë"), ("P02", "Sam Li", "Ben Okafor")]:
        save(Path(f"t/{id_}.docx"), FORMS["teams.docx"](interview(asker, speaker)))
    Path("p.csv").write_text("participant,speaker,age\nP01,Z,70\nP02,B,64\n")
    with caplog.at_level(logging.INFO, "grammetry"):
        both = read("t", metadata="p.csv", unless={"speaker": ["dana reyes", "Sam Li"]})
    assert [(d.text, d.metadata["participant"], d.metadata["age"]) for d in both] == [
        (TEXT, "P01", "70"),
        (TEXT, "P02", "64"),
    ]
    assert "Read: Zoë (4), Ben Okafor (4). Left out: Dana Reyes (4), Sam Li (4)." in caplog.text
    with pytest.raises(InputError, match=r"P02\.docx is a .* speakers: Sam Li, Ben Okafor"):
        read("t", metadata="p.csv", unless={"speaker": "Dana Reyes"})
    by_speaker = read("t", id_column=["file", "speaker"])
    assert [document.id for document in by_speaker][:2] == ["P01.docx/Dana Reyes", "P01.docx/Zoë"]


def test_chat_s_stray_marks_make_no_words():
    (document,) = read(INPUTS / "transcripts/marks.cha")
    assert document.text.split("\n") == [
        "the boy ran.",
        "the girl ran.",
        "she took the blɪk away.",
        "he ran!",
        "it cost 3.50 at 3:30.",
        "我 要 吃。",
    ]
    assert document.metadata["age"] == "66"


def test_where_chooses_a_task_of_chat():
    chat = (
        "@Begin\n*INV:\thello .\n@G:\tCookie\n*PAR:\tone .\n*INV:\tso .\n@Bg:\taside\n"
        "*PAR:\ttwo .\n@Eg:\taside\n*PAR:\tthree .\n@G:\tCinderella\n*PAR:\tfour .\n@End\n"
    )
    for task, said in [("cookie", "one.\nthree."), ("aside", "two."), ("Cinderella", "four.")]:
        assert text_of("a.cha", chat, where={"speaker": "PAR", "task": task}) == said
    parts = read("a.cha", where={"speaker": "PAR"}, id_column=["file", "task"])
    assert [part.id for part in parts] == ["a.cha/Cookie", "a.cha/aside", "a.cha/Cinderella"]


def test_where_chooses_a_treebank_s_sentences_by_their_comments():
    def sentence(form, role, above=""):
        return f"{above}# speaker_role = {role}\n1\t{form}\t_\tNOUN\t_\t_\t0\troot\t_\t_\n\n"

    loose = "".join(sentence(form, role) for form, role in zip("abcde", "MCMCC", strict=True))
    child = {"where": {"speaker_role": "C"}}
    (document,) = read(save(Path("a.conllu"), loose), **child)
    assert (document.text, document.metadata) == ("b d e", {"speaker_role": "C"})
    assert document.words[["start", "sentence"]].to_numpy().tolist() == [[0, 0], [2, 1], [4, 2]]
    assert [d.text for d in read("a.conllu", pack_words=2, **child)] == ["b d", "e"]
    assert text_of("a.conllu", loose, unless={"speaker_role": "C"}) == "a c"
    assert text_of("a.conllu", loose) == "a b c d e"

    marked = sentence("x", "M", "# newdoc id = one\n# meta::genre = play\n") + loose
    save(Path("a.conllu"), marked + sentence("y", "M", "# newdoc id = two\n"))
    chosen = Source(Path("a.conllu"), ReadingOptions(**child))
    assert [(d.id, d.text, c) for d, c in chosen] == [("one", "b d e", True), ("two", "", False)]
    assert [d.text for d in read("a.conllu", where={"meta::genre": "play"})] == ["x a b c d e"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hidden", "The boy fell. He cried."),
        ("ruby", "学校へ行く。"),
        ("strict", "The boy fell."),
        ("null_rel", "The boy fell."),
        ("bookmark_rel", "The boy fell."),
    ],
)
def test_a_word_file_reads_as_word_shows_it(name, text):
    assert read(INPUTS / f"word/{name}.docx")[0].text == text


def test_a_word_file_with_an_unconverted_part_is_refused():
    with pytest.raises(InputError, match=r"a part in another format.*Save As"):
        read(INPUTS / "word/altchunk.docx")


def test_a_deleted_paragraph_mark_and_a_hidden_style_are_not_shown():
    def run(text, formatting=""):
        return f"<w:r><w:rPr>{formatting}</w:rPr><w:t>{text}</w:t></w:r>"

    note, shown = '<w:rStyle w:val="Note"/>', '<w:vanish w:val="0"/>'
    body = (
        f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('The boy ')}{run('check ', note)}</w:p>"
        f"<w:sdt><w:sdtContent><w:p>{run('fell.', note + shown)}"
        f"<w:r><w:pict>{paragraph('In a box.')}</w:pict></w:r></w:p></w:sdtContent></w:sdt>"
    )
    style = '<w:style w:styleId="Note"><w:rPr><w:vanish/></w:rPr></w:style>'
    assert (
        text_of("a.docx", word(body + paragraph("He cried."), style)) == "The boy fell.\nHe cried."
    )


JOINED = {"id_column": "participant", "join": True, "where": {"speaker": "PAR"}}


@pytest.mark.parametrize("name", ["error.xlsx", "formula.xlsx"])
def test_an_utterance_that_excel_took_for_a_formula_is_refused(name):
    with pytest.raises(InputError, match=r"row 3: 'text' holds a spreadsheet's error or formula"):
        read(INPUTS / "tables" / name, **JOINED)
    with pytest.raises(InputError, match="line 3: 'text' holds a spreadsheet's error"):
        text_of("a.csv", "text\nOne.\n#NAME?\n")


def test_a_survey_s_further_header_rows_are_no_documents():
    options = {"text_column": "Q1", "id_column": "ResponseId"}
    expected = [("R_1", "I woke up early."), ("R_2", "I slept late.")]
    assert [(d.id, d.text) for d in read(INPUTS / "tables/survey.csv", **options)] == expected
    book = Workbook()
    for row in [("ResponseId", "Q1"), ("Response ID", "Describe your day"), *expected]:
        book.active.append(row)
    book.save("a.xlsx")
    assert [(d.id, d.text) for d in read("a.xlsx", **options)] == expected


def test_r_s_missing_value_is_no_word():
    assert read(INPUTS / "tables/r-na.csv", **JOINED)[0].text == "One.\nTwo."


def test_each_speaker_s_rows_and_hidden_rows_are_listed(caplog):
    assert read(INPUTS / "tables/speaker-typo.csv", **JOINED)[0].text == "One.\nTwo."
    assert "Read: PAR (2). Left out: INT (1), PAT (1), Participant (1)." in caplog.text
    assert len(read(INPUTS / "tables/hidden-row.xlsx", **JOINED)) == 3
    assert "hidden rows, which are read like the others: 3." in caplog.text


def test_a_decimal_comma_in_a_text_cell_and_an_unchosen_row_without_an_id():
    rows = [("participant", "speaker", "score", "text"), ("", "INT", "", "So?")]
    book = Workbook()
    for row in [*rows, ("P1", "PAR", "0,555", "One.")]:
        book.active.append(row)
    book.save("a.xlsx")
    Path("a.csv").write_text("\n".join(map(",".join, rows)) + '\nP1,PAR,"0,555",One.')
    for name in ("a.xlsx", "a.csv"):
        for join in (True, False):
            ((document, _),) = Source(Path(name), ReadingOptions(**JOINED | {"join": join}))
            assert (document.id, document.metadata["score"]) == ("P1", "0.555")
