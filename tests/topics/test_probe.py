import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grammetry.analyses.topics import jobs
from grammetry.analyses.topics.probe import correlate_with_cid, probe
from grammetry.store.means import write_means
from grammetry.tables import read_csv, write_csv

GROUPS = ["content", "function"]
LABELS = ["a", "b", "c"] * 30 + ["a"] * 10


@pytest.fixture
def means():
    """Content words carry the topic in both states, and function words in the second."""
    values = np.random.default_rng(0).standard_normal((100, 2, 2, 10)).astype(np.float32)
    topic = 3 * np.eye(10)[pd.factorize(np.array(LABELS))[0]]
    values[:, :, 0] += topic[:, None]
    values[:, 1, 1] += topic
    return values


def summary(means, labels=LABELS, kind="default"):
    table = probe(means, pd.Series(labels), GROUPS, kind=kind, seed=0).summary
    return table.set_index(["metric", "layer", "group"]).sort_index()


def test_the_default_probe_is_scikit_learns_cross_validation(means):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scoring = {"accuracy": "accuracy", "f1": "f1_weighted"}
    peer = cross_validate(LogisticRegression(), means[:, 0, 1], LABELS, cv=folds, scoring=scoring)
    found = summary(means)
    for metric in scoring:
        row, expected = found.loc[metric, 0, "function"], peer[f"test_{metric}"]
        assert (row["mean"], row.sd) == pytest.approx((expected.mean(), expected.std(ddof=1)))


def hard(n_labels, width, dtype):
    """60 documents with a faint topic, whose vectors share a direction as a transformer's do."""
    rng, target = np.random.default_rng(width), np.arange(60) % n_labels
    vectors = (
        rng.standard_normal((60, width)) + 0.3 * rng.standard_normal((n_labels, width))[target]
    )
    vectors[-1], vectors[:, 0] = vectors[0], 1  # a copy, and a feature that never varies
    return (vectors + rng.standard_normal(width)).astype(dtype), target


def beside_scikit_learn(vectors, target, kind, peer):
    """Our unconverged fits, after checking each prediction against the peer's."""
    found = probe(vectors[:, None, None], pd.Series(target), ["all"], kind=kind, seed=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    expected = cross_val_predict(peer, vectors, target, cv=folds) == target
    assert found.predictions.correct.tolist() == expected.tolist()
    return found.summary.n_unconverged[0]


@pytest.mark.parametrize("width", [20, 200])
@pytest.mark.parametrize("n_labels", [2, 4])
def test_where_fits_converge_both_probes_predict_as_scikit_learn_does(n_labels, width):
    vectors, target = hard(n_labels, width, np.float32)
    assert not beside_scikit_learn(vectors, target, "default", LogisticRegression())
    exact = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-7))
    assert not beside_scikit_learn(vectors.astype(float), target, "standardised", exact)


@pytest.mark.parametrize("kind", ["default", "standardised"])
@pytest.mark.filterwarnings("error")
def test_vectors_that_are_all_alike_give_the_commonest_label(kind):
    found = summary(np.ones((100, 1, 2, 120), np.float32), kind=kind)
    assert found["mean"]["accuracy"].tolist() == pytest.approx([0.4, 0.4])
    assert not found.n_unconverged.any()


def test_the_topic_is_found_where_it_was_planted_and_not_under_permuted_labels(means):
    accuracy = summary(means)["mean"]["accuracy"]
    assert accuracy.pop((0, "function")) < 0.5 < 0.85 < accuracy.min()
    permuted = list(np.random.default_rng(0).permutation(LABELS))
    assert summary(means, permuted)["mean"]["accuracy"].mean() == pytest.approx(0.35, abs=0.08)


def test_scale_stalls_the_default_probe_but_not_the_standardised(means):
    scaled = means[:, :1] * np.logspace(-3, 4, 10, dtype=np.float32)
    assert summary(scaled).n_unconverged.min() > 0
    steady = summary(scaled, kind="standardised")
    assert not steady.n_unconverged.any()
    pd.testing.assert_frame_equal(steady, summary(means[:, :1], kind="standardised"))


def test_the_predictions_agree_with_the_accuracy(means):
    found = probe(means, pd.Series(LABELS, range(500, 600)), GROUPS, kind="default", seed=0)
    assert set(found.predictions.document) == set(range(500, 600))
    shares = found.predictions.groupby(["layer", "group"]).correct.mean()
    np.testing.assert_allclose(shares, found.summary.query("metric == 'accuracy'")["mean"])


@pytest.mark.parametrize("n_blocks", [1, 7])
def test_neither_the_size_nor_the_order_of_stored_blocks_decides_anything(
    means, n_blocks, tmp_path
):
    labels, table, predictions = (tmp_path / name for name in ("labels.csv", "table", "each"))
    write_csv(pd.DataFrame({"document": range(100), "label": LABELS}), labels)
    blocks = [tmp_path / str(n) for n in range(n_blocks)]
    for folder, numbers in zip(blocks, np.array_split(range(100), n_blocks), strict=True):
        write_means(folder, ((n, means[n]) for n in numbers.tolist()), GROUPS, {})
    jobs.run(table, predictions, blocks[::-1], labels, "texts", "model", "default", seed=0)
    expected = probe(means, pd.Series(LABELS), GROUPS, kind="default", seed=0)
    pd.testing.assert_frame_equal(read_csv(table).iloc[:, 2:], expected.summary, atol=1e-8)
    pd.testing.assert_frame_equal(pd.read_parquet(predictions), expected.predictions)


def test_absent_words_absent_labels_and_small_labels_are_left_out_and_counted(means, caplog):
    means[:7, :, 1] = np.nan
    found = summary(means, [*LABELS[:-4], None, "rare", "rare", "rare"]).loc["accuracy", 0]
    assert found.n_left_out.to_dict() == {"content": 4, "function": 11}
    assert found.n_documents.to_dict() == {"content": 96, "function": 89}
    assert "'rare' has 3" in caplog.text


@pytest.mark.parametrize("n", [0, 8])
def test_too_few_documents_give_missing_values(means, n, caplog):
    found = probe(means[:n], pd.Series(LABELS)[:n], GROUPS, kind="standardised", seed=0)
    assert len(found.summary) == 8
    assert found.summary["mean"].isna().all()
    assert found.predictions.shape == (0, 5)
    assert ("needs two labels of at least 5 documents, and has 0" in caplog.text) == (n > 0)


def test_correlation_matches_layers_and_skips_state_0():
    accuracy, cid = [0.9, 0.3, 0.4, 0.7, 0.8], [1.0, 9.0, 8.5, 8.0, 2.0]
    probed = pd.DataFrame({"layer": range(5), "metric": "accuracy", "mean": accuracy})
    curves = pd.DataFrame({"layer": range(5), "mean": cid}).iloc[::-1]
    probed, curves = probed.assign(corpus="texts", model="a"), curves.assign(model="a")
    others = curves.assign(model="b", group="DET", mean=accuracy)
    found = correlate_with_cid(
        pd.concat(probed.assign(group=group) for group in ("DET", "NOUN", "all")),
        pd.concat([others, curves.assign(group="DET"), curves.assign(group="NOUN", mean=np.nan)]),
    ).set_index(["group", "method"])[["r", "p", "n_layers"]]
    expected = tuple(pearsonr(accuracy[1:], cid[1:]))
    assert tuple(found.loc["DET", "pearson"]) == pytest.approx((*expected, 4))
    assert found.r["DET", "spearman"] == pytest.approx(-1)
    assert found.r["NOUN"].isna().all()
    assert len(found) == 4
