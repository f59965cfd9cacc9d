"""The trade-off between the two things that a design cares most about."""

import math
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from reports.render.charts.canvas import COLOURS, INK, Chart, label, legend
from reports.stats.design import BY_SIZE, Answer, Candidate, size
from reports.stats.intervals import Estimate
from reports.words import settings, text

_DIAL = ""  # as in `Answer.guesses`
_OFFSETS = ((-16, 16), (16, 16), (18, -14))  # in points. Choices often lie close together
_NUMBER: dict[str, Any] = {"size": 11, "weight": "bold", "ha": "center", "va": "center"}


def _title(answer: Answer, key: str) -> str:
    if key == _DIAL:
        return label(settings.title(answer.run.words, answer.dial) if answer.dial else "changes", 60)
    gauge = answer.gauges[key]
    unit = {"skill": "times as many wins", "first_seat": "points either way"}.get(key, gauge.unit)
    return text.joined(label(gauge.title), unit)


def _place(answer: Answer, choice: Candidate, key: str) -> Estimate | None:
    if key == _DIAL:
        value: Any = choice.table.settings.get(answer.dial) if answer.dial else len(choice.changes)
        return None if value is None else Estimate(value, value, value)
    found = size(key, choice.figures[key]) if key in choice.figures else None
    return found if found and math.isfinite(found.high - found.low) else None


def _reach(found: Estimate) -> list[list[float]]:
    return [[max(found.value - found.low, 0)], [max(found.high - found.value, 0)]]


def trade_off(answer: Answer) -> Chart:
    # Length runs across, unless it is all there is.
    asked = [key for key in answer.aim.measures if key != "minutes"]
    up = asked[0] if asked else "minutes"
    across = _DIAL if not asked else "minutes" if "minutes" in answer.aim.measures else [*asked, "minutes"][1]

    def draw(axes: Axes) -> None:
        cloud = axes.scatter(answer.guesses[across], answer.guesses[up], s=9, color="#aab4be", linewidths=0)
        marks: dict[str, Artist] = {"The search's estimates": cloud}
        shown = [("", answer.usual), *((str(n), one) for n, one in enumerate(answer.choices, 1))]
        for number, choice in shown:
            if choice and (x := _place(answer, choice, across)) and (y := _place(answer, choice, up)):
                colour = INK if not number else COLOURS[0 if answer.is_met else 1]
                name = "Usual rules" if not number else "Choices" if answer.is_met else "Near misses"
                axes.errorbar(x.value, y.value, _reach(y), _reach(x), color=colour, linewidth=1)
                marker = "o" if number else "s"
                marks[name] = axes.scatter(x.value, y.value, 40, colour, marker=marker, zorder=3)
                if number:
                    line = {"arrowstyle": "-", "color": colour, "shrinkA": 0, "linewidth": 0.7}
                    axes.annotate(
                        number,
                        (x.value, y.value),
                        _OFFSETS[int(number) - 1],
                        textcoords="offset points",
                        arrowprops=line,
                        bbox={"boxstyle": "square,pad=0.1", "color": "white", "alpha": 0.7},
                        color=colour,
                        **_NUMBER,
                    )
        for key, axis, span in ((across, axes.xaxis, axes.axvspan), (up, axes.yaxis, axes.axhspan)):
            set_scale, set_limits = (
                getattr(axes, f"set_{axis.axis_name}{name}") for name in ("scale", "lim")
            )
            bounds = [b for want in answer.aim.wants if want.measure == key for b in (want.low, want.high)]
            seen = [*axis.get_data_interval(), *filter(math.isfinite, bounds)]
            is_wide = key in ("minutes", "turns", "skill") and max(seen) > 20 * min(seen) > 0
            room = 0.1 * (max(seen) - min(seen) or 1)
            low, high = (
                (min(seen) / 1.3, max(seen) * 1.3) if is_wide else (min(seen) - room, max(seen) + room)
            )
            if is_wide:
                set_scale("log")
                axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
                axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
                axis.set_minor_formatter(NullFormatter())
            elif key == _DIAL and all(one == int(one) for one in answer.guesses[key]):
                axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            if bounds:
                least = max(*bounds[::2], 0 if key in BY_SIZE else low)
                marks["Wanted"] = span(least, min(*bounds[1::2], high), color=COLOURS[2], alpha=0.12, lw=0)
            set_limits(low, high)
            title = _title(answer, key)
            axis.set_label_text(title[:1].upper() + title[1:])
        axes.grid()
        legend(axes, [*marks.values()], [*marks])

    subtitle = "Each grey dot is a setting that the search played."
    return Chart("trade-off", "The trade-off", subtitle, draw, 4.2)
