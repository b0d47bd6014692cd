"""Word vectors against the stock library, over architectures and their quirks."""

import shutil
from functools import cache

import numpy as np
import pandas as pd
import prose
import pytest
import spacy
import tiny
import torch
import transformers
from safetensors.torch import load_file

import grammetry
from grammetry.corpus.document import WORD_COLUMNS
from grammetry.models.extractor import Extractor, windows
from grammetry.models.inspection import inspect_model
from grammetry.models.vectors import Settings

TEXT = prose.text(1)
ENGLISH = spacy.blank("en")
inspected = cache(inspect_model)


def spans(text):
    return pd.DataFrame([(t.idx, t.idx + len(t)) for t in ENGLISH(text)], columns=["start", "end"])


def extract(folder, text=TEXT, **settings):
    return Extractor(folder, Settings(**settings), card=inspected(folder))(text, spans(text))


def stock_vectors(folder, text, reduce=lambda rows: rows.mean(dim=1), **options):
    """The method, word by word, on the model as transformers runs it."""
    model = transformers.AutoModel.from_pretrained(folder, **options)
    model = model.encoder if model.config.is_encoder_decoder else model
    encoding = transformers.AutoTokenizer.from_pretrained(folder)(text, return_offsets_mapping=True)
    with torch.no_grad():
        output = model(torch.tensor([encoding["input_ids"]]), output_hidden_states=True)
    states = torch.cat([state[:, : len(encoding["input_ids"])] for state in output.hidden_states])
    offsets = list(enumerate(encoding["offset_mapping"]))
    return torch.stack(
        [
            reduce(states[:, [i for i, (a, b) in offsets if a < end and b > start]])
            for start, end in spans(text).to_numpy()
        ],
        dim=1,
    )


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_vectors_are_the_stock_models(architecture, tiny_model):
    folder = tiny_model(architecture)
    expected = stock_vectors(folder, TEXT, attn_implementation="eager")
    torch.testing.assert_close(extract(folder).states, expected, rtol=1e-4, atol=1e-4)
    card = inspected(folder)
    assert (card.layers, card.width) == (6, 32)
    assert card.family == ("decoder" if architecture in tiny.DECODERS else "encoder")


@pytest.mark.parametrize(("pooling", "index"), [("first", 0), ("last", -1)])
def test_pooling_takes_one_piece(pooling, index, tiny_model):
    folder = tiny_model("llama")
    vectors = extract(folder, pooling=pooling)
    assert vectors.words.pieces.max() > 1
    torch.testing.assert_close(vectors.states, stock_vectors(folder, TEXT, lambda r: r[:, index]))


def test_gemma_keeps_its_soft_cap(tiny_model):
    capped = extract(tiny_model("gemma2", attn_logit_softcapping=0.05)).states
    uncapped = extract(tiny_model("gemma2", attn_logit_softcapping=None)).states
    assert not torch.allclose(capped[-1], uncapped[-1], atol=1e-2)


def test_bigbird_is_not_changed_by_a_short_document(tiny_model):
    folder, long = tiny_model("big_bird", layers=2), prose.text(2, 130)
    run = Extractor(folder, Settings())
    assert run.split(long).length > 704 and run.split(long).length % 64
    first, short, again = (run(text, spans(text)) for text in (long, TEXT, long))
    modes = [vectors.notes["attention"] for vectors in (first, short, again)]
    assert modes == ["block_sparse", "original_full", "block_sparse"]
    assert torch.equal(first.states, again.states)
    torch.testing.assert_close(first.states, stock_vectors(folder, long))


def test_roberta_takes_two_pieces_fewer_than_it_declares(tiny_model):
    folder = tiny_model("roberta", max_position_embeddings=66, pad_token_id=1)
    assert inspected(folder).context == 64
    assert extract(folder, "the" + " the" * 60).states.shape[1] == 61
    with pytest.raises(grammetry.InputError, match="65 pieces, and the model takes 64"):
        extract(folder, " the" * 63)


