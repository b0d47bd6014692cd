"""The points, the states and surprisal that `embed` gives, beside plain transformers."""

from functools import cache

import numpy as np
import pandas as pd
import prose
import pytest
import spacy
import tiny
import torch
import transformers
from prose_tagger import save_tagger
from spacy.tokens import Doc

from grammetry import InputError, embed, measure, measure_texts
from grammetry.models import surprisal
from grammetry.models.extractor import Extractor
from grammetry.models.vectors import Settings

TEXT = f"{prose.text(0, 12)}\n\nKaradžić cannot (really) say. The dog found THE river."
SCALED = {
    "gpt2": {},
    "gemma2": {"final_logit_softcapping": 0.5, "head_dim": 16, "num_key_value_heads": 1},
    "cohere": {"logit_scale": 4.0},
    "granite": {"logits_scaling": 0.2},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 32},
}


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    return save_tagger(tmp_path_factory.mktemp("tagger"))


@cache
def language_model(architecture="gpt2", template="<s> $A", context=512):
    tokenizer = tiny.tokenizer(template)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 48}
    sizes |= {"num_hidden_layers": 3, "max_position_embeddings": context, "initializer_range": 0.2}
    sizes |= {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 3, "eos_token_id": 4}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **sizes | SCALED.get(architecture, {}))
    model = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
    return {"model": model, "tokenizer": tokenizer}


def plain_pass(model, tokenizer, text=TEXT):
    ids = tokenizer(text, return_tensors="pt").input_ids
    return ids[0], model(ids, labels=ids, output_hidden_states=True)


def plain_states():
    """Without the special token at the start."""
    return torch.cat(plain_pass(**language_model())[1].hidden_states)[:, 1:].numpy()


def test_every_piece_is_a_point_with_its_word_and_tag(tagger):
    words = embed(TEXT, **language_model(), tagger=tagger).words
    doc = embed(TEXT, **language_model(), tagger=tagger, points="pieces")
    np.testing.assert_array_equal(doc.states, plain_states())
    pieces = doc.words
    assert [TEXT[a:b] for a, b in zip(pieces.start, pieces.end, strict=True)] == list(pieces.form)
    breaks = pieces.form.str.isspace()
    assert breaks.sum() >= 2 and set(pieces.upos[breaks]) == {""}
    own, of = pieces[~breaks].reset_index(), words.iloc[pieces.word[~breaks]].reset_index()
    assert ((own.start < of.end) & (own.end > of.start)).all()
    assert list(own.upos) == list(of.upos) and list(own.word_form) == list(of.form)
    assert (own.word_form == "Karadžić").sum() > 4 and doc.dropped.empty


@pytest.mark.parametrize("pooling", ["mean", "last"])
def test_a_sentence_pools_its_pieces(tagger, pooling):
    given = language_model() | {"tagger": tagger}
    pieces = embed(TEXT, **given, points="pieces").words
    doc = embed(TEXT, **given, points="sentences", pooling=pooling)
    assert len(doc.words) == 14 and doc.words.form.iloc[-1] == "The dog found THE river."
    assert set(doc.words.upos) == {""} and set(measure(doc).cid()["group"]) == {"all"}
    for row, (_, own) in enumerate(pieces[~pieces.form.str.isspace()].groupby("sentence")):
        states = plain_states()[:, own.index]
        expected = states.mean(axis=1) if pooling == "mean" else states[:, -1]
        np.testing.assert_allclose(doc.states[:, row], expected, atol=1e-5)


def test_tags_and_repeats_choose_among_the_vectors_of_the_whole_text(tagger):
    given = language_model() | {"tagger": tagger}
    whole = embed(TEXT, **given)
    some = embed(TEXT, **given, tags=["content", "DET"])
    wanted = whole.words.upos.isin(["NOUN", "VERB", "ADJ", "ADV", "DET"])
    np.testing.assert_array_equal(some.states, whole.states[:, wanted])
    draws = [embed(TEXT, **given, repeats="once", seed=seed) for seed in [0, *range(12)]]
    for once in draws:
        assert sorted(once.words.form.str.lower()) == sorted(set(whole.words.form.str.lower()))
        np.testing.assert_array_equal(once.states, whole.states[:, once.words.word])
    assert draws[0].words.equals(draws[1].words)
    drawn = {word for once in draws for word in once.words.query("upos == 'NOUN'").word}
    assert drawn == set(whole.words.query("upos == 'NOUN'").word)
    assert not draws[1].words.equals(draws[2].words)


