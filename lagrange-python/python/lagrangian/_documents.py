"""Lecture notes, and a class's sheets."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _native
from ._model import Model, load
from ._progress import Progress, shown
from ._verdicts import Verdicts
from .errors import warn

if TYPE_CHECKING:
    from pandas import DataFrame as _DataFrame  # type: ignore[import]

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Marks:
    """What one sheet comes to."""

    sheet: str
    #: For each question: `right`, `follows`, `wrong` or `missing`, or `undecided` where the checker cannot tell.
    answers: dict[str, str]
    #: The first line that is wrong or unread.
    first_slip: int | None
    #: A whole page for the student, which does not give the solution away.
    feedback: str = field(repr=False)


class ClassMarks(list[Marks]):
    """The marks of each sheet, in the order given."""

    def to_pandas(self) -> _DataFrame:
        """With a row for each sheet and a column for each question."""
        import pandas  # type: ignore[import]

        table = pandas.DataFrame([{"sheet": own.sheet, **own.answers, "first_slip": own.first_slip} for own in self])
        return table.astype({"first_slip": "Int64"}) if self else table


def _model(model: Model | File) -> _native.Model:
    return (model if isinstance(model, Model) else load(model))._native


def check(document: File, model: Model | File | None = None, progress: Progress = None) -> Verdicts:
    """Judges the displayed equations of a `.tex` or `.md` file. With a `model`, the system is that one."""
    with shown(progress) as show:
        found = _native.check_document(document, None if model is None else _model(model), show)
    warn(found["warnings"])
    return Verdicts(found)


def mark(problem: Model | File, sheets: File | Iterable[File], progress: Progress = None) -> ClassMarks:
    """Marks `.lag`, `.tex` or `.md` files against the `question`s of a problem."""
    paths = [sheets] if isinstance(sheets, str | os.PathLike) else list(sheets)
    with shown(progress) as show:
        found = _native.mark(_model(problem), paths, show)
    warn(warning for own in found for warning in own["warnings"])
    return ClassMarks(map(_marks, found))


def _marks(found: dict[str, Any]) -> Marks:
    answers = {answer["question"]: answer["mark"] for answer in found["answers"]}
    return Marks(found["sheet"], answers, found["first_slip"], found["html"])
