"""documents.csv, as a statistics program would read it."""

import csv

import numpy as np
import pandas as pd

from grammetry.analyses.documents.table import write_document_table
from grammetry.tables import read_csv


def values(document, value, group="NOUN", n=12):
    keys = {"grouping": "upos", "group": group, "layer": 3, "measure": "cid", "n": n}
    return pd.DataFrame({"document": document, "value": value} | keys)


def test_each_value_stands_beside_its_document_s_metadata(tmp_path):
    first = pd.DataFrame(
        {"document": [4, 7], "id": ["=1+1", "b"], "group": ["patient", None], "z": ["-1.5", "-a"]}
    )
    second = pd.DataFrame({"document": [0], "id": ["007"], "age": ["70"], "notes": ["word " * 50]})
    parts = [
        ({"corpus": "c", "model": "m"}, first, [values([7], [1 / 3]), values([4], [np.nan], "@")]),
        ({"corpus": "d", "model": "m"}, second, [values([0], [-2.0])]),
    ]
    write_document_table(path := tmp_path / "documents.csv", parts)
    with path.open(newline="") as file:
        assert [",".join(row) for row in csv.reader(file)] == [
            "corpus,model,id,group_metadata,z,age,grouping,group,layer,measure,value,n",
            "c,m,b,,'-a,,upos,NOUN,3,cid,0.33333334,12",
            "c,m,'=1+1,patient,-1.5,,upos,'@,3,cid,,12",
            "d,m,007,,,70,upos,NOUN,3,cid,-2,12",
        ]
    assert read_csv(path)["id"].tolist() == ["b", "=1+1", "007"]
