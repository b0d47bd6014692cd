"""When each block may have its forward passes: once the study is checked, and the disk has room.

A block's turn is an empty file, which the rule `await_turn` makes and the block's job takes as an
input. Only a block with work to do asks for that rule, so a finished block never waits or reruns.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from grammetry.atomic import partial
from grammetry.config.plan import Run
from grammetry.config.sizes import slots
from grammetry.pipeline.inputs import Inputs
from grammetry.store.keys import key
from grammetry.store.paths import kept_folder
from grammetry.store.receipts import Receipts

T = TypeVar("T")
Block = tuple[Run, str]


def waits(on_disk: Sequence[T], to_write: Sequence[T], slots: int) -> Iterator[tuple[T, T]]:
    """Pairs of a store to write and a store that must be gone by then.

    Each store waits for the one `slots` places before it, those on disk coming first. That makes
    `slots` queues (lanes), each with one store on disk at a time, in whatever order jobs run. If
    the disk already holds too many, the first of each lane waits for that surplus as well.
    """
    surplus = on_disk[:-slots]
    stores = [*on_disk[-slots:], *to_write]
    for index in range(len(stores) - len(to_write), len(stores)):
        if index >= slots:
            yield stores[index], stores[index - slots]
        if index < 2 * slots:
            yield from ((stores[index], old) for old in surplus)


class Turns:
    """The state of the study's folder as the run begins, read only when it is asked for."""

    def __init__(self, inputs: Inputs, history: Path) -> None:
        """`history` is a file whose time says since when Snakemake's records can be trusted."""
        self._inputs, self._plan, self._paths = inputs, inputs.plan, inputs.paths
        self._root, self._since = Path(inputs.paths.root), history.stat().st_mtime
        self._receipts, self._mode = Receipts(self._root), inputs.study.activations.mode
        self.pattern = f"{self._root}/.turns/{{variant}}/{{sample}}/{{model}}/{{block}}"

    def file(self, run: Run, block: str) -> str:
        """The block's turn. The topic probe's means are small, so their blocks share one."""
        if self._plan.samples[run.sample].purpose == "topics":
            block = "0-0"
        return self.pattern.format(block=block, **vars(run))

    def is_due(self, run: Run, block: str) -> bool:
        """Whether the job that runs the model on this block may have something to do."""
        if not Path(self.file(run, block)).exists():
            return True
        if self._plan.samples[run.sample].purpose == "topics":
            return not self._is_made(f"{self._paths.root}/means/{run.folder}/{block}")
        if self._mode == "stream":
            return not all(map(self._is_made, self._paths.geometry(run, block)))
        return (run, block) in self._unmeasured and (run, block) not in self._stored

    def earlier(self, run: Run, block: str) -> list[str]:
        """The geometry that must be made, and its states deleted, before this block is written."""
        return [
            path for other in self._lanes.get((run, block), []) for path in self._readers(other)
        ]

    def only_for(self, run: Run) -> str | None:
        """The key of the geometry that states are made for, if they are deleted afterwards."""
        if self._mode != "delete":
            return None
        return key([self._inputs.geometry(reader) for reader in self._plan.extractions[run]])

    @cached_property
    def in_the_way(self) -> list[Path]:
        """The states on disk that no job of this run will read or finish."""
        wanted = {self._store(block) for block in self._stored}
        wanted |= {partial(self._store(b)) for b in self._unmeasured if b not in self._stored}
        stores = (path for path in self._root.glob("activations/[!.]*/*/*/*") if path.is_dir())
        return [kept_folder(self._root, "activations"), *sorted(set(stores) - wanted)]

    @cached_property
    def _unmeasured(self) -> dict[Block, None]:
        """The blocks whose geometry is not all made, in the order of the plan."""
        plan = self._plan
        blocks = ((run, b) for run in plan.extractions for b in plan.document_blocks(run))
        return dict.fromkeys(b for b in blocks if not all(map(self._is_made, self._readers(b))))

    @cached_property
    def _stored(self) -> dict[Block, None]:
        """Those of them whose states are on disk and can be used."""

        def usable(block: Block) -> bool:
            receipt = self._receipts.read(self._store(block))
            serves = receipt and receipt.only_for in (None, self.only_for(block[0]))
            turn = Path(self.file(*block)).exists()
            return bool(serves) and turn and self._is_made(str(self._store(block)))

        return dict.fromkeys(filter(usable, self._unmeasured))

    @cached_property
    def _lanes(self) -> dict[Block, list[Block]]:
        lanes: dict[Block, list[Block]] = {}
        if count := slots(self._plan):
            to_write = [block for block in self._unmeasured if block not in self._stored]
            to_write.sort(key=lambda block: not partial(self._store(block)).exists())  # begun first
            for block, before in waits(list(self._stored), to_write, count):
                lanes.setdefault(block, []).append(before)
        return lanes

    def _readers(self, block: Block) -> list[str]:
        """The geometry files that are measured from a block's states."""
        runs = self._plan.extractions[block[0]]
        return [path for run in runs for path in self._paths.geometry(run, block[1])]

    def _store(self, block: Block) -> Path:
        return Path(self._paths.states(*block))

    def _is_made(self, name: str) -> bool:
        path = Path(name)
        receipt = self._receipts.read(path)
        if not (receipt and receipt.key == self._inputs.costly_key(name) and path.exists()):
            return False
        return self._receipts.place(path).stat().st_mtime >= self._since
