import numpy as np
import pandas as pd
import pytest

from grammetry.analyses.curves.curves import cid_curves, cii_curves, correlations, mean_curves
from grammetry.tables import read_csv, write_csv

KEYS = {"corpus": "c", "grouping": "upos", "model": "m", "group": "DET"}


def documents(**columns):
    """The mean curves of each measure, given as (documents, layers)."""
    shape = np.shape(next(iter(columns.values())))
    document, layer = np.indices(shape).reshape(2, -1)
    values = {name: np.ravel(value) for name, value in columns.items()}
    keys = KEYS | {"document": document, "layer": layer}
    return mean_curves([pd.DataFrame(keys | values).melt(list(keys), var_name="measure")])


def test_a_curve_is_the_unweighted_mean_of_the_values_that_are_present():
    curve = cid_curves(
        documents(cid=[[2, 4], [4, np.nan], [9, 8]], n=[[10, 10], [99, 9], [20, 20]])
    )
    assert curve["mean"].tolist() == [5, 6] and curve.n_documents.tolist() == [3, 2]
    np.testing.assert_allclose(curve.se, [np.sqrt(13 / 3), 2])


def test_a_normalised_band_just_fills_the_unit_interval():
    curve = cid_curves(documents(cid=[[1, 5, 8], [3, 7, 12]]))  # 2 ± 1, 6 ± 1, 10 ± 2
    np.testing.assert_allclose(curve.normalised_mean, np.array([1, 5, 9]) / 11)
    np.testing.assert_allclose(curve.normalised_se, np.array([1, 1, 2]) / 11)


@pytest.mark.parametrize(
    ("to_first", "layer"), [([1, 3, 1, 4], 1), ([1, 2, 1, 4], 3), ([0] * 4, -1)]
)
def test_the_crossover_is_the_first_layer_at_or_above(to_first, layer):
    others = {name: [[4, 3, 2, 1]] for name in ("to_last", "from_first", "from_last")}
    curves = cii_curves(documents(to_first=[to_first], **others))
    assert set(curves.crossover.fillna(-1)) == {layer}


@pytest.mark.parametrize(("family", "direction"), [("encoder", "to_last"), ("decoder", "to_first")])
def test_correlations_take_the_familys_direction_and_leave_out_state_0(family, direction):
    rng = np.random.default_rng(0)
    ranks = {
        name: rng.random((1, 9)) for name in ("to_first", "to_last", "from_first", "from_last")
    }
    dimension = rng.random((1, 9))
    cid = cid_curves(documents(cid=dimension).query("layer > 0"))
    table = correlations(cid, cii_curves(documents(**ranks)), {"m": family}).set_index("method")
    x, y = dimension[0, 1:], ranks[direction][0, 1:]
    assert set(table.direction) == {direction}
    assert table.r["pearson"] == pytest.approx(np.corrcoef(x, y)[0, 1])
    ordered = [values.argsort().argsort() for values in (x, y)]
    assert table.r["spearman"] == pytest.approx(np.corrcoef(*ordered)[0, 1])


def test_text_stays_text_in_a_spreadsheet_and_reads_back(tmp_path):
    groups = ["=1+1", "-", "@a", "+", "'s", "NA", "007", "nan", 'a,"b"\nc']
    table = pd.DataFrame({"group": groups, "mean": -0.5})
    write_csv(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1:3] == ["'=1+1,-0.5", "'-,-0.5"]
    pd.testing.assert_frame_equal(read_csv(tmp_path / "t.csv"), table)
