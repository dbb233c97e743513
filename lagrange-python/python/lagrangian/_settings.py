"""Sorts a call's `params`, `start` and `inputs` into what a run can take and what needs a new derivation."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._tables import Array, Naming, Table, listed, named_state
from .errors import ModelError

if TYPE_CHECKING:
    from ._model import Model

#: Numbers or formulas by name, or a list in the model language, such as `"m = 2, l = 1/2"`.
Values: TypeAlias = Mapping[Any, Any] | str | None
#: Such values, or the whole state as an array, or a motion's table at one time.
Start: TypeAlias = Values | ArrayLike


def number(name: object, value: Any) -> float:
    try:
        result = float(value) if np.ndim(value) == 0 and not np.iscomplexobj(value) else math.nan
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise ModelError(f"`{name}` needs one finite number, but is given {value!r}")
    return result


def as_lists(values: Values, naming: Naming = str) -> list[str]:
    """In the model language. A float is written so that it is read back to the last bit."""
    if values is None or isinstance(values, str):
        return [values] if values else []
    if not isinstance(values, Mapping):
        raise ModelError(f'values go by name, as in {{"m": 2}}, but these are a {type(values).__name__}')
    entries = [
        f"{naming(key)} = {value if is_text(value) else repr(number(key, value))}" for key, value in values.items()
    ]
    return [", ".join(entries)] if entries else []


def takes_state(function: Callable[..., Any]) -> bool:
    """Whether it cannot do with the time alone."""
    if isinstance(function, np.ufunc):
        return function.nin > 1
    try:
        inspect.signature(function).bind(0.0)
    except TypeError:
        return True
    except ValueError:  # A built-in function need not tell.
        pass
    return False


class Steering:
    """Computes the inputs that are Python functions, and repeats those that are held beside them."""

    def __init__(self, model: Model, laws: Mapping[str, Any]) -> None:
        self.names, self.naming = model.state_names, model._name
        self.laws = [
            (model.inputs.index(name), name, law, callable(law) and takes_state(law)) for name, law in laws.items()
        ]

    def __call__(self, t: float, y: Array) -> list[tuple[int, float]]:
        values = []
        for position, name, law, needs_state in self.laws:
            value = (
                law(t, named_state(y.copy(), self.names, self.naming))
                if needs_state
                else law(t)
                if callable(law)
                else law
            )
            # A trial state may lie where the law is not a number, and the step is then tried again.
            values.append((position, value if isinstance(value, float) else number(name, np.squeeze(value))))
        return values


@dataclass
class Settings:
    """What `_native` makes a simulation from."""

    tolerance: float = 1e-10
    absolute_tolerance: list[float] | None = None
    method: str = "auto"
    max_step: float | None = None
    lyapunov: bool = False
    values: list[tuple[str, float]] = field(default_factory=list)
    whole_start: list[float] | None = None
    start_time: float | None = None
    steering: Steering | None = None

    def apply(self, model: Model, params: Values, start: Start, inputs: Mapping[Any, Any] | None = None) -> Model:
        """Takes over all that is only a number or a function, and gives the model with the rest put in."""
        for key in inputs or {}:
            if model._name(key) not in model.inputs:
                known = f"its inputs are {listed(model.inputs)}" if model.inputs else "declare one as `inputs { u }`"
                raise ModelError(f"the model has no input `{key}`; {known}")
        if not isinstance(params, Mapping):
            model, params = model.replace(params), {}
        given = {model._name(key): value for key, value in {**params, **(inputs or {})}.items()}
        # A `const` may add parameters and coordinates, so it comes first.
        constants = {name: value for name, value in given.items() if name not in (*model.params, *model.inputs)}
        model = model.replace({name: value for name, value in given.items() if name in constants or is_text(value)})
        laws = {name: value for name, value in given.items() if name not in constants and not is_text(value)}
        steered = {name: law for name, law in laws.items() if name in model.inputs}
        if any(map(callable, steered.values())):
            self.steering = Steering(model, steered)
            laws = {name: value for name, value in laws.items() if name not in steered}
        self.values += [(name, number(name, value)) for name, value in laws.items()]
        return self.apply_start(model, start)

    def apply_start(self, model: Model, start: Start) -> Model:
        if isinstance(start, Table):
            if np.ndim(start.t):
                raise ModelError("a start is one state, such as `motion(motion.t[-1])`, but this is a whole table")
            start = {name: start[name] for name in ("t", *model.state_names)}
        if start is None or isinstance(start, str):
            return model.replace(start=start)
        if not isinstance(start, Mapping):
            self.whole_start = whole_state(model.state_names, start)
            return model
        given: dict[Hashable, Any] = {model._name(key): value for key, value in start.items()}
        if any(map(is_text, given.values())) or not given.keys() <= {"t", *model.state_names}:
            return model.replace(start=given)
        if "t" in given:
            self.start_time = number("t", given.pop("t"))
        self.values += [(str(name), number(name, value)) for name, value in given.items()]
        return model


def is_text(value: object) -> bool:
    return isinstance(value, str)


def whole_state(names: Sequence[str], values: Any) -> list[float]:
    if np.shape(values) != (len(names),):
        raise ModelError(f"the state is [{listed(names)}], but the start has the shape {np.shape(values)}")
    return [number(name, value) for name, value in zip(names, values)]
