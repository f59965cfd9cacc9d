"""The four kinds of chart, their style, and their files. They know nothing of games."""

import io
import logging
import math
import textwrap
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any, NamedTuple

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from numpy.typing import NDArray

from reports.model import Value, is_number
from reports.stats.intervals import Estimate, Unmeasured
from reports.stats.tally import Distribution
from reports.words import settings, text

# Okabe and Ito's colours, which stay apart for colour-blind readers. Markers repeat the distinction.
_OKABE_ITO = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
COLOURS = (*_OKABE_ITO, "#882255", "#999933")  # one for each seat of the largest table
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*", "<", ">")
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
Series = tuple[str, Sequence[Estimate | None]]  # a name, and an estimate for each place on the axis
_MOST_TICKS = 12
MOST_CELLS_WITH_TEXT = 9  # along a side
_DENSITY_BINS = 90
_CELL_FORMS = {"%": ("%", 2), "times": ("×", 1), "minutes": ("", 0)}  # a sign, and the most decimals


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


def legend(axes: Axes, keys: Iterable[tuple[str, Artist]]) -> None:
    """Of those that have a name, if any do."""
    if not (named := [(label(name, 52), key) for name, key in keys if name]):
        return
    widths = [len(name) + 7 for name, _ in named]  # in letters, with the marker
    columns = len(named) if sum(widths) <= 66 else max(1, 66 // max(widths))
    # So that it reads along the rows.
    names, handles = zip(*(key for column in range(columns) for key in named[column::columns]), strict=True)
    axes.figure.legend(handles, names, loc="outside lower center", ncols=columns, columnspacing=1.2)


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


_THICK: dict[str, Any] = {"markersize": 4.5, "linewidth": 1.4, "alpha": 1}
_THIN: dict[str, Any] = {"markersize": 2.5, "linewidth": 0.8, "alpha": 0.45}


def _figures(estimates: Sequence[Estimate | None]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Values and error bars, with NaN for what cannot be drawn."""
    rows = np.array(
        [(e.value, e.value - e.low, e.high - e.value) if e else (math.nan,) * 3 for e in estimates]
    )
    rows[np.isinf(rows)] = math.nan
    return rows[:, 0], rows[:, 1:].T


def _note_doubts(
    axes: Axes, estimates: Sequence[Estimate | None], points: Iterable[tuple[float, float]]
) -> None:
    """A dot with no error bar would pass for an exact figure."""
    for found, point in zip(estimates, points, strict=True):
        if isinstance(found, Unmeasured):
            axes.annotate(
                found.why, point, (0, 5), textcoords="offset points", ha="center", size=7, color=GREY
            )


def _key(index: int) -> Line2D:
    return Line2D([], [], color=COLOURS[index], marker=MARKERS[index], markersize=5, linestyle="none")


def _places(values: Sequence[Value]) -> Sequence[float]:
    """Values that grow by factors, such as 1, 2, 4, 8, 16, would crowd one end of the axis."""
    places = [float(str(one)) for one in values] if all(map(is_number, values)) else range(len(values))
    if len(places) < 4 or min(places) <= 0:
        return places

    def unevenness(values: Sequence[float]) -> float:
        gaps = np.diff(sorted(values))
        return float(gaps.max() / max(gaps.min(), 1e-12))

    logarithms = [*map(math.log, places)]
    return logarithms if unevenness(places) > 4 * unevenness(logarithms) else places


@dataclass(frozen=True)
class Lines(Chart):
    """Too many series to colour form a bundle."""

    values: Sequence[Value]  # along the x axis
    series: Sequence[Series]
    x_title: str
    y_title: str
    references: tuple[str, Sequence[Sequence[float]]] | None = None  # one dashed line, or one for each series

    def draw(self, axes: Axes) -> None:
        series, is_bundle = self.series, len(self.series) > len(COLOURS)
        places = _places(self.values)
        style = _THIN if is_bundle else _THICK
        # Side by side, so that no error bar hides another.
        nudge = min(0.012, 0.06 / len(series)) * (max(places) - min(places))
        for index, (_, estimates) in enumerate(series):
            values, errors = _figures(estimates)
            look = 0 if is_bundle else index
            nudged = np.array(places) + nudge * (index - (len(series) - 1) / 2)
            _note_doubts(axes, estimates, zip(nudged, values, strict=True))
            axes.errorbar(nudged, values, errors, color=COLOURS[look], marker=MARKERS[look], **style)
        names = [f"each of {len(series)} settings"] if is_bundle else [name for name, _ in series]
        keys = [(name, _key(index)) for index, name in enumerate(names)]
        if self.references:
            name, levels = self.references
            for index, level in enumerate(levels):
                colour = COLOURS[index] if len(levels) > 1 and not is_bundle else GREY
                axes.plot(places, level, color=colour, linestyle="--", linewidth=0.9, zorder=1)
            keys.append((name, Line2D([], [], color=GREY, linestyle="--", linewidth=0.9)))
        step = math.ceil(len(places) / _MOST_TICKS)
        axes.set_xticks(places[::step], [label(settings.bare(value), 18) for value in self.values[::step]])
        axes.set(xlabel=label(self.x_title, 60), ylabel=self.y_title)
        axes.margins(0.07, 0.1)
        axes.grid(axis="y")
        legend(axes, keys)


def _rows_height(rows: Sized) -> float:
    return max(2.2, 1.55 + 0.24 * len(rows))


def _name_rows(axes: Axes, rows: Sequence[str], x_title: str) -> None:
    size = 9 if max(map(len, rows)) <= 34 else 7.5
    axes.set_yticks(range(len(rows)), [label(row, 52) for row in rows], fontsize=size)
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel=label(x_title, 60))
    axes.locator_params(axis="x", nbins=6)


@dataclass(frozen=True)
class Dots(Chart):
    rows: Sequence[str]  # top to bottom
    series: Sequence[Series]
    x_title: str
    references: tuple[str, Sequence[float]] | None = None  # a mark for each row
    from_zero: bool = False
    legend_room: float = 0  # inches

    @property
    def height(self) -> float:
        return _rows_height(self.rows) + self.legend_room

    def draw(self, axes: Axes) -> None:
        places = np.arange(len(self.rows))
        for index, (_, estimates) in enumerate(self.series):
            values, errors = _figures(estimates)
            _note_doubts(axes, estimates, zip(values, places, strict=True))
            axes.errorbar(values, places, None, errors, MARKERS[index], color=COLOURS[index], markersize=4.5)
        keys = [(name, _key(index)) for index, (name, _) in enumerate(self.series)]
        if self.references:
            name, marks = self.references
            axes.vlines(marks, places - 0.5, places + 0.5, color=GREY, linewidth=1.2)
            keys.append((name, Line2D([], [], color=GREY, marker="|", markersize=10, linestyle="none")))
        if self.from_zero:
            axes.axvline(0, color=GREY, linewidth=1)
        _name_rows(axes, self.rows, self.x_title)
        axes.set_ylim(len(self.rows) - 0.5, -0.5)
        axes.grid()
        legend(axes, keys)


@dataclass(frozen=True)
class Ridges(Chart):
    """A distribution on each row, all scaled to one height, with the median and the 95th percentile."""

    rows: Sequence[tuple[str, Distribution]]
    x_title: str

    @property
    def height(self) -> float:
        return max(3, _rows_height(self.rows))

    def draw(self, axes: Axes) -> None:
        rows = self.rows
        end = max(max(found.quantile(0.99), found.quantile(0.95) * 1.05) for _, found in rows) * 1.05 or 1
        for place, (_, found) in enumerate(rows):
            middles, heights = _density(found, end)
            axes.fill_between(
                middles, place, place - 0.88 * heights, color=COLOURS[5], linewidth=0, alpha=0.75
            )
        places = np.arange(len(rows))
        handles: list[Artist] = [Patch(color=COLOURS[5], alpha=0.75)]
        for share, colour, marker in ((0.5, INK, "o"), (0.95, COLOURS[1], "D")):
            quantiles = [found.quantile(share) for _, found in rows]
            handles += axes.plot(quantiles, places, marker, color=colour, markersize=4)
        _name_rows(axes, [name for name, _ in rows], self.x_title)
        axes.set(xlim=(0, end), ylim=(len(rows) - 1 + min(0.5, 0.08 * len(rows)), -1))
        axes.grid()
        legend(axes, zip(["how common", "half end by here", "19 in 20 end by here"], handles, strict=True))


def _density(found: Distribution, end: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Lengths lie on a lattice, which beats against plain bins, so each is spread over its step."""
    values, starts = np.unique(found.values, return_index=True)
    counts = np.add.reduceat(found.counts, starts)
    half_step = float(np.diff(values).min()) / 2 if len(values) > 1 else end / 200
    corners = np.column_stack([values - half_step, values + half_step]).ravel()
    totals = np.column_stack([counts.cumsum() - counts, counts.cumsum()]).ravel()
    width = end / _DENSITY_BINS
    edges = np.arange(corners[0], min(end, found.quantile(0.999) + half_step) + width, width)
    heights = np.diff(np.interp(edges, corners, totals))
    return np.repeat(edges, 2)[1:-1], np.repeat(heights / (heights.max() or 1), 2)


@dataclass(frozen=True)
class HeatMap(Chart):
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Mapping[tuple[int, int], Estimate]
    span: Sequence[float]  # what the colours must cover, so that several maps can share a scale
    centre: float | None  # from which they diverge, if any
    unit: str
    x_title: str = ""
    y_title: str = ""

    @property
    def height(self) -> float:
        rows = len(self.rows)
        return max(4.6, 1.5 + 0.16 * rows) if rows > MOST_CELLS_WITH_TEXT else max(2.9, 1.4 + 0.45 * rows)

    def draw(self, axes: Axes) -> None:
        rows, columns, unit = self.rows, self.columns, self.unit
        values = np.full((len(rows), len(columns)), math.nan)
        for place, estimate in self.cells.items():
            values[place] = estimate.value
        is_large = max(values.shape) > MOST_CELLS_WITH_TEXT
        # A pale cell would pass for an even result, where there is no figure to say otherwise.
        blank = "#9aa3ad" if is_large else "#f2f3f5"
        colours = matplotlib.colormaps["Blues" if self.centre is None else "PuOr"].with_extremes(bad=blank)
        scale = Normalize() if self.centre is None else CenteredNorm(self.centre)
        scale.autoscale(self.span)
        gaps = 0.4 if is_large else 1.5
        mesh = axes.pcolormesh(values, cmap=colours, norm=scale, edgecolors="white", linewidth=gaps)
        if is_large:
            # As an inset, since a colour bar's own grid cannot be laid out afterwards.
            axes.figure.colorbar(mesh, cax=axes.inset_axes((1.03, 0, 0.03, 1)), label=unit.strip())
        else:
            for row, column in np.ndindex(values.shape):
                self._write_cell(axes, row, column, colours(scale(values[row, column])))
        step = math.ceil(len(columns) / _MOST_TICKS)
        names = [label(column, 16) for column in columns[::step]]
        axes.set_xticks(np.arange(len(columns))[::step] + 0.5, names)
        if sum(map(len, names)) > 36:
            axes.tick_params(axis="x", labelrotation=90)
        most, size = (26, 8) if is_large else (16, 9.5)
        axes.set_yticks(np.arange(len(rows)) + 0.5, [label(row, most) for row in rows], size=size)
        axes.set(xlabel=label(self.x_title, 60), ylabel=label(self.y_title, 40), ylim=(len(rows), 0))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    def _write_cell(self, axes: Axes, row: int, column: int, shade: Sequence[float]) -> None:
        found = self.cells.get((row, column))
        sign, most = _CELL_FORMS.get(self.unit, ("", 2))
        words = text.plus_minus(found, sign, any_scale=not self.unit, most=most)
        ink = "white" if 0.3 * shade[0] + 0.59 * shade[1] + 0.11 * shade[2] < 0.52 else "black"
        size = 9.5 if len(self.columns) <= 5 else 7.5
        words = words.replace(" ", "\n", 1).replace(" to measure", "")
        axes.text(column + 0.5, row + 0.5, words, ha="center", va="center", color=ink, size=size)
