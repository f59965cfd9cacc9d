"""What each varied setting does, as the JSON summary and the data frames both give it."""

import math
from collections.abc import Iterator

from reports.model import TableInfo
from reports.render.rows import Row, estimate
from reports.stats.analysis import Analysis
from reports.stats.trends import Dependence, Trend
from reports.words import naming, text


def _row(trend: Trend) -> Row:
    first, last = (result.table.varied[trend.key] for result in trend.steps[0])
    is_ratio = trend.measure == "skill_ratio"
    return {
        "setting": trend.key,
        "from": list(first) if isinstance(first, tuple) else first,
        "to": list(last) if isinstance(last, tuple) else last,
        "lineup": trend.table.lineup,
        "measure": trend.measure if isinstance(trend.measure, str) else trend.measure.key,
        "strategy": trend.strategy,
        "before": math.exp(trend.before) if is_ratio else trend.before,
        "after": math.exp(trend.after) if is_ratio else trend.after,
        **estimate("change", trend.shown(trend.change)),
        "verdict": trend.verdict,
    }


def _steps(trend: Trend) -> Iterator[Row]:
    for step, change in trend.singled_out.items():
        base, table = (result.table.index for result in trend.steps[step])
        yield {"base": base, "table": table} | estimate("change", trend.shown(change))


def for_json(trend: Trend) -> Row:
    pairs = [[result.table.index for result in step] for step in trend.steps]
    return _row(trend) | {"pairs": pairs, "singled_out": [*_steps(trend)]}


def for_frame(analysis: Analysis) -> Iterator[Row]:
    """A row for each average, and after it one for each pair of tables that a sentence singles out."""
    names = {
        table.lineup: naming.who(table, typed=True) for table in naming.told_apart(analysis.run.tables, True)
    }
    for trend in analysis.trends:
        row: Row = _row(trend) | {
            "lineup": names[trend.table.lineup],
            "depends_on_players": trend in analysis.dependent,
        }
        row |= {end: text.value(tuple(row[end])) for end in ("from", "to") if isinstance(row[end], list)}
        yield row | {"base": None, "table": None}
        for step in _steps(trend):
            yield row | dict.fromkeys(("before", "after", "verdict")) | step


def dependence(found: Dependence) -> Row:
    lineups = [{"strategy": player(one.table)} | estimate("change", one.change) for one in found.findings]
    return {"setting": found.setting, "measure": found.measure, "lineups": lineups}


def player(table: TableInfo) -> str:
    """Its label, with the parameters that were fixed."""
    return (
        naming.players(table, typed=True).removesuffix(" self-play")
        if table.is_self_play
        else table.labels[0]
    )
