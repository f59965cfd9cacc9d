"""The trade-off between the two things that a design cares most about."""

import math
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from reports.render.charts.canvas import COLOURS, INK, Chart, label, legend
from reports.stats.design import BY_SIZE, Answer, Candidate, size
from reports.stats.intervals import Estimate
from reports.words import settings, text

_DIAL = ""  # as in `Answer.guesses`
_OFFSETS = ((-16, 16), (16, 16), (18, -14))  # in points. Choices often lie close together
_NUMBER: dict[str, Any] = {"size": 11, "weight": "bold", "ha": "center", "va": "center"}
_NUMBER["textcoords"] = "offset points"
_BOX = {"boxstyle": "square,pad=0.1", "color": "white", "alpha": 0.7}


def _title(answer: Answer, key: str) -> str:
    if key == _DIAL:
        return label(settings.title(answer.run.words, answer.dial) if answer.dial else "changes", 60)
    gauge = answer.gauges[key]
    unit = "times as many wins" if gauge.unit == "times" else gauge.heading_unit
    return text.joined(label(gauge.title), unit + " either way" * (key == "first_seat"))


def _place(answer: Answer, choice: Candidate, key: str) -> Estimate | None:
    if key == _DIAL:
        value: Any = choice.table.settings.get(answer.dial) if answer.dial else len(choice.changes)
        return None if value is None else Estimate(value, value, value)
    found = size(key, choice.figures[key]) if key in choice.figures else None
    return found if found and math.isfinite(found.high - found.low) else None


def _reach(found: Estimate) -> list[list[float]]:
    return [[max(found.value - found.low, 0)], [max(found.high - found.value, 0)]]


@dataclass(frozen=True)
class TradeOff(Chart):
    answer: Answer
    height = 4.2

    def draw(self, axes: Axes) -> None:
        answer = self.answer
        # The search's estimates of what is too rare to measure are noise, and no choice lies among them.
        measures = [
            key for key in answer.aim.measures if any(_place(answer, one, key) for one in answer.choices)
        ]
        # Length runs across, unless it is all there is.
        asked = [key for key in measures if key != "minutes"]
        up = asked[0] if asked else "minutes"
        across = _DIAL if not asked else "minutes" if "minutes" in measures else [*asked, "minutes"][1]
        cloud = axes.scatter(answer.guesses[across], answer.guesses[up], s=9, color="#aab4be", linewidths=0)
        marks: dict[str, Artist] = {"The search's estimates": cloud}
        for number, choice in enumerate([answer.usual, *answer.choices]):
            if choice and (x := _place(answer, choice, across)) and (y := _place(answer, choice, up)):
                name = "Usual rules" if not number else "Choices" if answer.is_met else "Near misses"
                marks[name] = _mark(axes, number, x, y, COLOURS[not answer.is_met] if number else INK)
        for key, axis in ((across, axes.xaxis), (up, axes.yaxis)):
            marks |= _scale(axes, axis, answer, key)
        axes.grid()
        legend(axes, marks.items())


def _mark(axes: Axes, number: int, x: Estimate, y: Estimate, colour: str) -> Artist:
    """The usual rules have the number 0."""
    axes.errorbar(x.value, y.value, _reach(y), _reach(x), color=colour, linewidth=1)
    if number:
        line = {"arrowstyle": "-", "color": colour, "shrinkA": 0, "linewidth": 0.7}
        point, offset = (x.value, y.value), _OFFSETS[number - 1]
        axes.annotate(str(number), point, offset, arrowprops=line, bbox=_BOX, color=colour, **_NUMBER)
    return axes.scatter(x.value, y.value, 40, colour, marker="o" if number else "s", zorder=3)


def _scale(axes: Axes, axis: XAxis | YAxis, answer: Answer, key: str) -> dict[str, Artist]:
    """Fits an axis to what it shows. Returns the band that is wanted, if there is one."""
    bounds = [end for want in answer.aim.wants if want.measure == key for end in (want.low, want.high)]
    seen, name = [*axis.get_data_interval(), *filter(math.isfinite, bounds)], axis.axis_name
    room = 0.1 * (max(seen) - min(seen) or 1)
    low, high = min(seen) - room, max(seen) + room
    if key in ("minutes", "turns", "skill") and max(seen) > 20 * min(seen) > 0:
        low, high = min(seen) / 1.3, max(seen) * 1.3
        axes.set(**{f"{name}scale": "log"})
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set(major_formatter=StrMethodFormatter("{x:,g}"), minor_formatter=NullFormatter())
    elif key == _DIAL and all(one == int(one) for one in answer.guesses[key]):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(**{f"{name}lim": (low, high), f"{name}label": text.opening(_title(answer, key))})
    if not bounds:
        return {}
    least, most = max(*bounds[::2], 0 if key in BY_SIZE else low), min(*bounds[1::2], high)
    span = axes.axvspan if name == "x" else axes.axhspan
    return {"Wanted": span(least, most, color=COLOURS[2], alpha=0.12, lw=0)}
