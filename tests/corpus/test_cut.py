import re

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from grammetry.corpus.document import Document, cut


def cut_at_stops(document, max_words, word=r"\S+"):
    ends = [match.end() for match in re.finditer(r'[.。"]', document.text)]
    starts = [match.start() for match in re.finditer(word, document.text)]
    return list(cut(document, max_words, sentence_ends=ends, word_starts=starts))


def test_parts_are_whole_sentences_and_an_overlong_one_stays_whole():
    document = Document("d", 'a b. c."\n\nd e f g h. i j', "topic", packed=True)
    assert cut_at_stops(document, 3) == [
        Document(f"d#{number}", text, "topic", packed=True)
        for number, text in enumerate(['a b. c."', "d e f g h.", "i j"], 1)
    ]


def test_what_needs_or_allows_no_cut_is_unchanged():
    for text in ["", " a. b. c. ", "a b c d e.\n"]:
        assert cut_at_stops(Document("d", text), 3) == [Document("d", text)]


def test_words_need_no_spaces_between_them():
    parts = cut_at_stops(Document("d", "司马。光。来了。"), 5, word=".")
    assert [part.text for part in parts] == ["司马。光。", "来了。"]


def test_gold_words_are_rebased():
    def words(starts, sentence, head):
        columns = {"start": starts, "end": [start + 2 for start in starts]}
        return pd.DataFrame({"form": "w", **columns, "sentence": sentence, "head": head})

    gold = words([0, 3, 7, 10, 13], [0, 0, 1, 1, 2], [1, -1, -1, 2, 0])
    first, second = cut_at_stops(Document("d", "aa b.\n\ncc d. e.", words=gold), 3)
    assert (first.text, second.text) == ("aa b.", "cc d. e.")
    pd.testing.assert_frame_equal(first.words, words([0, 3], [0, 0], [1, -1]))
    pd.testing.assert_frame_equal(second.words, words([0, 3, 6], [0, 0, 1], [-1, 0, -1]))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(1, 8), min_size=1, max_size=12), st.integers(1, 15))
def test_parts_are_those_of_a_plain_greedy_fill(sizes, max_words):
    sentences = [" ".join([f"w{number}"] * size) + "." for number, size in enumerate(sizes)]
    expected = sentences[:1]
    for sentence in sentences[1:]:
        if len(f"{expected[-1]} {sentence}".split()) <= max_words:
            expected[-1] += f" {sentence}"
        else:
            expected.append(sentence)
    parts = cut_at_stops(Document("d", " ".join(sentences)), max_words)
    assert [part.text for part in parts] == expected
