"""The package's exceptions, and its warning."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ._motion import Motion
    from ._studies import Branch
    from ._sweep import Sweep


class Mistake(NamedTuple):
    """One cause of an error, with its place in a model's text if it has one. Lines and columns count from 1."""

    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None


class Error(Exception):
    """Any error of lagrange. Printed, it shows each mistake at its place."""

    #: Each mistake, in the order of the text. `message`, `file`, `line` and `column` are those of the first.
    errors: list[Mistake]
    #: For a run that could not go on, the motion so far.
    motion: Motion | None = None
    #: For a branch that could not be followed to its end, the part so far.
    branch: Branch[Any] | None = None

    def __init__(self, text: str, parts: Sequence[tuple[str, tuple[str, int, int] | None]] = ()) -> None:
        super().__init__(text)
        self.errors = [Mistake(message, *(place or ())) for message, place in parts] or [Mistake(text)]
        self.message, self.file, self.line, self.column = self.errors[0]

    def __str__(self) -> str:
        return str(self.args[0])


class ModelError(Error, ValueError):
    """The model, a value or a setting is at fault."""


class UnknownName(ModelError, KeyError):
    """A table has no such column."""


class RunError(Error, RuntimeError):
    """The input was in order, but the work could not be done."""


class LimitError(Error):
    """The input, or a run, passes a stated limit."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has ended a run or a sweep. What was computed so far is kept here."""

    motion: Motion | None = None
    sweep: Sweep | None = None


class LagrangeWarning(UserWarning):
    """A model looks mistyped, or a result may not be what was asked for."""


def warn(messages: Iterable[str]) -> None:
    """Warns at the line from which the package was called."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, LagrangeWarning, stacklevel=level)


def with_result(cause: BaseException, name: str, result: Motion | Sweep | Branch[Any]) -> BaseException:
    """The exception that ended a job early, with the result so far as its attribute."""
    if type(cause) is KeyboardInterrupt:
        cause = Interrupted(f"the {name} so far is kept, as this exception's `{name}`")
    vars(cause).setdefault(name, result)
    return cause
