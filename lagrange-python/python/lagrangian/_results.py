"""The results that are plain data. Their fields are those of the command line's JSON."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._pictures import Picture, plotted
from ._tables import Array, ByName, Naming, State, named_state


@dataclass(frozen=True, repr=False, eq=False)
class Printed:
    """A result that prints as the command line does."""

    _text: str

    def __repr__(self) -> str:
        return self._text.rstrip()


@dataclass(frozen=True, repr=False, eq=False)
class Derivation(Printed):
    """The equations of motion and what follows from them, in plain notation. A notebook typesets it."""

    coordinates: list[str]
    #: The first-order states.
    states: list[str]
    parameters: list[str]
    inputs: list[str]
    #: The `let` lines that a large model's expressions share.
    definitions: list[str]
    equations: list[str]
    constraints: list[str]
    momenta: dict[Any, str]
    #: With `p_x` for the momentum of `x`, if it has a short closed form.
    hamiltonian: str | None
    cyclic: list[str]
    conserved: list[str]
    #: The cost of one evaluation of the accelerations.
    operations: int | None
    #: All of it, for a document.
    latex: str
    markdown: str
    #: All of it, as a document of its own.
    latex_document: str
    #: In a worked solution, each step's `title` and `lines`.
    steps: list[dict[str, Any]] | None = None
    #: In a worked solution that has a Hamiltonian, the rate of each coordinate and of its momentum.
    hamilton_equations: list[str] | None = None
    #: In a worked solution, those that were `found` in closed form, and whether that list is `complete`.
    equilibria: dict[str, Any] | None = None

    def _repr_markdown_(self) -> str:
        return self.markdown

    def _repr_latex_(self) -> str:
        return self.latex


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Printed):
    """A system at one instant."""

    t: float
    #: An array that also takes names, fit to be `y0` of `solve_ivp`.
    state: State
    accelerations: dict[Any, float]
    #: Those of the first-order states.
    rates: dict[Any, float]
    multipliers: Array
    outputs: dict[str, float]
    energy: float
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class Response:
    """How each output follows each input that swings. The indices are those of a frequency, an output and an input."""

    #: In rad/s.
    frequency: Array
    #: A ratio.
    gain: Array
    #: In radians, above -π and up to π.
    phase: Array
    _svg: str | Exception = field(repr=False)

    def plot(self) -> Picture:
        """The Bode plot."""
        return plotted(self._svg)


@dataclass(frozen=True, repr=False, eq=False)
class Linearization(Printed):
    """dx/dt = A x + B u and y = C x + D u, for small changes about a state. It unpacks as `control.ss(*linear)`.

    For a model without outputs, y is the whole state.
    """

    state: State
    #: These show whether that state is at rest.
    accelerations: dict[Any, float]
    #: The names of x, u and y.
    states: list[str]
    inputs: list[str]
    outputs: list[str]
    A: Array
    B: Array
    C: Array
    D: Array
    #: Those of the motions that the constraints allow.
    eigenvalues: NDArray[np.complex128]
    warnings: list[str]
    #: If frequencies were given.
    response: Response | None = field(default=None, kw_only=True)

    def __iter__(self) -> Iterator[Array]:
        return iter((self.A, self.B, self.C, self.D))


@dataclass(frozen=True, repr=False, eq=False)
class Modes(Linearization):
    """An equilibrium, with the linear model there and its normal modes."""

    equilibrium: State
    #: The values that were found for the free inputs and parameters.
    free: dict[Any, float]
    #: None where that cannot be told.
    stable: bool | None
    #: In rad/s and ascending, with damping left out.
    frequencies: Array
    #: A row of the coordinates' amplitudes for each frequency.
    shapes: Array


@dataclass(frozen=True)
class Generated:
    """A solver that does not depend on lagrange."""

    source: str
    #: For C.
    header: str | None
    #: What it leaves out, such as events.
    warnings: list[str]


def with_arrays(found: dict[str, Any], naming: Naming) -> dict[str, Any]:
    """A result's fields, with NumPy's types for its states, vectors and matrices."""
    for name in found.keys() & {"state", "equilibrium"}:
        found[name] = named_state(np.array(list(found[name].values())), list(found[name]), naming)
    for name in found.keys() & {"accelerations", "rates", "free"}:
        found[name] = ByName(found[name], naming)
    for name in found.keys() & {"multipliers", "frequencies", "A", "B", "C", "D"}:
        found[name] = np.array(found[name], dtype=float)
    for name in found.keys() & {"eigenvalues", "floquet"}:
        found[name] = np.array([complex(*root) for root in found[name]], dtype=complex)
    if "A" in found and not found["outputs"]:
        found.update(outputs=list(found["states"]), C=np.eye(len(found["A"])), D=np.zeros_like(found["B"]))
    if "response" in found:
        frequency, gain, phase = (
            np.array([at[key] for at in found["response"]]) for key in ("frequency", "gain", "phase")
        )
        found["response"] = Response(frequency, gain, phase, found.pop("_svg"))
    if "shapes" in found:
        found["shapes"] = np.array(found["shapes"], dtype=float).reshape(-1, len(found["accelerations"]))
    return found