@pytest.mark.parametrize("architecture", ["modernbert", "llama"])
def test_a_long_text_is_refused_unless_windows_are_asked_for(architecture, tiny_model):
    folder = tiny_model(architecture, max_position_embeddings=64)
    with pytest.raises(grammetry.InputError, match="Nothing is ever truncated"):
        extract(folder)
    windowed, whole = extract(folder, windows=True), stock_vectors(folder, TEXT)
    assert windowed.notes["windows"] > 3
    # With rotary positions, state 0 does not depend on the window, so every word must match.
    torch.testing.assert_close(windowed.states[0], whole[0])
    assert not torch.allclose(windowed.states[-1], whole[-1], atol=1e-3)


@pytest.mark.parametrize("causal", [False, True])
def test_windows_keep_each_piece_once_and_with_context(causal):
    for n_pieces in range(1, 120):
        kept = []
        for read, keep in windows(n_pieces, 16, causal=causal):
            seen = range(n_pieces)[read]
            assert len(seen) <= 16
            for piece in seen[keep]:
                assert piece - seen[0] >= min(piece, 8 if causal else 4)
                assert causal or seen[-1] - piece >= min(n_pieces - 1 - piece, 4)
            kept += seen[keep]
        assert kept == list(range(n_pieces))


def test_shuffling_keeps_each_words_pieces_and_changes_its_context(tiny_model):
    plain = extract(tiny_model()).states
    shuffled, again = (extract(tiny_model(), control="shuffled_words").states for _ in range(2))
    assert torch.equal(shuffled[0], plain[0]) and torch.equal(shuffled, again)
    assert not torch.allclose(shuffled[-1], plain[-1], atol=1e-3)


def test_untrained_weights_follow_the_seed(tiny_model):
    one, again, two = (extract(tiny_model(), control="untrained", seed=s).states for s in (1, 1, 2))
    assert torch.equal(one, again)
    assert not torch.allclose(one, two) and not torch.allclose(one, extract(tiny_model()).states)


def test_bfloat16_gives_float32_states(tiny_model):
    states = extract(tiny_model("llama"), dtype="bfloat16").states
    assert states.dtype == torch.float32
    assert 0 < (states - extract(tiny_model("llama")).states).abs().mean() < 0.05


def test_embed_gives_words_beside_their_states(tiny_model):
    doc = grammetry.embed(TEXT, model=tiny_model())
    assert list(doc.words.columns) == [*WORD_COLUMNS, "word", "pieces", "shared"]
    assert doc.states.dtype == np.float32 and doc.states.shape == (7, len(doc.words), 32)
    np.testing.assert_array_equal(doc.states, extract(tiny_model()).states)
    determiners = doc.words[doc.words.form == "the"]
    assert (doc.words.upos[determiners["head"]] == "NOUN").mean() > 0.8


def test_embed_reads_pickled_weights_only_if_asked(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model(), tmp_path / "pickled")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(grammetry.InputError, match=r"allow_pickle.*embed"):
        grammetry.embed(TEXT, folder)
    doc = grammetry.embed(TEXT, folder, allow_pickle=True)
    np.testing.assert_array_equal(doc.states, extract(tiny_model()).states)


def test_a_relative_folder_is_not_remembered_across_working_directories(tmp_path, monkeypatch):
    for layers in (2, 3):
        monkeypatch.chdir(tiny.save_model(tmp_path / f"{layers}/model", layers=layers).parent)
        assert len(grammetry.embed(TEXT, "model").states) == layers + 1


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" \n", {}, "empty"),
        (["a list"], {}, "one string"),
        ("half \ud83d pair", {}, "character 5"),
        ("a dog", {"pooling": "maen"}, "'mean', 'first' or 'last', not 'maen'"),
        ("a dog", {"device": "tpu"}, "no device 'tpu'"),
    ],
)
def test_embed_refuses_what_it_cannot_use(text, options, message, tiny_model):
    with pytest.raises(grammetry.InputError, match=message):
        grammetry.embed(text, tiny_model(), **options)
