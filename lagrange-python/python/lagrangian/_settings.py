"""Sorts a call's `params`, `start` and `inputs` into what a run can take and what needs a new derivation."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._tables import Array, Naming, State, Table, listed, named_state
from .errors import ModelError

if TYPE_CHECKING:
    from ._model import Model

#: Numbers or formulas by name, or a list in the model language, such as `"m = 2, l = 1/2"`.
Values: TypeAlias = Mapping[Any, Any] | str | None
#: Such values, or the whole state as an array, or a motion's table at one time.
Start: TypeAlias = Values | ArrayLike
#: Numbers, formulas or functions by name, or the function of a model's only input.
Inputs: TypeAlias = Mapping[Any, Any] | Callable[..., Any] | None
Until: TypeAlias = float | tuple[float, float]


def number(name: object, value: Any) -> float:
    try:
        result = float(value) if np.ndim(value) == 0 and not np.iscomplexobj(value) else math.nan
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        advice = f"; the members of a family go by their names, such as `{name}1`" if isinstance(value, list) else ""
        raise ModelError(f"`{name}` needs one finite number, but is given {value!r}{advice}")
    return result


def by_name(naming: Naming, *groups: Any) -> dict[str, Any]:
    """The entries of mappings or of pandas' series, under the model's own names. Each may be given once."""
    entries = {}
    for group in groups:
        if not hasattr(group, "items"):
            raise ModelError(f'values go by name, as in {{"m": 2}}, but these are of the type {type(group).__name__}')
        for key, value in group.items():
            if naming(key) in entries:
                raise ModelError(f"`{naming(key)}` is given twice")
            entries[naming(key)] = value
    return entries


def names_of(naming: Naming, keys: Any) -> list[str]:
    """Of one key or several."""
    return [naming(key) for key in (keys if isinstance(keys, list | tuple) else [keys])]


def as_lists(values: Values, naming: Naming = str) -> list[str]:
    """In the model language. A float is written so that it is read back to the last bit."""
    if values is None or isinstance(values, str):
        return [values] if values else []
    given = by_name(naming, values).items()
    entries = [
        f"{name} = {as_text(value, naming) if is_formula(value) else repr(number(name, value))}"
        for name, value in given
    ]
    return [", ".join(entries)] if entries else []


def takes_state(function: Callable[..., Any]) -> bool:
    """Whether it cannot do with the time alone, or calls its second argument `state`."""
    if isinstance(function, np.ufunc):
        return function.nin > 1
    try:
        signature = inspect.signature(function)
        signature.bind(0.0)
    except TypeError:
        return True
    except ValueError:  # A built-in function need not tell.
        return False
    return list(signature.parameters)[1:2] == ["state"]


class Steering:
    """Computes the inputs that are Python functions, and repeats those that are held beside them."""

    def __init__(self, model: Model, laws: Mapping[str, Any]) -> None:
        self.names, self.naming, self.laws = model.state_names, model._name, laws
        self.positions = [model.inputs.index(name) for name in laws]
        self.of_state = {name for name, law in laws.items() if callable(law) and takes_state(law)}

    def value(self, name: str, t: float, y: Array) -> float:
        value = self.laws[name]
        if name in self.of_state:
            value = value(t, named_state(y.copy(), self.names, self.naming))
        elif callable(value):
            value = value(t)
        if np.size(value) != 1 or np.asarray(value).dtype.kind not in "biuf":
            return number(name, value)
        # A trial state may lie where the law is not finite, and the step is then tried again.
        return float(np.asarray(value).item())

    def __call__(self, t: float, y: Array) -> list[tuple[int, float]]:
        return [(position, self.value(name, t, y)) for position, name in zip(self.positions, self.laws)]


@dataclass
class Settings:
    """What `_native` makes a simulation from."""

    tolerance: float = 1e-10
    absolute_tolerance: list[float] | None = None
    method: str = "auto"
    max_step: float | None = None
    lyapunov: bool = False
    sweeps_events: bool = False
    sensitivity: list[str] = field(default_factory=list)
    values: list[tuple[str, float]] = field(default_factory=list)
    whole_start: list[float] | None = None
    start_time: float | None = None
    steering: Steering | None = None

    def apply(
        self, model: Model, params: Values, start: Start, inputs: Inputs = None, swept: Sequence[str] = ()
    ) -> Model:
        """Takes over all that is only a number or a function, and gives the model with the rest put in."""
        if params is None or isinstance(params, str):
            model, params = model.replace(params), {}
        given = by_name(model._name, params, named_inputs(model, inputs))
        for name in given.keys() & swept:
            raise ModelError(f"`{name}` is both swept and given")
        # What is neither a parameter nor an input may be a `const`, which takes a new derivation as a formula does.
        is_direct = {name: not is_formula(it) and name in (*model.params, *model.inputs) for name, it in given.items()}
        model = model.replace({name: value for name, value in given.items() if not is_direct[name]})
        direct = {name: value for name, value in given.items() if is_direct[name]}
        model = model._without_formulas([*direct, *swept])
        laws = {name: law for name, law in direct.items() if name in model.inputs}
        if any(map(callable, laws.values())):
            if set(swept) & set(model.inputs):
                raise ModelError("an input cannot be swept while one is a function; write that law as a formula")
            self.steering = Steering(model, laws)
            direct = {name: value for name, value in direct.items() if name not in laws}
        self.values += [(name, number(name, value)) for name, value in direct.items()]
        return self.apply_start(model, start, swept)

    def apply_start(self, model: Model, start: Start, swept: Sequence[str]) -> Model:
        if start is None or isinstance(start, str):
            return model.replace(start=start)
        if isinstance(start, Table) and np.ndim(start.t):
            raise ModelError("a start is one state, such as `motion.end`, but this is a whole table")
        if isinstance(start, State) and start._names:
            start = dict(zip(start._names, start.tolist()))
        if not hasattr(start, "items"):
            self.whole_start = whole_state(model.state_names, start)
            return model
        given = without_derived(model, by_name(model._name, start))
        if given.keys() & swept and not given.keys() >= set(model.state_names):
            raise ModelError(f"`{min(given.keys() & swept)}` is both swept and given")
        if any(map(is_formula, given.values())) or not given.keys() <= {"t", *model.state_names}:
            return model.replace(start=given)
        if "t" in given:
            self.start_time = number("t", given.pop("t"))
        self.values += [(name, number(name, value)) for name, value in given.items()]
        return model

    def set_span(self, until: Until) -> float:
        """Gives the time at which the run ends."""
        if np.shape(until) not in ((), (2,)):
            raise ModelError("`until` is the time at which the run ends, or (start, end); other times go into `t_eval`")
        *first, last = np.ravel(until).astype(float).tolist()
        if first and self.start_time not in (None, *first):
            raise ModelError(f"the start is at t = {self.start_time}, but the span of time begins at t = {first[0]}")
        self.start_time = first[0] if first else self.start_time
        return float(last)

    def set_absolute_tolerance(self, model: Model, atol: ArrayLike | None) -> None:
        names = [*model.coordinates, *model.state_names[2 * len(model.coordinates) :]]
        if atol is None:
            return
        if np.shape(atol) not in ((), (len(names),)):
            raise ModelError(f"`atol` is one number, or one for each of [{listed(names)}], which its velocity shares")
        self.absolute_tolerance = np.full(len(names), atol, dtype=float).tolist()


def named_inputs(model: Model, inputs: Inputs) -> dict[str, Any]:
    if callable(inputs) and len(model.inputs) == 1:
        return {model.inputs[0]: inputs}
    given = by_name(model._name, {} if inputs is None else inputs)
    for name in given.keys() - set(model.inputs):
        known = f"its inputs are {listed(model.inputs)}" if model.inputs else "declare one as `inputs { u }`"
        raise ModelError(f"the model has no input `{name}`; {known}")
    return given


def is_formula(value: object) -> bool:
    return isinstance(value, str) or bool(getattr(value, "free_symbols", None))


def as_text(value: Any, naming: Naming) -> str:
    if isinstance(value, str):
        return value
    if not hasattr(value, "xreplace"):
        raise ModelError(f"expected a text or an expression of SymPy, but this is {value!r}")
    from ._sympy import formula

    return formula(value, naming)


def without_derived(model: Model, given: dict[str, Any]) -> dict[str, Any]:
    """A row of a table has what follows from its state too."""
    derived = {*model._columns, "event", "kind"} - {"t", *model.state_names}
    is_row = given.keys() >= set(model.state_names)
    return {name: value for name, value in given.items() if not (is_row and name in derived)}


def whole_state(names: Sequence[str], values: Any) -> list[float]:
    if np.shape(values) != (len(names),):
        raise ModelError(f"the state is [{listed(names)}], but the start has the shape {np.shape(values)}")
    return [number(name, value) for name, value in zip(names, values)]
