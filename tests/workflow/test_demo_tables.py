"""The comparison that guards the demo notices a single wrong value, and lets a tipped tie pass."""

import demo_tables
import numpy as np
import pandas as pd
import pytest
from demo_tables import RECORDED, faults, read, recorded_tables


def changed(name, column, change, row=0):
    table = read(RECORDED, name)
    values = table[column].tolist()
    values[row] = change(values[row])
    return table.assign(**{column: values})


def test_the_recorded_demo_agrees_with_itself_and_an_empty_folder_does_not(tmp_path):
    assert demo_tables.compare(RECORDED) == []
    assert demo_tables.compare(tmp_path) == [f"{name}: not made" for name in recorded_tables()]


@pytest.mark.parametrize("name", recorded_tables())
def test_one_wrong_value_is_noticed_in_every_column(name):
    recorded, random = read(RECORDED, name), np.random.default_rng(0)
    wrong, columns = recorded.copy(), recorded.columns.drop(demo_tables.keys(name, recorded))
    for column in columns:
        values, row = recorded[column].tolist(), random.integers(len(recorded))
        if recorded[column].dtype.kind not in "if" or pd.isna(values[row]):
            values[row] = "99" if recorded[column].dtype.kind not in "if" else 0.5
        elif column in demo_tables.P_VALUES:
            values[row] = 1 if values[row] < 0.1 else 1e-4
        else:
            values[row] = 2 * abs(values[row]) + (11 if column.startswith("n") else 1)
        wrong[column] = values
    found = [fault.partition(" differs in 1 of")[0] for fault in faults(name, wrong)]
    assert found == [f"{name}: {column}" for column in columns]


@pytest.mark.parametrize(
    ("name", "column", "tipped", "wrong"),
    [
        ("cid", "mean", 0.006, 0.05),
        ("cii", "mean", 0.0002, 0.002),
        ("classification", "mean", 0.002, 0.02),
        ("controls/topic_probe", "mean", 1 / 80, 4 / 80),
        ("counts", "value", 0, 0.001),
    ],
)
def test_a_tipped_tie_passes_but_not_in_every_row(name, column, tipped, wrong):
    assert not faults(name, changed(name, column, lambda value: value + tipped))
    assert faults(name, changed(name, column, lambda value: value + wrong))
    assert faults(name, changed(name, column, lambda value: np.nan))
    table = read(RECORDED, name)
    assert faults(name, table.assign(**{column: table[column] + wrong / 4}))


def test_one_other_verdict_is_noticed_but_not_other_wording():
    [fault] = faults("claims", changed("claims", "verdict", lambda verdict: "inconclusive"))
    assert "has inconclusive, not holds" in fault
    assert not faults("claims", changed("claims", "meaning", str.upper))


def test_only_rows_of_a_new_kind_may_be_added():
    table = read(RECORDED, "counts")
    first = table[:1]
    assert not faults("counts", pd.concat([first.assign(quantity="new"), table]).assign(new=1))
    for wrong in (
        table[1:],
        table.drop(columns="value"),
        pd.concat([first, table]),
        pd.concat([first.assign(corpus="other"), table]),
        pd.concat([first.assign(quantity="renamed"), table[1:]]),
    ):
        assert faults("counts", wrong)
