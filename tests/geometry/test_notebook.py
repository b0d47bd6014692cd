"""A geometry as a notebook's user meets it: from a document or a model, to a table or a figure."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from clouds import assert_same, document, drifting
from transformers import GPT2Config, GPT2Model

from grammetry import InputError, measure
from grammetry.analyses.style import COLOURS

DOC = document(drifting(np.random.default_rng(0), states=4))


def test_a_document_brings_its_forms_and_tags():
    geometry, bare = measure(DOC), measure(DOC.states, forms=DOC.words.form)
    assert_same(geometry, bare)
    for labels, expected in [
        (None, DOC.words.upos),
        ("sentence", DOC.words.sentence),
        ("all", ["all"] * 150),
    ]:
        pd.testing.assert_frame_equal(geometry.cid(labels), bare.cid(expected))
        pd.testing.assert_frame_equal(geometry.cii(labels), bare.cii(expected))
    assert_same(pickle.loads(pickle.dumps(geometry)), geometry)


@pytest.mark.parametrize("tag", ["", None])
def test_words_without_tags_are_one_group(tag):
    untagged = replace(DOC, words=DOC.words.assign(upos=tag))
    for given in (untagged, DOC.states):
        pd.testing.assert_frame_equal(measure(given).cid(), measure(DOC).cid("all"))


def test_a_measure_sees_the_tags_and_sentences():
    def opens_with_noun(layer):
        return (np.diff(layer.sentences, prepend=-1) > 0) & (layer.tags == "NOUN")

    found = measure(DOC, measures=[opens_with_noun]).values["opens_with_noun"][2]
    first = DOC.words.groupby("sentence").head(1)
    assert found.any() and list(np.flatnonzero(found)) == list(first.index[first.upos == "NOUN"])


@pytest.mark.parametrize("name", ["local_id", "norm", "to_last", "next_cosine"])
def test_the_frame_has_each_word_s_value_and_by_group_their_mean(name):
    geometry = measure(DOC, measures=["next_cosine"], layers=[-1, 1])
    frame = geometry.to_frame()
    row = frame.set_index(["layer", "row"]).loc[3, 17]
    assert row["form"] == DOC.words.form[17]
    assert row["norm"] == pytest.approx(np.linalg.norm(DOC.states[3, 17]))
    expected = frame.groupby(["layer", "upos"])[name].agg(["mean", "sem"])
    found = geometry.by_group(name).set_index(["layer", "group"]).sort_index()
    np.testing.assert_allclose(found[["value", "se"]], expected, rtol=1e-5, atol=1e-12)


@pytest.mark.parametrize("device", ["cpu", "cpu:0"])
def test_hidden_states_are_taken_as_a_model_returns_them(device):
    torch.manual_seed(0)
    model = GPT2Model(GPT2Config(n_layer=2, n_embd=16, n_head=2, vocab_size=50)).eval()
    ids = torch.randint(50, (2, 60))
    output = model(ids[:1], output_hidden_states=True)
    expected = measure(torch.cat(output.hidden_states).detach().numpy(), measures=["pca_90"])
    for given in (output, output.hidden_states, torch.stack(output.hidden_states)):
        assert_same(measure(given, device=device, measures=["pca_90"]), expected)
    with pytest.raises(InputError, match="output_hidden_states=True"):
        measure(model(ids[:1]))
    with pytest.raises(InputError, match="take one text without its padding"):
        measure(model(ids, output_hidden_states=True))


def test_a_notebook_shows_the_values_and_a_name_stays_text():
    geometry = replace(measure(DOC), values={"<script>": np.arange(4.0)})
    page = geometry._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert f"<td>{geometry.cid('all').cid[2]:.3g}</td>" in page


def test_the_figure_has_each_group_s_curve_in_the_report_s_style():
    geometry = measure(DOC, measures=["gride", "effective_rank"])
    figure = geometry.plot()
    _, _, cid, gride, rank = ({line.get_label(): line for line in a.lines} for a in figure.axes)
    expected = geometry.cid().query("group == 'DET' and layer > 0")[["layer", "cid"]]
    np.testing.assert_array_equal(cid["DET"].get_xydata(), expected)
    assert (cid["DET"].get_color(), cid["DET"].get_linestyle()) == (COLOURS["DET"], "--")
    assert list(rank) == ["all"]
    widest = [line for line in gride.values() if len(line.get_ydata())][-1]
    np.testing.assert_allclose(widest.get_ydata(), geometry.by_group("gride_64", "all").value[1:])
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_any_labels_are_drawn_as_plain_text():
    figure = measure(DOC, layers=[-1]).plot([r"$\nosuch$", "_b", 3] * 50, measures=["norm"])
    assert {text.get_text() for text in figure.legends[0].texts} == {r"$\nosuch$", "_b", "3"}
    figure.draw_without_rendering()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda geometry: geometry.cid("pos"), "Did you mean 'upos'"),
        (lambda geometry: geometry.by_group("gride"), r"measures=\['gride'\]"),
        (lambda geometry: geometry.by_group("localid"), "Did you mean 'local_id'"),
        (lambda geometry: geometry.plot(range(150)), r"plot\('all'\)"),
        (lambda geometry: geometry.plot(measures=["overlap"]), r"measures=\['overlap'\]"),
        (lambda geometry: geometry.by_group(DOC.words.upos), "Name the measure first"),
        (lambda geometry: measure("A text."), r"embed\(text\)"),
        (lambda geometry: measure(["A text.", "Another."]), r"measure_texts\(texts\)"),
        (lambda geometry: measure(DOC, measures={"overlap": len}), "Give a list"),
    ],
)
def test_an_error_says_what_to_type(call, message):
    with pytest.raises(InputError, match=message):
        call(measure(DOC))
