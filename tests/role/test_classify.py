import numpy as np
import pandas as pd
import pytest

from grammetry.analyses.role import jobs
from grammetry.analyses.role.classify import classify, hold_out
from grammetry.analyses.role.words import draw_words, gather_features, look_up
from grammetry.config.study import Classes
from grammetry.errors import InputError
from grammetry.geometry.result import Geometry, Measured

CLASSES = Classes()


def document(number, effect=0.0, permuted=False):
    """Class follows repetition, and local ID follows repetition plus `effect` times class."""
    rng = np.random.default_rng(number)
    counts = rng.choice([1, 2, 4, 8], 60, p=[0.5, 0.25, 0.15, 0.1])
    function = rng.random(60) < 1 / (1 + np.exp(2 - 2 * np.log(counts)))
    tags = [
        rng.choice(CLASSES.function if f else CLASSES.content + CLASSES.other) for f in function
    ]
    kind = rng.permutation(np.repeat(np.arange(60), counts))
    forms = np.char.add("w", rng.choice(600, 60, replace=False).astype(str))[kind]
    n = len(kind)
    words = pd.DataFrame(
        {
            "word": np.arange(n) + 1,
            "form": np.where(rng.random(n) < 0.2, np.char.upper(forms), forms),
            "upos": np.array(tags)[rng.permutation(kind) if permuted else kind],
            "pieces": rng.integers(1, 3, n),
        }
    )
    local_id = 20 + rng.standard_normal((3, n))
    local_id[1] += effect * function[kind] + 2 * np.log(counts[kind])
    first, last, *unused = rng.integers(1, n, (8, 3, n))
    other = {f"other_form_to_{end}": rng.uniform(0.01, 2, (3, n)) for end in ("first", "last")}
    geometry = Geometry(
        np.arange(3),
        np.ones(3),
        *unused[:3],
        local_id,
        unused[3],
        first,
        last,
        *unused[4:],
        **other,
    )
    return Measured(number, words, geometry)


def candidates(documents):
    return pd.concat(each.words.assign(document=each.document) for each in documents)


def prepare(n_documents=40, words=2000, repetitions=2, **planted):
    documents = [document(number, **planted) for number in range(n_documents)]
    drawn = draw_words(
        [candidates(documents)], CLASSES, words=words, repetitions=repetitions, seed=0
    )
    return [gather_features(iter(documents), drawn)], drawn


def run(prepared, design="paper", task="binary", propn="no", seed=0):
    return classify(
        *prepared, CLASSES, task=task, propn=propn, design=design, seed=seed, resamples=200
    )


def rows(classified, metric):
    return (
        classified.scores.query("metric == @metric").set_index(["features", "split"]).sort_index()
    )


@pytest.fixture(scope="module")
def real():
    return prepare(effect=3.0)


def test_draws_differ_by_repetition_and_ignore_the_order_of_candidates(real):
    drawn = real[1]
    backwards = [candidates(map(document, part)).iloc[::-1] for part in (range(7), range(7, 40))]
    again = draw_words(backwards, CLASSES, words=2000, repetitions=2, seed=0)
    pd.testing.assert_frame_equal(drawn, again)
    assert set(drawn.upos[drawn.propn == "yes"]) - set(drawn.upos[drawn.propn == "no"]) == {"PROPN"}
    draws = [
        frozenset(zip(words.document, words.word, strict=True))
        for _, words in drawn.groupby(["propn", "repetition"])
    ]
    assert [len(draw) for draw in set(draws)] == [2000] * 4


def test_too_few_words_are_all_taken_with_a_message(caplog):
    available = len(candidates(map(document, range(3))))
    scores = run(prepare(n_documents=3), propn="yes").scores
    assert set(scores.n_words) == {available}
    assert f"ask for 2,000 words, but there are {available} " in caplog.text


def test_gathered_features_are_those_of_the_drawn_word():
    measured = document(7)
    measured.geometry.rank_to_last[1, 9] = -1
    drawn = pd.DataFrame({"document": [7, 7], "word": [10, 10]})
    [row] = gather_features([document(6), measured], drawn).to_dict("records")
    words, geometry = measured.words, measured.geometry
    assert row["count"] == sum(form.lower() == words.form[9].lower() for form in words.form)
    assert row["id_2"] == pytest.approx(geometry.local_id[2, 9])
    assert row["to_first_1"] == pytest.approx(geometry.rank_to_first[1, 9] * 2 / len(words))
    assert row["other_form_to_last_2"] == pytest.approx(geometry.other_form_to_last[2, 9])
    assert np.isnan(row["to_last_1"])
    assert "id_0" not in row


def test_models_are_concatenated_and_shuffling_keeps_each_words_values(real):
    features, rng = look_up(real[0] * 2, real[1]), np.random.default_rng(0)
    widths = {"id": 4, "ii": 8, "id+ii": 12, "count": 1, "surface": 4, "surface+id+ii": 16}
    assert {name: features.select(name, rng).shape[1] for name in widths} == widths
    plain, shuffled = features.select("id+ii", rng), features.select("shuffled", rng)
    np.testing.assert_array_equal(np.sort(plain), np.sort(shuffled))
    assert (plain != shuffled).mean() > 0.7


