"""The verdicts on claims."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, overload

if TYPE_CHECKING:
    from pandas import DataFrame as _DataFrame  # type: ignore[import]


@dataclass(frozen=True, repr=False)
class Verdict:
    """What one claim comes to. It is true if the claim holds. A field that does not apply is None."""

    #: `proved`, `agrees`, `wrong`, `undecided` or, in a document, `unread`.
    verdict: str
    #: The claim as it was read, in plain notation.
    read: str
    file: str
    line: int
    #: For a claim that holds: `nothing`, `constraints` or `motion`.
    needs: str | None = None
    #: For one that agrees: at how many points, and with which largest gap.
    points: int | None = None
    gap: float | None = None
    #: For a wrong one that one slip explains: what is amiss, and the mended equation.
    hint: str | None = None
    fix: str | None = None
    #: For any wrong one: which `=` of its chain fails, from 1, and left minus right.
    link: int | None = None
    difference: str | None = None
    #: A point at which it fails, and both sides there.
    counterexample: dict[str, float] | None = None
    left: float | None = None
    right: float | None = None
    #: Why it is undecided or unread.
    reason: str | None = None
    #: That another form of claim was probably meant, or that it holds only by a coincidence.
    note: str | None = None
    _text: str = ""
    _html: str = ""

    def __bool__(self) -> bool:
        return self.verdict in ("proved", "agrees")

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        return self._html


@dataclass(frozen=True)
class ModelSlip:
    """One edit of the model that mends the claims on the lines `mends`, and breaks none."""

    file: str
    line: int
    hint: str
    fix: str
    mends: list[int]


class Verdicts(Sequence[Verdict]):
    """A verdict for each claim, in reading order. It is true only if there are claims and all of them hold."""

    def __init__(self, found: dict[str, Any]) -> None:
        self._claims = [Verdict(**claim) for claim in found["claims"]]
        self._text: str = found["_text"]
        self._html: str = found["_html"]
        self.model_slips = [ModelSlip(**slip) for slip in found["model_slips"]]

    @overload
    def __getitem__(self, index: int) -> Verdict: ...
    @overload
    def __getitem__(self, index: slice) -> list[Verdict]: ...
    def __getitem__(self, index: int | slice) -> Verdict | list[Verdict]:
        return self._claims[index]

    def __len__(self) -> int:
        return len(self._claims)

    def __bool__(self) -> bool:
        return bool(self._claims) and all(self._claims)

    def to_pandas(self) -> _DataFrame:
        """With a row for each claim."""
        import pandas  # type: ignore[import]

        names = [field.name for field in fields(Verdict) if not field.name.startswith("_")]
        return pandas.DataFrame([[getattr(claim, name) for name in names] for claim in self], columns=names)

    def __repr__(self) -> str:
        return self._text.rstrip() or "no claims"

    def _repr_html_(self) -> str | None:
        return self._html or None
