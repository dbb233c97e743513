"""The result of a run."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._pictures import Picture
from ._progress import Progress, shown
from ._settings import Settings
from ._tables import Array, ByName, Table, listed
from .errors import ModelError, RunError

if TYPE_CHECKING:
    from ._model import Model

#: The frames of a longer motion would lie too far apart to show it.
MOST_ANIMATED_STEPS = 100_000


@dataclass(frozen=True)
class Event:
    """Something that happened during a run. `event["x"]` is a value then; for an impact, the one after it."""

    #: That of the event, the stop or the constraint.
    name: str
    #: `crossing`, `stop`, `release`, `impact`, `stick` or `slip`.
    kind: str
    t: float
    state: Table

    def __getitem__(self, key: Any) -> float:
        return float(self.state[key])

    def __repr__(self) -> str:
        return f"<Event {self.name} ({self.kind}) at t={self.t:.9g}>"


class Motion(Table):
    """A motion, as a table at the ends of the steps or at `t_eval`. Call it for the table at any other times.

    Its columns are `t`, the state, the multipliers, the outputs and `energy`. A notebook shows its animation. It has
    the figures `method`, `steps`, `rejected_steps`, `evaluations`, `energy_drift`, `constraint_residual`, `lyapunov`
    and `lyapunov_uncertainty`, its `measures` and its `warnings`.
    """

    def __init__(self, model: Model, settings: Settings, until: float, native: _native.Motion, is_whole: bool) -> None:
        super().__init__(model._columns, (), model.state_names, model._name)
        self._model, self._settings, self._native = model, settings, native
        self._until: float | None = until
        if is_whole:
            self._dense = native
        summary = native.summary()
        #: The method that took the last step.
        self.method: str = summary["method"]
        self.steps: int = summary["steps"]
        self.rejected_steps: int = summary["rejected_steps"]
        self.evaluations: int = summary["evaluations"]
        #: The worst mismatch of energy gained and work done, over the energy that was exchanged.
        self.energy_drift: float = summary["energy_drift"]
        #: The worst violation of a held constraint at the end of a step.
        self.constraint_residual: float = summary["constraint_residual"]
        #: The largest Lyapunov exponent and its uncertainty, if they were asked for.
        self.lyapunov: float | None = summary["lyapunov"]
        self.lyapunov_uncertainty: float | None = summary["lyapunov_uncertainty"]
        #: The model's measures of this run. One whose condition never held is not a number.
        self.measures: dict[Any, float] = ByName(summary["measures"], model._name)
        #: `sensitivity["k"]["x"]` is the derivative of the final x by k, for each name that was asked for.
        self.sensitivity: dict[Any, dict[Any, float]] = ByName(
            {name: ByName(slopes, model._name) for name, slopes in summary.get("sensitivity", {}).items()}, model._name
        )
        self.warnings: list[str] = summary["warnings"]
        self._end: float = summary["t"]

    @cached_property
    def _dense(self) -> _native.Motion:
        """A pickle, and a run with `t_eval`, keep only their tables. The same run gives the same motion again."""
        until = self._end if self._until is None else self._until
        native, interruption = self._model._native.simulate(self._settings, until, None, None)
        if interruption:
            raise interruption
        reached = native.summary()
        if reached["t"] != self._end and (failure := native.failure()):
            raise failure
        # An interrupted run is made again only up to its end, and so with other steps.
        tolerance = math.sqrt(self._settings.tolerance) * np.abs(self.end.y).max()
        if np.abs(list(reached["state"].values()) - self.end.y).max() > tolerance:
            raise RunError("this motion cannot be made again to sample it; has an input's function changed?")
        return native

    def __getstate__(self) -> dict[str, Any]:
        tables = {name: getattr(self, name) for name in ("_state", "_whole", "_events", "end")}
        return {name: value for name, value in {**vars(self), **tables}.items() if name not in ("_native", "_dense")}

    def _rows(self, width: int) -> Array:
        return self._native.rows(None, width).reshape(-1, width).T

    @cached_property
    def _state(self) -> Array:
        """The time and the state come much quicker than the other columns."""
        return self._rows(1 + len(self._state_names))

    @cached_property
    def _whole(self) -> Array:
        return self._rows(len(self._model._columns))

    def _column(self, position: int) -> Array:
        return (self._state if position < len(self._state) else self._whole)[position]

    def _table(self, columns: Any) -> Table:
        return Table(self._model._columns, columns, self._state_names, self._naming)

    def _sampled(self, native: _native.Motion, t: ArrayLike) -> Table:
        times, width = np.asarray(t, dtype=float), len(self._model._columns)
        return self._table(native.rows(times.ravel(), width).reshape(-1, width).T.reshape(width, *times.shape))

    def __call__(self, t: ArrayLike) -> Table:
        """The table at any time or times of the run, as exact as the run itself."""
        return self._sampled(self._dense, t)

    @cached_property
    def end(self) -> Table:
        """The values at the time reached. As `start`, they make another run go on from there."""
        return self._sampled(self._native, self._end)

    @cached_property
    def _events(self) -> tuple[list[tuple[str, str]], Array]:
        width = len(self._model._columns)
        return self._native.events(), self._native.event_rows(width).reshape(-1, width)

    @cached_property
    def events(self) -> list[Event]:
        """In the order of their times. A stop comes last."""
        return [Event(name, kind, float(row[0]), self._table(row)) for (name, kind), row in zip(*self._events)]

    def at_events(self, name: str | None = None) -> Table:
        """The table at all events, or at those of one name, with the further columns `event` and `kind`."""
        known = self._model._event_names
        if name is not None and name not in known:
            raise ModelError(f"the model has no event `{name}`; it has {listed(known) or 'none'}")
        labels, rows = np.array(self._events[0], dtype=str).reshape(-1, 2), self._events[1]
        chosen = slice(None) if name is None else labels[:, 0] == name
        names, columns = [*self._model._columns, "event", "kind"], [*rows[chosen].T, *labels[chosen].T]
        return Table(names, columns, self._state_names, self._naming)

    def plot(self, *y: Any, x: Any = "t") -> Picture:
        """Plots these columns, or else the coordinates, against the time or another column."""
        across, names = self._naming(x), [self._naming(key) for key in y]
        svg = self._dense.plot(across, names, False)
        return Picture("svg", svg, {"png": lambda: self._dense.plot(across, names, True)})

    def animate(self, seconds: float | None = None, *, progress: Progress = None) -> Picture:
        """A looping GIF of the model's scene, or else of its phase portrait. By default it plays 3 to 20 seconds."""
        with shown(progress) as show:
            return Picture("gif", self._dense.gif(seconds, show))

    def _repr_html_(self) -> str | None:
        return self._dense.player() if self.steps <= MOST_ANIMATED_STEPS else None

    def __repr__(self) -> str:
        return f"<Motion to t={self._end:.9g} in {self.steps} steps of {self.method}: {listed(list(self))}>"
