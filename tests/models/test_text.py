"""Hard text, with the real tokenizers of the default study and of other kinds."""

import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tiny
import transformers
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

import grammetry
from grammetry.analyses.curves.tally import Tally, count_notes, count_values
from grammetry.analyses.values import document_values
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.tagger import Tagger
from grammetry.geometry.result import Measured
from grammetry.models.extractor import Extractor
from grammetry.models.pieces import Splitter
from grammetry.models.points import align
from grammetry.models.vectors import Settings

WORDPIECE = "sentence-transformers/all-MiniLM-L6-v2"
T5 = "google-t5/t5-small"
TOKENIZERS = [
    "answerdotai/ModernBERT-base",
    "HuggingFaceTB/SmolLM2-135M",
    "FacebookAI/xlm-roberta-base",
    WORDPIECE,
]


@cache
def splitter(model):
    return Splitter(Path(snapshot_download(model, allow_patterns=["*.json", "*.txt"])))


@pytest.fixture(scope="module")
def tag():
    return Tagger(fetch_tagger("en_core_web_sm")).tag


def covered(text, words, split):
    """The characters that each word's pieces cover, by word."""
    pieces = split(text)
    alignment = align(pieces, words.start, words.end)
    spans = pd.DataFrame({"word": alignment.point, "piece": alignment.piece}).groupby("word").piece
    return {
        word: text[pieces.start[rows.min()] : pieces.end[rows.max()]].strip()
        for word, rows in spans
    }


@pytest.mark.parametrize("model", TOKENIZERS)
def test_every_word_of_a_contraction_has_a_piece(model, tag):
    text = 'We don\'t know, and cannot say ("why").'
    words = tag(text)
    found = covered(text, words, splitter(model))
    assert list(found) == list(range(len(words)))
    assert all(form in found[i] for i, form in enumerate(words.form))


def test_words_in_one_piece_are_flagged(tag):
    text = 'We cannot say ("why").'
    words = tag(text)
    alignment = align(splitter(TOKENIZERS[0])(text), words.start, words.end)
    assert words.form[alignment.shared].tolist() == ["can", "not", "(", '"', '"', ")", "."]


@pytest.mark.parametrize("model", TOKENIZERS)
def test_offsets_stay_true_to_the_text(model, tag):
    text = "Karadžić met 司马 😀 at the cafe\u0301 today\r\n\r\nthen\tleft \x07 for good"
    words = tag(text)
    assert [text[a:b] for a, b in zip(words.start, words.end, strict=True)] == words.form.tolist()
    assert not words.form.str.isspace().any()
    found = covered(text, words, splitter(model))
    for i, form in enumerate(words.form):
        if form != "\x07":  # normalisers drop the bell, and may drop an accent
            assert found[i].rstrip("\u0301") == form.rstrip("\u0301")


def test_a_word_that_the_normaliser_drops_shifts_no_other():
    text = "the old \u200b dog sleeps here"
    doc = grammetry.embed(text, WORDPIECE)
    clean = grammetry.embed(text.replace("\u200b ", ""), WORDPIECE)
    assert doc.dropped.form.tolist() == ["\u200b"]
    assert doc.words.form.tolist() == clean.words.form.tolist()
    assert doc.words.word.tolist() == [0, 1, 3, 4, 5]
    np.testing.assert_array_equal(doc.states, clean.states)


@pytest.mark.parametrize("model", TOKENIZERS)
def test_special_tokens_in_the_text_are_ordinary_text(model, tag):
    text = "Type [SEP] or <s> and </s> or <|endoftext|> to end"
    split, words = splitter(model), tag(text)
    assert not set(split(text).ids) & set(split._tokenizer.all_special_ids)
    assert len(covered(text, words, split)) == len(words)


def reporting(tiny_model, change):
    """A splitter whose tokenizer reports other offsets."""
    split = Splitter(tiny_model())
    tokenizer = split._tokenizer

    class Faulty(type(tokenizer)):
        def __call__(self, *arguments, **options):
            encoding = super().__call__(*arguments, **options)
            encoding["offset_mapping"] = [change(*pair) for pair in encoding["offset_mapping"]]
            return encoding

    tokenizer.__class__ = Faulty
    return split


def test_zero_width_offsets_are_mended(tiny_model, tag):
    text = "the old dog  met Karadžić 😀 near the river."
    words = tag(text)
    true, mended = (
        align(split(text), words.start, words.end)
        for split in (
            Splitter(tiny_model()),
            reporting(tiny_model, lambda start, _: (start, start)),
        )
    )
    np.testing.assert_array_equal(mended.point, true.point)
    np.testing.assert_array_equal(mended.piece, true.piece)


def test_offsets_that_say_nothing_are_refused(tiny_model):
    with pytest.raises(grammetry.InputError, match=r"tokenizer in .*modernbert.* no true offsets"):
        reporting(tiny_model, lambda *_: (0, 0))("the old dog")


