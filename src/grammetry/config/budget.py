"""The bound on activations on disk, when each block is deleted once it is measured."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from grammetry.config.plan import Plan
from grammetry.config.sizes import Shape, block_size

Store = TypeVar("Store")


def slots(plan: Plan) -> int | None:
    """How many stores may be on disk at once, by the config alone; None if none is deleted."""
    settings = plan.study.activations
    if settings.mode != "delete":
        return None
    largest = max(
        block_size(
            plan, run.sample, plan.document_blocks(run.sample)[0], Shape.of(plan.models[run.model])
        ).store_bytes
        for run in plan.extractions
    )
    return settings.max_blocks or max(int(settings.max_gb * 1e9 // largest), 1)


def waits(
    on_disk: Sequence[Store], to_write: Sequence[Store], slots: int
) -> Iterator[tuple[Store, Store]]:
    """Pairs of a store to write and a store that must be gone by then.

    Each store waits for the one `slots` places before it, those on disk coming first. That makes
    one lane a slot, so no order of jobs can write a store too many. If the disk already holds too
    many, the first of each lane waits for that surplus as well.
    """
    surplus = on_disk[:-slots]
    stores = [*on_disk[-slots:], *to_write]
    for index in range(len(stores) - len(to_write), len(stores)):
        if index >= slots:
            yield stores[index], stores[index - slots]
        if index < 2 * slots:
            yield from ((stores[index], old) for old in surplus)
