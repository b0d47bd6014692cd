"""What is known of a document beside its text: where it comes from, and how it is kept."""

from pathlib import Path

import pandas as pd

from grammetry.corpus.document import WORD_COLUMNS, Document
from grammetry.store.words import read_metadata, write_sample


def test_metadata_is_stored_as_text_with_gaps(tmp_path):
    words = pd.DataFrame([["a", "X", 0, 1, 0, -1, "", "", ""]], columns=WORD_COLUMNS)
    known = [{"age": "07", "group": "NA"}, {}, {"group": "é", "id": "other"}]
    tagged = [(Document(f"d{n}", "a", metadata=each), words) for n, each in enumerate(known)]
    write_sample(tmp_path / "documents", tmp_path / "words", tagged)
    assert read_metadata(tmp_path / "documents").to_dict("list") == {
        "document": [0, 1, 2],
        "id": ["d0", "d1", "d2"],
        "age": ["07", None, None],
        "group": ["NA", None, "é"],
        "id_metadata": [None, None, "other"],
    }


def test_documents_of_format_1_have_no_metadata():
    path = Path(__file__).parents[1] / "package/format1/words/prose.curves/documents.parquet"
    assert read_metadata(path).to_dict("list") == {"document": [0, 1], "id": ["doc0", "doc1"]}
