"""A receipt for each file that a job makes: what it was made from, and what it then held.

Receipts travel with the study, where Snakemake's own records stay behind in `.snakemake/`.
"""

import json
import uuid
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from grammetry.digests import sha256

FOLDER = ".receipts"

COSTLY = ("words", "activations", "geometry", "means")
"""The stages whose files have keys and checksums of their own."""


def is_costly(path: Path) -> bool:
    """Given a path within the study."""
    return path.parts[0] in COSTLY


@dataclass(frozen=True, kw_only=True)
class Receipt:
    key: str
    """Of the config and the user's files, as far as they decide this output."""
    job: str = ""
    repairs: int = 0
    """How often the job has run again because one of its outputs was altered."""
    only_for: str | None = None
    """For states that were made just for the geometry that was missing, that geometry's key."""
    sha256: str | None = None


class Receipts:
    """Those of one study. A file is named by its path, which starts with the study's folder."""

    def __init__(self, study: Path) -> None:
        self._study = study

    def read(self, path: Path) -> Receipt | None:
        try:
            return Receipt(**json.loads(self.place(path).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def issue(self, path: Path, receipt: Receipt) -> None:
        """For an output that has just been made. Those that other jobs read are also hashed."""
        if path.suffix in (".csv", ".parquet") and not is_costly(path.relative_to(self._study)):
            receipt = replace(receipt, sha256=sha256(path))
        self.write(path, receipt)

    def write(self, path: Path, receipt: Receipt) -> None:
        place = self.place(path)
        place.parent.mkdir(parents=True, exist_ok=True)
        scratch = place.with_name(f".{uuid.uuid4().hex}")  # two jobs may read one table at once
        scratch.write_text(json.dumps(asdict(receipt)), encoding="utf-8")
        scratch.replace(place)

    def is_altered(self, path: Path) -> bool:
        receipt = self.read(path)
        return bool(
            receipt and receipt.sha256 and path.is_file() and receipt.sha256 != sha256(path)
        )

    def repairs(self) -> Counter[str]:
        """By job, how often an output was found altered. Snakemake reruns a job when it rises."""
        counts: Counter[str] = Counter()
        root = self._study / FOLDER
        for part in (path for path in root.glob("[!.]*/") if path.name not in COSTLY):
            for place in part.rglob("[!.]*.json"):
                path = self._study / place.relative_to(root).with_suffix("")
                if receipt := self.read(path):
                    due = receipt.repairs + self.is_altered(path)
                    counts[receipt.job] = max(counts[receipt.job], due)
        return counts

    def place(self, path: Path) -> Path:
        return self._study / FOLDER / f"{path.relative_to(self._study)}.json"
