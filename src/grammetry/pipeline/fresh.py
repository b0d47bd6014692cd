"""How every file of a study outside its cache stays fresh.

One digest stands for the config, the user's own files and our code. A run starts by asking for an
empty file that is named after it. If that file is missing, something has changed, and every file
that the rules made is deleted and made again. That is cheap, since the cache (store/cache.py) is
left alone. So a file that exists is fresh, whatever its time says, and in a copy of the study too.

The deleting takes two steps, so that a study which is refused keeps its last results.
A Snakefile imports this module, which therefore imports nothing heavy.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import grammetry
from grammetry.atomic import partial, remove
from grammetry.config.corpus_files import list_corpus
from grammetry.config.plan import Plan
from grammetry.corpus.fetch_tagger import own_tagger
from grammetry.digests import digest_files, key, sha256
from grammetry.engine.own_measures import measure_digests
from grammetry.errors import InputError
from grammetry.models.fetch import own_folder
from grammetry.models.files import model_files, tokenizer_files
from grammetry.store.index import Index
from grammetry.store.paths import FRESH, Paths
from grammetry.store.records import portable, tagger_digest


def study_digest(plan: Plan) -> str:
    """Changes whenever anything changes that could change a result."""
    study = plan.study
    models = [*plan.models, *(c.labeller.model for c in plan.corpora.values() if c.labeller)]
    named = [name for c in plan.corpora.values() for name in (c.metadata, c.labels_file)]
    named += [name[5:] for name in study.curves.groupings if name.startswith("file:")]
    return key(
        study,
        [(_own_corpus(plan, name), _own_tagger(plan, name)) for name in plan.corpora],
        [own_model(plan, name) for name in models],
        [_own(lambda: Path(name).expanduser(), sha256) for name in filter(None, named)],  # noqa: B023
        measure_digests(study.measures),
        _code(),
    )


def start(plan: Plan) -> None:
    """The first job. It deletes the logs, and the files that are made before the study's check."""
    root = Path(Paths(plan).root)
    _delete([f"{root}/sources/*/*", f"{root}/words/*/*"])
    for path in (*root.glob(f"{FRESH}/*"), *root.glob("logs/*")):
        if path.name != "start_afresh.log":
            remove(path)


def clear(plan: Plan, patterns: list[str], checked: list[Path]) -> None:
    """Once the study has passed its check, delete all else that earlier runs made.

    Users put files of their own beside tables and figures, so those are deleted only by name.
    The tables that were `checked` are of this run already.
    """
    root, made = Path(Paths(plan).root), ["tables/provenance.json"]
    with suppress(OSError, InputError):
        made += Index.read(root / "index.json").outputs
    receipts = root / ".receipts"  # format 2 had a file here for each that it made
    made += [str(path.relative_to(receipts))[:-5] for path in receipts.glob("[tf]*s/**/*.json")]
    for path in (root / name for name in made):
        if path not in checked and ".." not in path.parts and path.is_relative_to(root):
            path.unlink(missing_ok=True)
    remove(receipts)
    _delete([*patterns, f"{root}/index.json"])


def check_unchanged(plan: Plan, digest: str) -> None:
    """Files that were edited during a run may have gone into some results and not into others."""
    if study_digest(plan) != digest:
        remove(Path(Paths(plan).root, FRESH, digest))
        raise changed_during_the_run()


def changed_during_the_run() -> InputError:
    return InputError(
        "The config, your files or grammetry itself changed while the study ran. Run the same "
        "command again; finished documents are kept."
    )


def _delete(patterns: Iterable[str]) -> None:
    """Delete what matches, what a kill left half-written, and the folders that are then empty."""
    for pattern in patterns:
        for path in [*Path().glob(pattern), *Path().glob(str(partial(Path(pattern))))]:
            if ".kept" not in path.parts:
                remove(path)
                with suppress(OSError):
                    os.removedirs(path.parent)


def own_model(plan: Plan, name: str) -> list[Any]:
    """Where an entry's weights and tokenizer come from and, if they are the user's, a digest."""
    entries, local = plan.study.define, plan.study.local_folder
    source, lender = entries.models[name].source, entries.tokenizer_source(name)

    def content(of: Any, files: Callable[[Path], list[Path]]) -> object:
        return _own(lambda: own_folder(of, local), lambda at: digest_files(files(at), at))

    return [
        source,
        lender,
        content(source, model_files),
        content(lender or source, tokenizer_files),
    ]


def _own_tagger(plan: Plan, corpus: str) -> object:
    name = plan.corpora[corpus].tagger
    return _own(lambda: own_tagger(name, plan.study.local_folder), tagger_digest)


def _own(find: Callable[[], Path | None], digest: Callable[[Path], str]) -> object:
    """The place and content of a user's file or folder. The job that reads it reports any fault."""
    with suppress(InputError, OSError):
        return (path := find()) and [portable(path), digest(path)]
    return None


def _own_corpus(plan: Plan, name: str) -> object:
    if (entry := plan.corpora[name]).path is None:
        return None
    path = Path(entry.path).expanduser()
    try:
        files, unread = list_corpus(path, entry.metadata)
        return digest_files(files, path if path.is_dir() else path.parent), unread
    except (InputError, OSError) as error:
        raise InputError(f"define.corpora.{name}.path: {error}") from None


def _code() -> list[str]:
    kinds = (".py", ".smk", ".yaml", ".html", ".css", ".js")
    return [
        digest_files(sorted(path for path in folder.rglob("[!.]*") if path.suffix in kinds), folder)
        for folder in (Path(grammetry.__file__).parent, grammetry.WORKFLOW.parent)
    ]
