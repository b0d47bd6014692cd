import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grammetry.config.entries import ReadingOptions
from grammetry.corpus.document import WORD_COLUMNS
from grammetry.corpus.read import read_documents
from grammetry.errors import InputError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def line(index, form, upos="_", head="_", deprel="_", feats="_", misc="_"):
    return f"{index}\t{form}\t_\t{upos}\t_\t{feats}\t{head}\t{deprel}\t_\t{misc}\n"


SAMPLE = "".join(
    [
        "# newdoc id = 007\n# text = Salió  del café.\n# text_en = Left the café.\n",
        line(1, "Salió", "VERB", 0, "root", "Tense=Past"),
        line("2-3", "del"),
        line(2, "de", "ADP", 4, "case"),
        line(3, "el", "DET", 4, "det"),
        line(4, "café", "NOUN", 1, "obl", misc="SpaceAfter=No"),
        line("4.1", "salió", "VERB"),
        line(5, ".", "PUNCT", 1, "punct"),
        "\n# newpar\n",
        line("1-2", "Dilo", misc=r"SpacesAfter=\s\r\n"),
        line(1, "Di", "VERB", 0, "root"),
        line(2, "lo", "PRON", 1, "obj"),
        line(3, "_", "SYM", 1, "dep"),
        "\n# newpar_block = p\n",
        line(1, "10 000", "NUM"),
        "\n",
    ]
)
TEXT = "Salió  del café.\n\nDilo \n_ 10 000"
WORDS = [
    ("Salió", "VERB", 0, 5, 0, -1, "root", "Tense=Past", ""),
    ("de", "ADP", 7, 10, 0, 3, "case", "", ""),
    ("el", "DET", 7, 10, 0, 3, "det", "", ""),
    ("café", "NOUN", 11, 15, 0, 0, "obl", "", "SpaceAfter=No"),
    (".", "PUNCT", 15, 16, 0, 0, "punct", "", ""),
    ("Di", "VERB", 18, 20, 1, -1, "root", "", ""),
    ("lo", "PRON", 20, 22, 1, 5, "obj", "", ""),
    ("_", "SYM", 24, 25, 1, 5, "dep", "", ""),
    ("10 000", "NUM", 26, 32, 2, -1, "", "", ""),
]


def read(folder, content, **options):
    file = folder / "a.conllu"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_documents(file, ReadingOptions(**options)))


def loose(*sizes):
    return "".join("".join(line(n + 1, "w") for n in range(size)) + "\n" for size in sizes)


SAVED = {
    "clean": SAMPLE,
    "windows": SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": SAMPLE.encode("utf-16"),
    "no last line end": SAMPLE.rstrip(),
    "trailing spaces": SAMPLE.replace("\n", " \n"),
    "more blank lines": "\n" + SAMPLE.replace("\n\n", "\n\n\t\n").replace("007\n", "007\n\n"),
    "accents decomposed in the comment": SAMPLE.replace("del café", "del cafe\u0301"),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_written_text_and_gold_words(tmp_path, form):
    (document,) = read(tmp_path, SAVED[form])
    assert (document.id, document.text, document.packed) == ("007", TEXT, False)
    pd.testing.assert_frame_equal(document.words, pd.DataFrame(WORDS, columns=list(WORD_COLUMNS)))


def outline(documents):
    return [(document.id, len(document.words), document.packed) for document in documents]


def test_only_unmarked_sentences_are_packed(tmp_path):
    assert outline(read(tmp_path, loose(2, 2, 3, 1))) == [("a.conllu", 8, False)]
    content = f"{loose(2, 2, 3, 1)}# newdoc id = x\n{loose(3, 3)}# newdoc\n{loose(1)}"
    assert outline(read(tmp_path, content, pack_words=3)) == [
        ("a.conllu:1", 4, True),
        ("a.conllu:2", 3, True),
        ("a.conllu:3", 1, True),
        ("x", 6, False),
        ("a.conllu:5", 1, False),
    ]


def test_splits_that_share_a_document_get_distinct_ids(tmp_path):
    for split in ("dev", "test"):
        (tmp_path / f"{split}.conllu").write_text(f"# newdoc id = x\n{loose(1)}")
    assert [document.id for document in read_documents(tmp_path)] == ["x", "test.conllu:1"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Salió\t_\t", "Salió _ ", "line 4: there are 8 field"),
        ("2\tde\t", "2\t\t", "line 6: the form is empty"),
        ("3\tel", "4\tel", "line 7: the ID is '4' where word 3 is due"),
        ("2-3", "3-4", "line 5: the ID is '3-4'"),
        ("\n\n# newpar\n", "\n", "line 11: the ID is '1-2' where word 6"),
        ("1-2\t", "1-9\t", "line 13: words are missing"),
        ("1\tobl", "9\tobl", "line 8: the head 9"),
        ("1\tobl", "4\tobl", "line 8: the head 4"),
        ("1\tobl", "-1\tobl", "line 8: the head -1"),
        ("del café", "del té", "line 8: the token is 'café'"),
        ("del café.", "del café. Y", "line 10: the token is '.'"),
    ],
)
def test_errors_give_file_and_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"a.conllu, {message}"):
        read(tmp_path, SAMPLE.replace(old, new))


