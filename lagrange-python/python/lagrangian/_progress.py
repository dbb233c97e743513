"""Shows how far a long call has come."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

#: None shows a bar on a terminal and in a notebook, True anywhere, False nowhere. A function is told the share done.
Progress: TypeAlias = Callable[[float], object] | bool | None

SECONDS_BEFORE_SHOWN = 1.0
SECONDS_BETWEEN_UPDATES = 0.25
CELLS = 30


class Bar:
    """One line, which a short call never shows."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.due = self.began + SECONDS_BEFORE_SHOWN
        self.width = 0

    def __call__(self, share: float) -> None:
        now = time.monotonic()
        if now < self.due:
            return
        self.due = now + SECONDS_BETWEEN_UPDATES
        spent = now - self.began
        if share > 0:
            self.write(f"[{'#' * int(CELLS * share):.<{CELLS}}] {share:4.0%}, {spent * (1 - share) / share:.0f} s left")
        else:
            self.write(f"working for {spent:.0f} s")

    def write(self, line: str) -> None:
        # A notebook would keep a red band for what went to standard error.
        stream = sys.stdout if in_notebook() else sys.stderr
        print(f"\r{line:<{self.width}}\r", end="", file=stream, flush=True)
        self.width = len(line)


def in_notebook() -> bool:
    return type(sys.stdout).__module__.startswith("ipykernel")


def is_watched() -> bool:
    return in_notebook() or sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def shown(progress: Progress) -> Iterator[Callable[[float], object] | None]:
    """The callback for a call. It is told a share that is not a number for as long as that is unknown."""
    if callable(progress):
        yield lambda share: math.isnan(share) or progress(share)
        progress(1.0)
    elif progress or progress is None and is_watched():
        bar = Bar()
        try:
            yield bar
        finally:
            if bar.width:
                bar.write("")
    else:
        yield None
