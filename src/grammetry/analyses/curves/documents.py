"""Each document's cID and cII, by grouping, layer and group."""

from collections.abc import Iterable, Mapping

import pandas as pd

from grammetry.corpus.groupings import Grouping
from grammetry.geometry.measured import Measured
from grammetry.geometry.result import DIRECTIONS, group_cid, group_cii
from grammetry.tables import concat, keyed

_KEYS = ["grouping", "document", "layer", "group", "n"]
_CID = [*_KEYS, "cid", "se", "missing"]
_CII = [*_KEYS, *(name for direction in DIRECTIONS for name in (direction, f"{direction}_se"))]


def per_document(
    documents: Iterable[Measured], groupings: Mapping[str, Grouping]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cID table, over layers 1..L, and the cII table, over states 0..L."""
    cid, cii = [pd.DataFrame(columns=_CID)], [pd.DataFrame(columns=_CII)]
    for measured in documents:
        for name, grouping in groupings.items():
            labels = grouping(measured.words)
            keys = {"grouping": name, "document": measured.document}
            dimension = group_cid(measured.geometry, labels)
            cid.append(keyed(dimension[dimension["layer"] > 0], **keys))
            cii.append(keyed(group_cii(measured.geometry, labels), **keys))
    return concat(cid), concat(cii)
