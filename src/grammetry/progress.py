"""Progress as log lines, which read as well in a cluster's log as on a terminal."""

import logging
import time
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import TypeVar

T = TypeVar("T")
log = logging.getLogger("grammetry")

EVERY_SECONDS = 20


def progress(items: Iterable[T], total: int | None = None, unit: str = "documents") -> Iterator[T]:
    """Yield the items, and say now and then how many are done and how long the rest may take."""
    start = said = time.monotonic()
    total = total or length_hint(items)
    for done, item in enumerate(items, 1):
        yield item
        now = time.monotonic()
        if now - said >= EVERY_SECONDS and done < total:
            left = (now - start) / done * (total - done)
            log.info("%d of %d %s, about %.0f s to go", done, total, unit, left)
            said = now