forms = st.text("aé司#_=|\\-1👩", min_size=1, max_size=3)
tokens = st.tuples(
    st.lists(forms, min_size=1, max_size=3), st.booleans(), st.sampled_from(["", " "])
)
sentences = st.lists(
    st.tuples(st.lists(tokens, min_size=1, max_size=4), st.booleans()), min_size=1, max_size=5
)


def write(planted):
    """A treebank, its text, and each word's form, surface, sentence and head (the word before)."""
    content, text, words = "", "", []
    for number, (sentence, has_comment) in enumerate(planted):
        body, written, index = "", "", 0
        for parts, fused, gap in sentence:
            misc = "_" if gap else "SpaceAfter=No"
            fused = fused and len(parts) > 1
            token = "Z" if fused else "".join(parts)
            if len(parts) > 1:
                body += line(f"{index + 1}-{index + len(parts)}", token, misc=misc)
            for part in parts:
                body += line(index + 1, part, "X", index, misc="_" if len(parts) > 1 else misc)
                words.append(
                    (part, token if fused else part, number, len(words) - 1 if index else -1)
                )
                index += 1
            written += token + gap
        content += f"# text = {written.strip()}\n" * has_comment + body + "\n"
        text += written
    return content, text.strip(), words


@seeded
@given(sentences)
def test_a_planted_treebank_is_recovered(tmp_path_factory, planted):
    content, text, words = write(planted)
    (document,) = read(tmp_path_factory.getbasetemp(), content)
    assert document.text == text
    found = document.words.itertuples()
    assert [(w.form, text[w.start : w.end], w.sentence, w.head) for w in found] == words


@seeded
@given(sentences, st.integers(1, 12))
def test_packing_keeps_every_word_and_stops_as_soon_as_it_may(tmp_path_factory, planted, size):
    content, _, words = write(planted)
    documents = read(tmp_path_factory.getbasetemp(), content, pack_words=size)
    found = [(w.form, d.text[w.start : w.end]) for d in documents for w in d.words.itertuples()]
    assert found == [word[:2] for word in words]
    assert all(len(document.words) >= size for document in documents[:-1])
    for numbers in (document.words["sentence"] for document in documents):
        assert (numbers < numbers.max()).sum() < size


@settings(seeded, max_examples=200)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 30), st.text("\t\n#-.019²_ a", max_size=3))
def test_damage_gives_sound_words_or_an_error_with_its_line(tmp_path_factory, at, lost, added):
    try:
        documents = read(tmp_path_factory.getbasetemp(), SAMPLE[:at] + added + SAMPLE[at + lost :])
    except InputError as error:
        assert "a.conllu, line " in str(error)
        return
    for document in documents:
        for word in document.words.itertuples():
            assert 0 <= word.start < word.end <= len(document.text)
            assert word.head == -1 or document.words["sentence"][word.head] == word.sentence
