"""Pictures and pages, to show in a notebook or to save."""

import base64
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path

from . import _native
from .errors import ModelError


def write(path: str | os.PathLike[str], content: bytes) -> None:
    """A failed write leaves the old file."""
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".lagrange-") as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


class Picture:
    """A plot, an animation or a page. A notebook shows it."""

    def __init__(self, format: str, content: bytes, others: Mapping[str, Callable[[], bytes]] | None = None) -> None:
        #: `svg`, `gif` or `html`.
        self.format = format
        #: The bytes of a file of that format.
        self.content = content
        self._formats = {format: lambda: content, **(others or {})}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it in the format of the file's ending. A plot may be `.svg` or `.png`."""
        ending = Path(path).suffix.lower().removeprefix(".")
        if ending not in self._formats:
            raise ModelError(f"the name `{path}` must end in .{' or .'.join(self._formats)}")
        write(path, self._formats[ending]())

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        if self.format == "svg":
            return {"image/svg+xml": self.content.decode()}
        if self.format == "gif":
            data = base64.b64encode(self.content).decode()
            return {"text/html": f'<img alt="The animated scene" src="data:image/gif;base64,{data}">'}
        frame = 'title="The report" sandbox="allow-scripts" style="width: 100%; height: 40rem; border: 0"'
        return {"text/html": f'<iframe {frame} srcdoc="{escape(self.content.decode())}"></iframe>'}

    def __repr__(self) -> str:
        return f"<Picture: {len(self.content):,} bytes of {self.format.upper()}>"


def plotted(svg: str | Exception) -> Picture:
    """A plot that a result came with, or the reason why it has none."""
    if isinstance(svg, Exception):
        raise svg
    return Picture("svg", svg.encode(), {"png": lambda: _native.png(svg)})
