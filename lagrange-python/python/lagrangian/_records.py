"""Tables of inputs and measurements, and fits to them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._pictures import Picture, plotted
from ._results import Printed
from ._settings import by_name
from ._tables import Naming
from .errors import ModelError

#: A table's file, or its columns by name, as in a dictionary or pandas' `DataFrame`. NaN is an empty cell.
Record: TypeAlias = str | os.PathLike[str] | Mapping[Any, ArrayLike]


@dataclass(frozen=True, repr=False, eq=False)
class Fit(Printed):
    """The values that bring a model's motion nearest to measurements."""

    values: dict[Any, float]
    #: Their standard errors, or `None` for those that are undetermined.
    errors: dict[Any, float | None]
    #: The residual of each measured column.
    rms: dict[Any, float]
    #: Every name in a combination that the data cannot fix.
    undetermined: list[str]
    warnings: list[str]
    _svg: str | Exception

    def plot(self) -> Picture:
        """The data and the fitted motion."""
        return plotted(self._svg)


def as_table(record: Record, naming: Naming) -> str | list[tuple[str, list[float]]]:
    if isinstance(record, str | os.PathLike):
        return os.fspath(record)
    columns = by_name(naming, record)
    for name, values in columns.items():
        if np.ndim(values) != 1 or len(values) != len(next(iter(columns.values()))):
            raise ModelError(
                f"a table's columns are lists of one length, but `{name}` has the shape {np.shape(values)}"
            )
    return [(name, numbers(name, values)) for name, values in columns.items()]


def numbers(name: str, values: ArrayLike) -> list[float]:
    try:
        return [float(value) for value in np.asarray(values, dtype=float)]
    except (TypeError, ValueError) as cause:
        raise ModelError(f"the column `{name}` must hold numbers: {cause}") from None