def test_a_spacy_doc_keeps_its_own_words_and_no_tagger_gives_no_tags(tagger):
    words, tags = ["New York", "sleeps", ".", "Dogs", "run"], ["PROPN", "VERB", "PUNCT", "X", "X"]
    doc = Doc(spacy.blank("en").vocab, words, pos=tags)
    found = embed(doc, **language_model()).words
    assert (list(found.form), list(found.upos)) == (words, tags)
    assert list(found.sentence) == [0, 0, 0, 1, 1]
    untagged = embed("El perro duerme. Los vecinos llegan.", **language_model(), tagger=None).words
    assert set(untagged.upos) == {""} and list(untagged.sentence) == [0] * 4 + [1] * 4

    texts = {"a": prose.text(1), "b": prose.text(2)}
    values = measure_texts(texts, **language_model(), tagger=tagger)
    docs = {name: spacy.load(tagger)(text) for name, text in texts.items()}
    pd.testing.assert_frame_equal(measure_texts(docs, **language_model()), values)
    of_all = measure_texts(texts, **language_model(), tagger=None)
    np.testing.assert_array_equal(of_all["value"], values.query("group == 'all'")["value"])


@pytest.mark.parametrize(("architecture", "norm"), [("gpt2", "ln_f"), ("gemma2", "norm")])
def test_the_last_state_before_the_final_norm(architecture, norm):
    given = language_model(architecture) | {"tagger": None, "points": "pieces"}
    after, before = (embed(TEXT, **given, final_norm=choice).states for choice in (True, False))
    np.testing.assert_array_equal(before[:-1], after[:-1])
    assert not np.allclose(before[-1], after[-1], atol=0.1)
    normed = given["model"].base_model.get_submodule(norm)(torch.tensor(before[-1]))
    np.testing.assert_allclose(normed, after[-1], atol=1e-5)


def test_the_outputs_of_modules_add_up_to_each_layer_s_change():
    given = language_model() | {"tagger": None}
    mlp = embed(TEXT, **given, modules="h.*.mlp")
    attention = embed(TEXT, **given, modules=["transformer.h.*.attn"])
    stream = embed(TEXT, **given, final_norm=False).states
    np.testing.assert_allclose(mlp.states + attention.states, np.diff(stream, axis=0), atol=1e-4)
    assert mlp.modules == ("h.0.mlp", "h.1.mlp", "h.2.mlp")
    assert not any(module._forward_hooks for module in given["model"].base_model.h[0].mlp.modules())


@pytest.mark.parametrize("architecture", SCALED)
def test_surprisal_adds_up_to_the_loss_of_transformers(architecture, monkeypatch):
    monkeypatch.setattr(surprisal, "ROWS", 50)
    loaded = language_model(architecture)
    ids, output = plain_pass(**loaded)
    given = loaded | {"tagger": None, "surprisal": True}
    expected = -output.logits[0, :-1].double().log_softmax(1)[range(len(ids) - 1), ids[1:]]
    heights = []
    with loaded["model"].lm_head.register_forward_hook(lambda *a: heights.append(a[2].shape[1])):
        found = embed(TEXT, **given, points="pieces").words.surprisal
    assert max(heights) == 50 < len(ids) / 2
    np.testing.assert_allclose(found, expected, atol=2e-3)
    for points in ("words", "sentences"):
        total = embed(TEXT, **given, points=points).words.surprisal.sum(skipna=False)
        assert total == pytest.approx(output.loss.item() * (len(ids) - 1), rel=1e-4)


def test_a_word_has_its_pieces_surprisal_and_the_first_may_have_none():
    given = language_model(template="$A") | {"tagger": None, "surprisal": True}
    words, pieces = (embed(prose.text(3), **given, points=p).words for p in ("words", "pieces"))
    assert words.surprisal.isna().tolist() == [True] + [False] * (len(words) - 1)
    np.testing.assert_allclose(words.surprisal[1:], pieces.groupby("word").surprisal.sum()[1:])


