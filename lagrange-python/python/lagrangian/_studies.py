"""Periodic motions, and branches of these or of equilibria."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._pictures import Picture, plotted
from ._results import Printed, with_arrays
from ._settings import by_name, names_of, number
from ._tables import Array, Naming, State
from .errors import ModelError, warn, with_result

if TYPE_CHECKING:
    from pandas import DataFrame as _DataFrame  # type: ignore[import]

Point = TypeVar("Point")


@dataclass(frozen=True, eq=False)
class Stationary:
    """An equilibrium on a branch. Its fields are those of `Modes`."""

    #: The varied value.
    value: float
    equilibrium: State
    free: dict[Any, float]
    #: At a change, the verdict after it.
    stable: bool | None
    frequencies: Array
    eigenvalues: NDArray[np.complex128]


@dataclass(frozen=True, eq=False)
class Orbit:
    """A periodic motion. `simulate(orbit.period, orbit.state)` runs it once."""

    #: At the start time.
    state: State
    period: float
    #: The multipliers, by falling modulus.
    floquet: NDArray[np.complex128]
    #: Whether none of those lies outside the unit circle. At a change of a branch, the verdict after it.
    stable: bool
    #: The `name`, `kind`, `t` and `state` of each event in one period.
    events: list[dict[str, Any]]
    #: On a branch, the varied value.
    value: float | None = None


@dataclass(frozen=True, repr=False, eq=False)
class Branch(Printed, Generic[Point]):
    """Equilibria or periodic motions that follow each other as a value varies."""

    varied: str
    #: A point each time that a listed value is passed.
    branch: list[Point]
    #: A point wherever the stability changes.
    changes: list[Point]
    warnings: list[str]
    _table: tuple[list[str], list[list[float]]]
    _svg: str | Exception | None = None

    def to_pandas(self) -> _DataFrame:
        """With a row for each point of the branch."""
        import pandas  # type: ignore[import]

        return pandas.DataFrame(self._table[1], columns=self._table[0])

    def plot(self) -> Picture:
        """The bifurcation diagram of equilibria."""
        return plotted(self._svg or ModelError("a branch of periodic motions has no diagram; plot its `to_pandas()`"))


def as_branch(found: dict[str, Any], point: Callable[..., Point], naming: Naming) -> Branch[Point]:
    """If it ends early, the exception has the `branch` so far."""
    failure = found.pop("_failure")
    for name in ("branch", "changes"):
        found[name] = [point(**with_arrays(fields, naming)) for fields in found[name]]
    branch: Branch[Point] = Branch(**found)
    if failure:
        raise with_result(failure, "branch", branch)
    warn(branch.warnings)
    return branch


def aims(
    naming: Naming, steady: Any, free: Any, hold: Mapping[Any, float] | None
) -> tuple[list[str], list[str], list[tuple[str, float]]]:
    held = [(name, number(name, value)) for name, value in by_name(naming, hold or {}).items()]
    return names_of(naming, steady), names_of(naming, free), held
