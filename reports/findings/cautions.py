"""What a reader must know before trusting the figures."""

from collections import Counter
from collections.abc import Iterator

from reports.stats.analysis import Analysis
from reports.stats.results import BROKEN_SHARE, TableResult
from reports.words import naming, text

_MOST_TABLES = 3


def warnings(analysis: Analysis) -> list[str]:
    return [*analysis.run.warnings, *_unfinished(analysis), *_broken(analysis), *_at_ceiling(analysis)]


def _unfinished(analysis: Analysis) -> Iterator[str]:
    if not analysis.run.complete:
        waiting = len(analysis.run.tables) - len(analysis.results)
        empty = f", with none yet at {text.counted(waiting, 'table')}" if waiting else ""
        games = text.counted(analysis.games, "game")
        yield f"This run is unfinished: the figures come from {games} so far{empty}."


def _broken(analysis: Analysis) -> Iterator[str]:
    broken = [result for result in analysis.results.values() if result.is_broken]
    broken.sort(key=lambda result: -result.stall_share)
    for is_clear in (True, False):
        if found := [result for result in broken if (result.stalls.low > BROKEN_SHARE) == is_clear]:
            yield (
                f"Too many games {'never finish' if is_clear else 'may never finish'}: "
                f"{text.listed(map(_unfinished_at, found), _MOST_TABLES)}."
            )


def _unfinished_at(result: TableResult) -> str:
    table, rules = result.table, naming.rules_of(result.table)
    share = text.joined(text.one_in(result.stall_share), rules, by=" with ")
    return f"{share} ({naming.who(table)}, table {table.index})"


def _at_ceiling(analysis: Analysis) -> Iterator[str]:
    stopping = analysis.run.stopping
    cut = [result.table for result in analysis.results.values() if result.stopped == "ceiling"]
    if stopping and cut:
        goal = "a decision" if stopping.precision is None else f"±{text.counted(stopping.precision, 'point')}"
        yield (
            f"The ceiling of {text.counted(stopping.max_games, 'game')} came before {goal} at "
            f"{text.listed(map(naming.table_name, cut), _MOST_TABLES)}. Raise --max-games to go on."
        )


def stopping_note(analysis: Analysis) -> str:
    """Why the tables of a run with no fixed number of games stopped; empty for any other run."""
    stopping = analysis.run.stopping
    if stopping is None:
        return ""
    precision = stopping.margin if stopping.precision is None else stopping.precision
    reasons = {
        "precise": f"with every win rate known to ±{text.counted(precision, 'point')}",
        "decided": "once the best was known",
        "within_margin": f"with the leaders within {text.counted(stopping.margin, 'point')} of each other",
        "ceiling": "at the ceiling",
        "unwon": "with no game won",
    }
    counts = Counter(r.stopped if r.decided else "unwon" for r in analysis.results.values() if r.stopped)
    parts = [f"{text.counted(count, 'table')} stopped {reasons[why]}" for why, count in counts.items()]
    return f"{text.listed(parts) or 'No table has stopped yet'}. The ranges allow for looking repeatedly."