def test_in_windows_each_piece_is_predicted_from_the_window_that_keeps_it():
    loaded, room = language_model(context=41), 40
    ids = loaded["tokenizer"](TEXT, add_special_tokens=False).input_ids
    expected = []
    for start in [*range(0, len(ids) - room, room // 2), len(ids) - room]:
        read = torch.tensor([3, *ids[start : start + room]])
        scores = loaded["model"](read[None]).logits[0, :-1].log_softmax(1)
        expected += (-scores[range(room), read[1:]]).tolist()[len(expected) - start :]
    doc = embed(TEXT, **loaded, tagger=None, points="pieces", surprisal=True, windows=True)
    assert len(ids) > 3 * room
    np.testing.assert_allclose(doc.words.surprisal, expected, atol=1e-4)


def test_a_caller_s_hook_changes_surprisal_and_sees_only_the_text():
    loaded, seen = language_model(), []

    def silence(module, given, output):
        seen.append(output.shape[1])
        return 0 * output

    with loaded["model"].transformer.h[1].mlp.register_forward_hook(silence):
        ids, output = plain_pass(**loaded)
        total = embed(TEXT, **loaded, tagger=None, surprisal=True).words.surprisal.sum()
    assert seen == [len(ids)] * 2
    assert total == pytest.approx(output.loss.item() * (len(ids) - 1), rel=1e-5)


@pytest.mark.parametrize("control", [None, "untrained", "shuffled_words"])
def test_asking_for_surprisal_changes_no_state(control, tmp_path):
    for part in language_model("granite").values():
        part.save_pretrained(tmp_path)
    words = pd.DataFrame({"start": [0, 9, 20], "end": [8, 19, len(TEXT)]})
    without, with_it = (
        Extractor(tmp_path, Settings(control=control, surprisal=asked))(TEXT, words)
        for asked in (False, True)
    )
    np.testing.assert_array_equal(with_it.array, without.array)
    assert (with_it.words.surprisal > 0).all()


def test_surprisal_needs_a_decoder_with_its_head(tiny_model):
    with pytest.raises(InputError, match="is an encoder"):
        embed(TEXT, tiny_model(), tagger=None, surprisal=True)
    with pytest.raises(InputError, match=r"lack lm_head\.weight"):
        embed(TEXT, tiny_model("llama"), tagger=None, surprisal=True)
    loaded = language_model() | {"model": language_model()["model"].base_model}
    with pytest.raises(InputError, match="AutoModelForCausalLM"):
        embed(TEXT, **loaded, tagger=None, surprisal=True)


def test_surprisal_stands_at_the_last_layer_of_the_table(tagger):
    given = language_model() | {"tagger": tagger}
    values = measure_texts([TEXT], **given, measures=["surprisal", "two_nn"], tags="content")
    rows = values.query("measure == 'surprisal'").set_index("group")
    doc = embed(TEXT, **given, surprisal=True, tags="content")
    assert set(rows["layer"]) == {3} and rows.index.is_unique
    nouns = doc.words.query("upos == 'NOUN'").surprisal
    assert rows.loc["NOUN", ["value", "n"]].tolist() == pytest.approx([nouns.mean(), len(nouns)])
    cid = values.query("measure == 'cid' and group == 'all'")["value"]
    np.testing.assert_allclose(cid, measure(doc).cid("all")["cid"][1:])


def test_it_shows_itself_with_the_text_escaped_and_becomes_a_table():
    doc = embed("<script>alert(1)</script> & so on.", **language_model(), tagger=None)
    assert "<script" not in doc._repr_html_() and "&amp;" in doc._repr_html_()
    assert doc.to_frame().equals(doc.words)
    np.testing.assert_array_equal(doc.to_frame(-1)[list(range(32))], doc.states[-1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"points": "tokens"}, "'words', 'pieces' or 'sentences'"),
        ({"tags": ["noun"]}, r"Did you mean 'NOUN'\?$"),
        ({"tags": ["NOUN"]}, "no part-of-speech tags"),
        ({"tags": ["NOUN"], "points": "sentences"}, "a sentence has no tag"),
        ({"repeats": "never"}, "'all' or 'once'"),
        ({"seed": -1}, "whole number"),
        ({"modules": "layers.*.mlp"}, r"Choose from: wte, wpe, h\.\*, .*h\.\*\.mlp,"),
        ({"modules": "h.*.mlp.c_*"}, "width 128.*width 32"),
        ({"modules": "h"}, "never runs"),
        ({"modules": [torch.nn.ReLU()]}, "by name"),
        ({"modules": "h.*", "final_norm": False}, "Leave out final_norm"),
    ],
)
def test_a_wrong_choice_says_what_to_type(options, message):
    with pytest.raises(InputError, match=message):
        embed(TEXT, **language_model(), tagger=None, **options)
