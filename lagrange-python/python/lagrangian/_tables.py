"""Arrays by name."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .errors import UnknownName

if TYPE_CHECKING:
    from pandas import DataFrame as _DataFrame  # type: ignore[import]

Array: TypeAlias = NDArray[np.float64]
#: Gives a model's own name for any spelling of it, or for a SymPy object.
Naming: TypeAlias = Callable[[Hashable], str]

MOST_LISTED = 24


def listed(names: Sequence[str]) -> str:
    return ", ".join([*names[:MOST_LISTED], "…"] if len(names) > MOST_LISTED else names)


def unknown(key: Hashable, names: Sequence[str]) -> UnknownName:
    return UnknownName(f"there is no `{key}` here; the names are {listed(names)}")


class ByName(dict[Any, Any]):
    """Values under the model's own names, which any other key for them finds too."""

    def __init__(self, entries: Any, naming: Naming) -> None:
        super().__init__(entries)
        self._naming = naming

    def __missing__(self, key: Hashable) -> Any:
        if self._naming(key) not in self:
            raise unknown(key, list(self))
        return self[self._naming(key)]


class State(np.ndarray):
    """The coordinates, the velocities and the first-order states as one array, which also takes their names."""

    # An array that is computed from a state has no names.
    _names: Sequence[str] = ()
    _naming: Naming = str

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str) and not hasattr(key, "free_symbols"):
            return self.view(np.ndarray)[key]
        name = self._naming(key)
        if name not in self._names:
            raise unknown(key, self._names)
        return self.view(np.ndarray)[self._names.index(name)]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        plain = np.asarray(array)
        return plain if plain.ndim else plain[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return named_state, (np.asarray(self), self._names, self._naming)

    def __repr__(self) -> str:
        if not self._names:
            return repr(np.asarray(self))
        return f"State({listed([f'{name}={value:.9g}' for name, value in zip(self._names, self.tolist())])})"


def named_state(values: Array, names: Sequence[str], naming: Naming) -> State:
    state = values.view(State)
    state._names, state._naming = names, naming
    return state


class Table(Mapping[Any, Any]):
    """Arrays of one shape, by name. `table["dot(x)"]` and `table["x_dot"]` are the same one.

    The table of a single time has numbers in place of arrays.
    """

    def __init__(
        self, names: Sequence[str], columns: Sequence[Any], state_names: Sequence[str], naming: Naming
    ) -> None:
        self._columns = columns
        self._state_names = state_names
        self._naming = naming
        self._positions: dict[str, int] = {}
        for position, name in enumerate(names):
            self._positions.setdefault(name, position)

    def _column(self, position: int) -> Any:
        return self._columns[position]

    def __getitem__(self, key: Hashable) -> NDArray[Any] | Any:
        name = self._naming(key)
        if name not in self._positions:
            raise unknown(key, list(self))
        return self._column(self._positions[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    # A mapping's own comparison cannot take arrays.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @property
    def t(self) -> Array | Any:
        """The times."""
        return self._column(self._positions["t"])

    @property
    def y(self) -> Array:
        """The state as SciPy has it: its first index is that of the model's `state_names`."""
        return np.array([self._column(self._positions[name]) for name in self._state_names])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.y, dtype)

    def to_pandas(self) -> _DataFrame:
        """With a row for each time or run."""
        import pandas  # type: ignore[import]

        return pandas.DataFrame({name: np.ravel(self._column(position)) for name, position in self._positions.items()})

    def __repr__(self) -> str:
        if np.ndim(self.t) == 0:
            values = [f"{name}={self._column(position)}" for name, position in self._positions.items()]
            return f"<{type(self).__name__} {listed(values)}>"
        return f"<{type(self).__name__} of shape {np.shape(self.t)}: {listed(list(self))}>"