def test_a_drawn_word_without_features_is_refused(real):
    with pytest.raises(InputError, match="of document 0 was drawn"):
        look_up([real[0][0].query("document > 0")], real[1])


def test_splits_hold_out_a_fifth_and_nothing_is_on_both_sides(real):
    words = real[1].query("propn == 'no' and repetition == 0")
    target, rng = words.upos.isin(CLASSES.function).to_numpy(int), np.random.default_rng(0)
    for split, unit in {"document": words.document, "word_type": words.form.str.lower()}.items():
        test = hold_out(words, target, split, rng)
        assert not set(unit[test]) & set(unit[~test])
        assert unit[test].nunique() / unit.nunique() == pytest.approx(0.2, abs=0.01)
    test = hold_out(words, target, "random", rng)
    np.testing.assert_allclose(np.bincount(target[test]), np.bincount(target) / 5, atol=0.5)


@pytest.mark.parametrize("task", ["binary", "pos"])
def test_permuted_labels_give_chance(task):
    found = run(prepare(effect=3.0, permuted=True, repetitions=4), task=task)
    np.testing.assert_allclose(
        rows(found, "roc_auc").loc[["id+ii", "id", "ii"], "mean"], 0.5, atol=0.04
    )
    assert rows(found, "accuracy").low["gain_over_majority", "random"] <= 0


def test_repetition_alone_passes_the_papers_test_but_shows_no_gain():
    prepared = prepare(effect=0.0)
    assert rows(run(prepared), "accuracy").low["gain_over_majority", "random"] > 0.05
    controls = run(prepared, "controls")
    for metric in ("accuracy", "roc_auc"):
        gain = rows(controls, metric).loc["gain"]
        assert len(gain) == 3
        assert ((gain.low <= 0) & (gain.high >= 0)).all()


def test_a_real_effect_shows_a_gain_on_every_split(real):
    controls = run(real, "controls")
    for metric in ("accuracy", "roc_auc"):
        table = rows(controls, metric)
        assert (table.low["gain"] > 0.03).all()
        means = table["mean"]
        np.testing.assert_allclose(means["gain"], means["surface+id+ii"] - means["surface"])
    assert (rows(controls, "roc_auc")["mean"]["majority"] == 0.5).all()


def test_the_same_seed_gives_identical_tables_and_designs_share_no_row(real):
    first, second, other = (run(real, task="pos", seed=seed) for seed in (0, 0, 1))
    pd.testing.assert_frame_equal(first.scores, second.scores, check_exact=True)
    pd.testing.assert_frame_equal(first.confusion, second.confusion)
    assert not first.scores.equals(other.scores)
    both = pd.concat([first.scores, run(real, "controls", task="pos").scores])
    assert not both.duplicated(["features", "split", "metric"]).any()
    assert not both.n_unconverged.any()


def test_the_order_of_the_tags_in_a_class_decides_nothing(real):
    backwards = Classes(function=CLASSES.function[::-1], content=CLASSES.content[::-1])
    found = classify(*real, backwards, task="pos", propn="no", design="paper", seed=0)
    expected = classify(*real, CLASSES, task="pos", propn="no", design="paper", seed=0)
    pd.testing.assert_frame_equal(found.scores, expected.scores, check_exact=True)
    pd.testing.assert_frame_equal(found.confusion, expected.confusion)


def test_the_order_of_the_models_decides_nothing(tmp_path):
    [first], drawn = prepare(n_documents=5, words=300, repetitions=1, effect=3.0)
    [second], _ = prepare(n_documents=5, words=300, repetitions=1, effect=-1.0)
    for name, table in {"drawn": drawn, "a": first, "b": second}.items():
        table.to_parquet(tmp_path / name)
    for order in ("ab", "ba"):
        outputs = [tmp_path / f"{order}.{name}.csv" for name in ("scores", "confusion")]
        features = [tmp_path / model for model in order]
        jobs.fit(*outputs, tmp_path / "drawn", features, "texts", "all", "paper", CLASSES, seed=0)
    assert (tmp_path / "ab.scores.csv").read_text() == (tmp_path / "ba.scores.csv").read_text()


def test_the_confusion_matrix_agrees_with_the_accuracy(real):
    found = run(real)
    cells = found.confusion
    assert cells.n.sum() == 2 * 400
    right = cells.n[cells.actual == cells.predicted].sum()
    assert right / 800 == pytest.approx(rows(found, "accuracy")["mean"]["id+ii", "random"])


def test_one_document_has_no_document_split_and_no_interval(caplog):
    table = rows(run(prepare(n_documents=1), "controls"), "accuracy")
    assert table.repetitions["surface"].to_dict() == {"document": 0, "random": 2, "word_type": 2}
    assert table["mean"].isna().equals(table.repetitions == 0)
    assert table.low.isna().all()
    assert "no document split" in caplog.text


def test_no_words_give_missing_values(real):
    drawn = draw_words([real[1].iloc[:0]], CLASSES, words=10, repetitions=2, seed=0)
    found = run(([gather_features([], drawn)], drawn))
    assert list(found.scores) == list(run(real).scores)
    assert found.scores["mean"].isna().all()
    assert found.confusion.n.sum() == 0
