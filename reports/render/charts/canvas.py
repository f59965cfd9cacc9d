"""What all charts share: the style, the colours and the writing of files."""

import io
import logging
import textwrap
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from reports.words import text

# Okabe and Ito's colours, which stay apart for colour-blind readers. Markers repeat the distinction.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
INK = "#1f2933"
GREY = "#66717d"

_MOST_LETTERS = 8
_WIDTH = 5.4  # inches
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#b8c0c8",
    "axes.formatter.useoffset": False,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9.5,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "cardsim",  # the same run gives the same file
    "text.color": INK,
    "text.hinting": "none",  # or small text is measured narrower than a browser draws it
    "text.parse_math": False,  # a user's name may hold `$`
    "xtick.color": "#b8c0c8",
    "xtick.labelcolor": INK,
    "ytick.color": "#b8c0c8",
    "ytick.labelcolor": INK,
}


@dataclass(frozen=True)
class Chart(ABC):
    name: str  # begins the file's name, so it never holds a user's words
    title: str
    subtitle: str

    @property
    def height(self) -> float:
        """In inches."""
        return 3.8

    @abstractmethod
    def draw(self, axes: Axes) -> None: ...


class Drawn(NamedTuple):
    png: bytes
    svg: bytes
    missing_letters: set[str]  # which the PNG shows as boxes


def label(words: str, most: int = 34) -> str:
    """Fit for an axis: no control characters, which would break the SVG, and a long middle left out."""
    words = "".join(letter if letter.isprintable() else " " for letter in words)
    return words if len(words) <= most else f"{words[: most // 2]}…{words[-(most // 2 - 1) :]}"


def legend(axes: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    names = [label(name, 52) for name in names]
    widths = [len(name) + 7 for name in names]  # in letters, with the marker
    columns = len(names) if sum(widths) <= 66 else max(1, 66 // max(widths))
    order = sorted(range(len(names)), key=lambda index: index % columns)  # so that it reads along the rows
    axes.figure.legend(
        [handles[index] for index in order],
        [names[index] for index in order],
        loc="outside lower center",
        ncols=columns,
        columnspacing=1.2,
    )


def _missing_letters(figure: Figure) -> set[str]:
    drawable = get_font(findfont(FontProperties())).get_charmap()
    letters = {letter for words in figure.findobj(Text) for letter in words.get_text()}
    return {letter for letter in letters if ord(letter) not in drawable and not letter.isspace()}


def warn_of_missing_letters(charts: Iterable[Drawn]) -> None:
    if letters := sorted({letter for chart in charts for letter in chart.missing_letters}):
        logging.getLogger("cardsim").warning(
            "The charts' font cannot draw %s, so the PNG files show boxes there. The page and the SVG files "
            "use your own fonts. For PNG files, give labels in other letters.",
            text.listed(letters, _MOST_LETTERS),
        )


def render(chart: Chart) -> Drawn:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The caller gives one warning for all charts. The SVG keeps text as text, and so is still right.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(_WIDTH, chart.height))
        chart.draw(figure.add_subplot())
        subtitle = textwrap.wrap(label(chart.subtitle, 150), 76)
        figure.text(
            0.015, 1 - 0.08 / chart.height, label(chart.title, 56), va="top", weight="bold", size=10.5
        )
        figure.text(0.015, 1 - 0.3 / chart.height, "\n".join(subtitle), va="top", color=GREY, size=8.5)
        # Laid out once, rather than again for each format.
        top = 1 - (0.34 + 0.15 * len(subtitle)) / chart.height
        ConstrainedLayoutEngine(rect=(0, 0, 0.99, top)).execute(figure)
        png, svg = io.BytesIO(), io.BytesIO()
        figure.savefig(png, format="png", dpi=160)
        figure.savefig(svg, format="svg", metadata={"Date": None})
        return Drawn(png.getvalue(), svg.getvalue(), _missing_letters(figure))
