"""The four kinds of plot. They know nothing of games."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from reports.render.charts.canvas import COLOURS, GREY, INK, MARKERS, label, legend
from reports.stats.intervals import Estimate, Unmeasured
from reports.stats.lengths import Distribution
from reports.words import text

Series = tuple[str, Sequence[Estimate | None]]  # a name, and an estimate for each place on the axis

_MOST_TICKS = 12
MOST_CELLS_WITH_TEXT = 9  # along a side
_DENSITY_BINS = 90
_SIGNS = {"%": "%", "times": "×"}
_DECIMALS = {"minutes": 0, "times": 1}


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


def _spaced(places: Sequence[float]) -> Sequence[float]:
    """Values that grow by factors, such as 1, 2, 4, 8, 16, would crowd one end of the axis."""
    if len(places) < 4 or min(places) <= 0:
        return places

    def unevenness(values: Sequence[float]) -> float:
        gaps = np.diff(sorted(values))
        return float(gaps.max() / max(gaps.min(), 1e-12))

    logarithms = [*map(math.log, places)]
    return logarithms if unevenness(places) > 4 * unevenness(logarithms) else places


def lines(
    axes: Axes,
    *,
    places: Sequence[float],
    ticks: Sequence[str],
    series: Sequence[Series],
    x_title: str,
    y_title: str,
    references: tuple[str, Sequence[Sequence[float]]] | None = None,
) -> None:
    """`references` has one dashed line, or one for each series. Too many series to colour form a bundle."""
    is_bundle, places = len(series) > len(COLOURS), _spaced(places)
    # Side by side, so that no error bar hides another.
    nudge = min(0.012, 0.06 / len(series)) * (max(places) - min(places))
    for index, (_, estimates) in enumerate(series):
        values, errors = _figures(estimates)
        look = 0 if is_bundle else index
        nudged = np.array(places) + nudge * (index - (len(series) - 1) / 2)
        _note_doubts(axes, estimates, zip(nudged, values, strict=True))
        axes.errorbar(
            nudged,
            values,
            errors,
            color=COLOURS[look],
            marker=MARKERS[look],
            markersize=2.5 if is_bundle else 4.5,
            linewidth=0.8 if is_bundle else 1.4,
            alpha=0.45 if is_bundle else 1,
        )
    names = [f"each of {len(series)} settings"] if is_bundle else [name for name, _ in series if name]
    handles: list[Artist] = [_key(index) for index in range(len(names))]
    if references:
        name, levels = references
        for index, level in enumerate(levels):
            colour = COLOURS[index] if len(levels) > 1 and not is_bundle else GREY
            axes.plot(places, level, color=colour, linestyle="--", linewidth=0.9, zorder=1)
        handles.append(Line2D([], [], color=GREY, linestyle="--", linewidth=0.9))
        names.append(name)
    step = math.ceil(len(places) / _MOST_TICKS)
    axes.set_xticks(places[::step], [label(tick, 18) for tick in ticks[::step]])
    axes.set(xlabel=label(x_title, 60), ylabel=y_title)
    axes.margins(0.07, 0.1)
    axes.grid(axis="y")
    if names:
        legend(axes, handles, names)


def dots(
    axes: Axes,
    *,
    rows: Sequence[str],
    series: Sequence[Series],
    x_title: str,
    references: tuple[str, Sequence[float]] | None = None,
    from_zero: bool = False,
) -> None:
    """A row for each name, top to bottom. `references` has a mark for each row."""
    places = np.arange(len(rows))
    for index, (_, estimates) in enumerate(series):
        values, errors = _figures(estimates)
        _note_doubts(axes, estimates, zip(values, places, strict=True))
        axes.errorbar(values, places, None, errors, MARKERS[index], color=COLOURS[index], markersize=4.5)
    names = [name for name, _ in series if name]
    handles: list[Artist] = [_key(index) for index in range(len(names))]
    if references:
        axes.vlines(references[1], places - 0.5, places + 0.5, color=GREY, linewidth=1.2)
        handles.append(Line2D([], [], color=GREY, marker="|", markersize=10, linestyle="none"))
        names.append(references[0])
    if from_zero:
        axes.axvline(0, color=GREY, linewidth=1)
    _name_rows(axes, rows, x_title)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid()
    if names:
        legend(axes, handles, names)


def _name_rows(axes: Axes, rows: Sequence[str], x_title: str) -> None:
    size = 9 if max(map(len, rows)) <= 34 else 7.5
    axes.set_yticks(range(len(rows)), [label(row, 52) for row in rows], fontsize=size)
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel=label(x_title, 60))
    axes.locator_params(axis="x", nbins=6)


def ridges(axes: Axes, *, rows: Sequence[tuple[str, Distribution]], x_title: str) -> None:
    """A distribution on each row, all scaled to one height, with the median and the 95th percentile."""
    end = max(max(found.quantile(0.99), found.quantile(0.95) * 1.05) for _, found in rows) * 1.05 or 1
    for place, (_, found) in enumerate(rows):
        middles, heights = _density(found, end)
        axes.fill_between(middles, place, place - 0.88 * heights, color=COLOURS[5], linewidth=0, alpha=0.75)
    places = np.arange(len(rows))
    handles: list[Artist] = [Patch(color=COLOURS[5], alpha=0.75)]
    for share, colour, marker in ((0.5, INK, "o"), (0.95, COLOURS[1], "D")):
        quantiles = [found.quantile(share) for _, found in rows]
        handles += axes.plot(quantiles, places, marker, color=colour, markersize=4)
    _name_rows(axes, [name for name, _ in rows], x_title)
    axes.set(xlim=(0, end), ylim=(len(rows) - 1 + min(0.5, 0.08 * len(rows)), -1))
    axes.grid()
    legend(axes, handles, ["how common", "half end by here", "19 in 20 end by here"])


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
class Shades:
    """A colour scale that several heat maps can share."""

    low: float
    high: float
    diverges: bool

    @staticmethod
    def around(centre: float, values: Sequence[float], least: float) -> "Shades":
        """`least` keeps noise, and differences too small to matter, from looking large."""
        reach = max([least, *(abs(value - centre) for value in values)])
        return Shades(centre - reach, centre + reach, diverges=True)


def heat_map(
    axes: Axes,
    *,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Mapping[tuple[int, int], Estimate],
    shades: Shades,
    x_title: str,
    y_title: str,
    unit: str,
) -> None:
    values = np.full((len(rows), len(columns)), math.nan)
    for place, estimate in cells.items():
        values[place] = estimate.value
    colours = matplotlib.colormaps["PuOr" if shades.diverges else "Blues"].with_extremes(bad="#f2f3f5")
    scale = Normalize(shades.low, shades.high)
    is_large = max(values.shape) > MOST_CELLS_WITH_TEXT
    # A grey cell would pass for an even result, where there is no figure to say otherwise.
    colours = colours.with_extremes(bad="#9aa3ad") if is_large else colours
    mesh = axes.pcolormesh(
        values, cmap=colours, norm=scale, edgecolors="white", linewidth=0.4 if is_large else 1.5
    )
    if is_large:
        # As an inset, since a colour bar's own grid cannot be laid out afterwards.
        axes.figure.colorbar(mesh, cax=axes.inset_axes((1.03, 0, 0.03, 1)), label=unit.strip())
    else:
        for row, column in np.ndindex(values.shape):
            found = cells.get((row, column))
            words = (
                text.plus_minus(found, _SIGNS.get(unit, ""), any_scale=not unit, most=_DECIMALS.get(unit, 2))
                if found
                else text.MISSING
            )
            red, green, blue, _ = colours(scale(found.value)) if found else (1, 1, 1, 1)
            ink = "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.52 else "black"
            size = 9.5 if len(columns) <= 5 else 7.5
            words = words.replace(" ", "\n", 1).replace(" to measure", "")
            axes.text(column + 0.5, row + 0.5, words, ha="center", va="center", color=ink, size=size)
    step = math.ceil(len(columns) / _MOST_TICKS)
    names = [label(column, 16) for column in columns[::step]]
    is_crowded = sum(map(len, names)) > 36
    axes.set_xticks(np.arange(len(columns))[::step] + 0.5, names)
    if is_crowded:
        axes.tick_params(axis="x", labelrotation=90)
    axes.set_yticks(
        np.arange(len(rows)) + 0.5,
        [label(row, 26 if is_large else 16) for row in rows],
        size=8 if is_large else 9.5,
    )
    axes.set(xlabel=label(x_title, 60), ylabel=label(y_title, 40), ylim=(len(rows), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
