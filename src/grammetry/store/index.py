"""index.json, which lists what the config of a study's last run asked for."""

import json
from contextlib import suppress
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from grammetry.atomic import write_text
from grammetry.config.plan import Plan, Purpose
from grammetry.digests import sha256
from grammetry.store.paths import FRESH, Paths
from grammetry.store.stamps import check_stamp, damaged, stamp


class Sampled(BaseModel):
    """What one selection took from one corpus."""

    sample: str
    geometry: dict[str, list[str]]
    """By model, the names of its files under the study's own method."""


class Index(BaseModel):
    """Paths start in the study's folder. Formats 1 and 2 have only the first two fields."""

    selections: dict[str, dict[str, Sampled]]
    """By selection, such as `curves`, and corpus. A selection with no corpus is absent."""
    left_out: list[str] = []
    """The tables that formats 1 and 2 may still hold from an earlier config."""
    digest: str | None = None
    """Of the config, the user's files and the code; see pipeline/fresh.py."""
    outputs: list[str] = []
    """The tables and figures."""
    keyed: list[str] = []
    """The files that name the keys of all the cached work that is in use."""
    keeps_states: bool = True

    @classmethod
    def read(cls, path: Path) -> "Index":
        try:
            content = dict(json.loads(path.read_bytes()))
        except (TypeError, ValueError):
            raise damaged(path, "it is not a JSON object") from None
        check_stamp(path, content, "index")
        try:
            return cls.model_validate(content)
        except ValueError:
            raise damaged(path, "it lacks a part") from None

    def is_overtaken(self, study: Path) -> bool:
        """Whether a run began after a change, and stopped before it replaced these results."""
        return self.digest is not None and not (study / FRESH / self.digest).exists()


def write(path: Path, plan: Plan, digest: str, outputs: list[str]) -> None:
    """The job of the rule `index_study`."""
    paths, selections = Paths(plan), dict[str, dict[str, Sampled]]()
    for purpose in get_args(Purpose):
        for corpus in getattr(plan.study, purpose).corpora:
            runs = [] if purpose == "topics" else plan.runs_of(purpose, corpus)
            selections.setdefault(purpose, {})[corpus] = Sampled(
                sample=plan.sample(purpose, corpus).name,
                geometry={run.model: [Path(p).name for p in paths.geometry(run)] for run in runs},
            )
    index = Index(
        selections=selections,
        digest=digest,
        outputs=outputs,
        keyed=[name.removeprefix(f"{paths.root}/") for name in paths.keyed],
        keeps_states=plan.study.activations.mode == "keep",
    )
    content = stamp("index") | index.model_dump(exclude={"left_out"})
    write_text(path, json.dumps(content, indent=2) + "\n")


def altered_tables(study: Path) -> list[Path]:
    """The tables of a finished run that differ from the checksums in its provenance."""
    if not (study / FRESH / "cleared").exists():  # the provenance may be that of an earlier run
        return []
    with suppress(OSError, ValueError, LookupError, TypeError):
        checksums = json.loads((study / "tables/provenance.json").read_bytes())["checksums"]
        paths = {study / name: checksum for name, checksum in checksums.items()}
        return [path for path in paths if path.is_file() and sha256(path) != paths[path]]
    return []
