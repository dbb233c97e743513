"""A grid of runs, on this machine or through an executor."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._settings import Settings
from ._tables import Array, Table
from .errors import ModelError, warn, with_result

if TYPE_CHECKING:
    from ._model import Model

Block: TypeAlias = dict[str, Any]
Show: TypeAlias = Callable[[float], object] | None

#: A task of Dask costs some milliseconds.
SECONDS_OF_A_BLOCK = 0.25
SECONDS_OF_A_TRIAL = 0.02
FEWEST_BLOCKS, MOST_BLOCKS = 8, 4096
#: Fewer runs would leave SIMD lanes empty.
SMALLEST_BLOCK = 8


def axis(key: str, values: ArrayLike) -> list[float]:
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind in "cSU":
        raise ModelError(f"`{key}` needs a flat list of real numbers to sweep over, but is given {values!r}")
    numbers = array.astype(float)
    if not np.isfinite(numbers).all():
        raise ModelError(f"the values of `{key}` must be finite")
    return list(numbers.tolist())


@dataclass(frozen=True)
class Job:
    """A whole sweep. A worker unpickles it for each block, and derives its model only once."""

    model: Model
    settings: Settings
    until: float
    axes: list[tuple[str, list[float]]]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(values) for _, values in self.axes)

    def run(self, first: int, last: int, threads: int, show: Show = None) -> tuple[Block, BaseException | None]:
        return self.model._native.sweep(self.settings, self.until, self.axes, (first, last), threads, show)


def run_block(job: Job, first: int, last: int) -> Block:
    """On one thread, since the executor decides how many work at once."""
    block, interruption = job.run(first, last, 1)
    if interruption:
        raise interruption
    return block


def trial(job: Job, runs: int, blocks: list[Block]) -> tuple[int, float]:
    """Makes the first few runs here. Gives how many they were, and the seconds for one."""
    done, size = 0, 1
    while True:
        began = time.perf_counter()
        blocks.append(run_block(job, done, done + size))
        done, spent = done + size, time.perf_counter() - began
        # The very first run includes the compilation.
        if spent > SECONDS_OF_A_TRIAL and size > 1 or done + SMALLEST_BLOCK * size > runs // FEWEST_BLOCKS:
            return done, spent / size
        size *= SMALLEST_BLOCK


def share_out(job: Job, executor: Executor, blocks: list[Block], show: Show) -> None:
    runs = math.prod(job.shape)
    done, seconds = trial(job, runs, blocks)
    count = min(max((runs - done) * seconds / SECONDS_OF_A_BLOCK, FEWEST_BLOCKS), MOST_BLOCKS)
    size = max(math.ceil((runs - done) / count), SMALLEST_BLOCK)
    futures = []
    try:
        for first in range(done, runs, size):
            futures.append(executor.submit(run_block, job, first, min(first + size, runs)))
        for future in as_completed(futures):
            blocks.append(future.result())
            done += len(blocks[-1]["runs"])
            if show:
                show(done / runs)
    finally:
        for future in futures:
            future.cancel()


class Sweep(Table):
    """The end of each run of a grid. Every array has the grid's shape, with its axes in the order that was given.

    The columns are `t`, the state, the outputs, the measures, the values that were varied, and `status`. A start that
    was varied is named as `x_start`.
    """

    def __init__(self, job: Job, names: list[str], blocks: list[Block]) -> None:
        #: The number of values on each axis.
        self.shape = job.shape
        varied, ended = names[1 : 1 + len(job.axes)], names[2 + len(job.axes) :]
        runs = math.prod(self.shape)
        ends, failed, status = np.full((len(ended), runs), np.nan), np.zeros(runs, bool), np.empty(runs, object)
        status.fill("not run")
        for block in blocks:
            ends[:, block["runs"]] = block["ends"].reshape(-1, len(ended)).T
            failed[block["runs"]] = block["failed"]
            status[block["runs"]] = np.array(block["words"], object)[block["statuses"]]
        #: `ok`, `stopped: NAME`, `failed: reason`, or after an interruption `not run`.
        self.status: NDArray[np.object_] = status.reshape(self.shape)
        #: Where a run could not go on. Its values are those at the time `t` that it reached.
        self.failed: NDArray[np.bool_] = failed.reshape(self.shape)
        self.warnings: list[str] = _native.sweep_warnings([block["doubts"] for block in blocks])
        if failed.any():
            self.warnings.append(
                f"{failed.sum()} of {runs} runs ended early, as `.failed` marks; the first {status[failed.argmax()]}"
            )
        grid = np.meshgrid(*(values for _, values in job.axes), indexing="ij")
        columns = [*grid, *ends.reshape(len(ended), *self.shape), self.status]
        super().__init__([*varied, *ended, "status"], columns, job.model.state_names, job.model._name)
        #: If they were asked for, the events of all runs. `run` is a position in the flattened grid.
        self.events: Table | None = events(job, dict(zip(varied, grid)), blocks) if job.settings.sweeps_events else None


def events(job: Job, grid: dict[str, Array], blocks: list[Block]) -> Table:
    labels, model = [label for block in blocks for label in block["events"]], job.model
    runs = np.array([label[0] for label in labels], dtype=int)
    names, kinds = np.array([label[1:] for label in labels], dtype=str).reshape(-1, 2).T
    rows = np.concatenate([np.empty(0), *(block["event_rows"] for block in blocks)]).reshape(-1, len(model._columns))
    columns = [runs, *(values.ravel()[runs] for values in grid.values()), names, kinds, *rows.T]
    order = np.argsort(runs, kind="stable")
    header = ["run", *grid, "event", "kind", *model._columns]
    return Table(header, [column[order] for column in columns], model.state_names, model._name)


def sweep(job: Job, executor: Executor | None, threads: int | None, show: Show) -> Sweep:
    if threads is not None and not 1 <= threads <= 4096:
        raise ModelError(f"the number of threads must lie between 1 and 4096, but is {threads}")
    if hasattr(executor, "get_executor"):
        raise ModelError("a Dask client is no executor; pass its `get_executor()`")
    names = job.model._native.sweep_columns(job.settings, job.axes)
    blocks: list[Block] = []
    interruption: BaseException | None = None
    if executor is None:
        block, interruption = job.run(0, math.prod(job.shape), threads or 0, show)
        blocks.append(block)
    else:
        try:
            share_out(job, executor, blocks, show)
        except BaseException as cause:  # noqa: BLE001 (it is raised below, with the runs so far)
            interruption = cause
    result = Sweep(job, names, blocks)
    if interruption:
        raise with_result(interruption, "sweep", result)
    warn(result.warnings)
    return result
