"""What all pictures share. None goes through pyplot, so none needs a display or leaves a trace."""

import io
import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from cayley.errors import BadInput
from cayley.formats.text import plain
from cayley.formats.writing import replace_file

BLUE, ORANGE, GREEN, GREY, INK = "#0072b2", "#d55e00", "#009e73", "#9aa0a6", "#202124"
"""Told apart with any kind of colour blindness."""
DOTS_AN_INCH = 120
FRAME_MILLISECONDS, END_MILLISECONDS = 350, 1500


@dataclass(frozen=True)
class Picture:
    figure: Figure
    """The still picture, which may be changed before it is saved."""
    frames: Callable[[], Iterator[Figure]] | None = None
    """Those of an animation."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """As its suffix says. An animation moves in GIF and PNG, and is a strip in SVG and PDF."""
        replace_file(Path(path), self._encoded(kind_of(Path(path), moving=bool(self.frames))))

    def _encoded(self, kind: str) -> bytes:
        if not self.frames or kind not in ("gif", "png"):
            return _still(self.figure, kind)
        stills = (Image.open(io.BytesIO(_still(frame, "png"))) for frame in self.frames())
        first, *rest = (still.convert("RGB") for still in stills)
        pauses = [FRAME_MILLISECONDS] * len(rest) + [END_MILLISECONDS]
        first.save(
            file := io.BytesIO(),
            kind,
            save_all=True,
            append_images=rest,
            duration=pauses if rest else END_MILLISECONDS,
            loop=0,
        )
        return file.getvalue()

    def png(self) -> bytes:
        return self._encoded("png")

    def _repr_png_(self) -> bytes:
        return self.png()


def kind_of(path: Path, moving: bool = False) -> str:
    kinds = ["png", "svg", "pdf"] + ["gif"] * moving
    if (kind := path.suffix.lower()[1:]) not in kinds:
        raise BadInput(f"the name of a picture ends in .{', .'.join(kinds)}, but this is {path}")
    return kind


def _still(figure: Figure, kind: str) -> bytes:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # it is drawn as a box
        figure.savefig(file := io.BytesIO(), format=kind, dpi=DOTS_AN_INCH, facecolor="white")
    return file.getvalue()


def literal(text: str, most: int = 60) -> str:
    """Text that matplotlib draws as it is, and never as mathematics."""
    text = plain(text[: most + 1])
    return (text[: most - 1] + "…" if len(text) > most else text).replace("$", r"\$")


def chart(title: str, across: str, up: str, height: float = 4.0) -> tuple[Figure, Axes]:
    figure = Figure((6.8, height), layout="constrained")
    axes = figure.add_subplot(title=literal(title), xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)
    return figure, axes