@pytest.mark.parametrize(
    "change",
    [lambda start, end: (start + 3, end + 3), lambda _, end: (0, end)],
    ids=["shifted", "too wide"],
)
def test_offsets_are_checked_against_the_text(change, tiny_model):
    with pytest.raises(grammetry.InputError, match="no true offsets: it puts the piece"):
        reporting(tiny_model, change)("the old dog sleeps")


def test_characters_dropped_at_the_start_shift_no_word(tag):
    clean = "The old dog sleeps near the river, and a child reads books."
    text, split = "\x02\x02\x02" + clean, splitter(T5)
    words = tag(clean)
    moved = words.assign(start=words.start + 3, end=words.end + 3)
    np.testing.assert_array_equal(split(text).ids, split(clean).ids)
    assert list(covered(text, moved, split).values()) == words.form.tolist()


@pytest.mark.parametrize("model", [*TOKENIZERS, T5])
def test_text_that_a_tokenizer_rewrites_is_not_refused(model):
    text = "İYİ ΟΔΟΣ ﬁne ½\x02 ｆｕｌｌ… 한국어 हिन्दी ™\u0301 👨\u200d👩 ##x ▁Ġ <unk> \ufffd end"
    for form in ("NFC", "NFD"):
        written = unicodedata.normalize(form, text)
        last = pd.DataFrame({"start": [len(written) - 3], "end": [len(written)]})
        assert covered(written, last, splitter(model)) == {0: "end"}


def test_pieces_that_are_single_bytes_cover_their_character(tmp_path):
    names = ["<unk>", "<s>", "</s>", "▁", "a", "▁a", *(f"<0x{byte:02X}>" for byte in range(256))]
    vocabulary = {name: number for number, name in enumerate(names)}
    transformers.LlamaTokenizer(vocabulary, merges=[("▁", "a")]).save_pretrained(tmp_path)
    pieces = Splitter(tmp_path)("a 司\na")
    alignment = align(pieces, [0, 2, 4], [1, 3, 5])
    assert alignment.counts.tolist() == [1, 3, 1] and pieces.unknown == 0


def test_unknown_pieces_are_counted(tiny_model, tmp_path):
    text = "The old dog sleeps by a river,\nwhile two children\nread their books at home."
    names = ["<unk>", *sorted({f"▁{word}" for word in text.split()})]
    backend = Tokenizer(models.Unigram([(name, -1.0) for name in ["▁", *names]], unk_id=1))
    backend.normalizer = normalizers.Replace("\n", " \n ")
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="<unk>")
    tokenizer.save_pretrained(tmp_path)
    extract = Extractor(tiny_model(), Settings(), tokenizer=tmp_path)
    notes, tally = extract(text, pd.DataFrame({"start": [0], "end": [3]})).notes, Tally()
    count_notes({0: notes, 1: notes}, tally)
    assert tally["piece", "unknown"] == 4
    assert tally["piece", "known"] == 2 * (len(tokenizer(text)["input_ids"]) - 2)


def test_a_tokenizer_without_offsets_is_refused(tmp_path):
    transformers.ByT5Tokenizer().save_pretrained(tmp_path)
    with pytest.raises(grammetry.InputError, match=r"ByT5Tokenizer.*no character offsets"):
        Splitter(tmp_path)


def test_a_saved_truncation_does_not_truncate(tmp_path):
    tokenizer = tiny.tokenizer()
    tokenizer.backend_tokenizer.enable_truncation(8)
    tokenizer.backend_tokenizer.post_processor = processors.ByteLevel()
    tokenizer.save_pretrained(tmp_path)
    assert len(Splitter(tmp_path)("the dog " * 50).ids) >= 100


ODD_DOCUMENTS = {
    "code": "".join(f"int f{i}(int x) {{\n\treturn x->y[{i}] << 2; }}\n" for i in range(20)),
    "latex": r"Let $\sum_{i=1}^{n} \frac{a_i}{b_i} \le 1$ hold for the \emph{set}. " * 12,
    "numbers": "\n".join(f"{i}\t{i * 0.37:.2f}\t{i**2}" for i in range(60)),
    "repeated": "The dog sleeps in the sun.\n" * 200,
}


@pytest.mark.parametrize("kind", ODD_DOCUMENTS)
def test_odd_documents_finish_with_every_gap_explained(kind, tiny_model):
    doc = grammetry.embed(ODD_DOCUMENTS[kind], tiny_model("llama", layers=2))
    geometry = grammetry.measure(doc.states, forms=doc.words.form)
    values = document_values(Measured(0, doc.words, geometry), {"upos": lambda words: words.upos})
    cid, cii = (values.value[values.measure == name] for name in ("cid", "to_first"))
    tally = Tally()
    count_values(values, tally)
    count_notes({0: {"no_piece": len(doc.dropped)}}, tally)
    assert tally["cid", "kept"] == np.isfinite(cid).sum()
    assert sum(n for (unit, _), n in tally.items() if unit == "cid") == len(cid)
    assert tally["cii", "kept"] == np.isfinite(cii).sum() > 0
    assert (cid.dropna() > 0).all()
