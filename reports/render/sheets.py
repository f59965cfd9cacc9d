"""The sheets that the terminal and the page both show: rows and columns of plain text."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from reports.model import OwnMeasureInfo, RunInfo, Skipped, TableInfo, labels_at, own_measures_at
from reports.stats.analysis import Analysis
from reports.stats.intervals import Estimate
from reports.stats.quantities import Whose
from reports.stats.results import TableResult
from reports.stats.tournaments import Tournament
from reports.words import naming, settings, text
from reports.words.worth import WINS, words_for

MOST_PAGE_ROWS = 300
_MOST_LABELS = 10

Column = tuple[str, Callable[[TableResult], str]]
FAIR_SHARE: Column = ("Fair share", lambda result: words_for(result.table).exactly(result.fair_share))
STALLS: Column = ("Never finish", lambda result: text.percent(result.stall_share))
FIRST: Column = ("Going first", lambda r: words_for(r.table).gap_cell(r.measures.get("first_seat")))
DRAWS: Column = ("Drawn", lambda result: WINS.cell(result.measures.get("drawn_games")))
SKILL: Column = ("Skill", lambda result: times(result.skill))
GAMES: Column = ("Games", lambda result: f"{result.tally.games:,}")


@dataclass(frozen=True)
class Sheet:
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many columns at the left say what a row is, rather than give a figure
    note: str = ""  # how to read it

    def cut(self, most: int) -> "Sheet":
        """The first and last rows, around one that marks the gap."""
        start, end = _left_out(len(self.rows), most)
        if start == end:
            return self
        rows = [*self.rows[:start], ["…"] * len(self.header), *self.rows[end:]]
        return replace(self, title=f"{self.title} ({most:,} of {len(self.rows):,} rows)", rows=rows)


def _left_out(rows: int, most: int) -> tuple[int, int]:
    return (0, 0) if rows <= most + 1 else (most - most // 3, rows - most // 3)


def worth(found: Callable[[TableResult], Estimate | None]) -> Callable[[TableResult], str]:
    """A cell for a win rate or a payoff."""
    return lambda result: words_for(result.table).cell(found(result))


def of_table(run: RunInfo) -> Column:
    """The result of those who play together."""
    return f"The table's {words_for(run).noun}", worth(lambda result: result.seats[0])


def minutes(result: TableResult) -> str:
    mean = result.mean_minutes
    return text.plus_minus(mean, most=0 if mean.value >= 2 else 1) if mean else text.MISSING


def turns(result: TableResult) -> str:
    return text.plus_minus(result.mean_turns, most=0)


def times(ratio: Estimate | None) -> str:
    if ratio is None:
        return text.MISSING
    return text.times(ratio) if math.isinf(ratio.high) else text.plus_minus(ratio, "×", most=1)


def by_table(
    analysis: Analysis,
    title: str,
    tables: Sequence[TableInfo],
    columns: Sequence[Column],
    most: int = MOST_PAGE_ROWS,
) -> Sheet:
    """A row for each table, which says what sets it apart from the others in the run. Cut to `most`."""
    has_variants = any(table.variant for table in tables)
    first = analysis.base_of(tables[0]).settings
    keys = [key for key in analysis.differing if key in first]
    has_extremes = len({bool(table.why_extreme) for table in tables}) > 1
    is_tournament = analysis.run.kind == "tournament"

    def row(table: TableInfo) -> list[str]:
        chosen, result = table.settings, analysis.results.get(table.index)
        return [
            str(table.index),
            *([naming.who(table)] if is_tournament else []),
            *([naming.variant(table)] if has_variants else []),
            *(settings.bare(chosen.get(key, text.MISSING)) for key in keys),
            *(cell(result) if result else text.MISSING for _, cell in columns),
            *(["extreme" if table.why_extreme else ""] if has_extremes else []),
        ]

    start, end = _left_out(len(tables), most)
    rows = [[] if start <= place < end else row(table) for place, table in enumerate(tables)]
    labels = [
        "Table",
        *["Who plays"] * is_tournament,
        *["Variant"] * has_variants,
        *setting_titles(tables[0], keys),
    ]
    header = [*labels, *(name for name, _ in columns), *["Note"] * has_extremes]
    return Sheet(title, header, rows, len(labels)).cut(most)


def setting_titles(table: TableInfo, keys: Sequence[str]) -> list[str]:
    return [text.opening(settings.title(table.words, key)) for key in keys]


def strategy_columns(tables: Sequence[TableInfo]) -> list[Column]:
    def cell(label: str, result: TableResult) -> str:
        return words_for(result.table).cell(result.by_label.get(label))

    return [(label, partial(cell, label)) for label in labels_at(tables)]


def own_mean(measure: OwnMeasureInfo, whose: Whose, result: TableResult) -> Estimate | None:
    """Of a user's measure. A share is in percent."""
    found = result.own.get(measure, {}).get(whose)
    return found and found.scaled(100 if measure.kind == "share" else 1)


def rivals(tables: Sequence[TableInfo]) -> list[str]:
    """The strategies to show apart: none in self-play, or in a field too large for a sheet or a chart."""
    labels = labels_at(tables)
    return labels if 1 < len(labels) <= _MOST_LABELS else []


def own_parts(measure: OwnMeasureInfo, tables: Sequence[TableInfo]) -> list[tuple[str, Whose]]:
    if not measure.per_seat:
        return [("All games", None)]
    seats = [(f"Seat {seat}", seat) for seat in range(max(table.players for table in tables))]
    return [("All players", None), *((label, label) for label in rivals(tables)), *seats]


def _own_cell(measure: OwnMeasureInfo, whose: Whose, result: TableResult) -> str:
    found, unit = own_mean(measure, whose, result), "%" if measure.kind == "share" else ""
    first = own_mean(measure, 0, result) if measure.per_seat and whose is None else None
    if found and first and first.value and not found.value and math.isinf(found.high):
        return "0 (gains and losses cancel)"
    return text.plus_minus(found, unit, any_scale=not unit)


def _overruled(label: str, result: TableResult) -> str:
    return text.percent(result.overruled[label]) if label in result.overruled else text.MISSING


def own_columns(analysis: Analysis, tables: Sequence[TableInfo]) -> Iterator[tuple[str, Sequence[Column]]]:
    """The title and the columns of each sheet on users' measures and rules, for a line-up."""
    measures = own_measures_at(tables)
    if of_games := [(m.title, partial(_own_cell, m, None)) for m in measures if not m.per_seat]:
        yield "Your measures, average for a game", of_games
    for measure in (measure for measure in measures if measure.per_seat):
        parts = [(name, partial(_own_cell, measure, whose)) for name, whose in own_parts(measure, tables)]
        yield f"{measure.title}, average for one player in one game", parts
    results = analysis.played(tables)
    if labels := dict.fromkeys(label for r in results for label, share in r.overruled.items() if share):
        yield "Moves overruled", [(label, partial(_overruled, label)) for label in labels]


def own_by_table(analysis: Analysis, most: int = MOST_PAGE_ROWS) -> Iterator[Sheet]:
    for tables in analysis.lineups.values():
        for title, found in own_columns(analysis, tables):
            lineup = naming.lineup_title(analysis.run, tables)
            yield by_table(analysis, f"{title}: {lineup}", tables, found, most)


def _rating(tournament: Tournament, name: str) -> str:
    return words_for(tournament.tables[0]).rating_cell(tournament.ratings.get(name))


def meeting(tournament: Tournament) -> str:
    """How a row of the matrix met a column."""
    return "against" if len(set(tournament.tables[0].sides)) == 2 else "at tables with"


def _ratings_title(tournament: Tournament) -> str:
    return "Ratings" + " (each one's lead in payoff over its hardest rival)" * bool(tournament.payoff)


def _place(tournament: Tournament) -> str:
    place = naming.place(tournament.tables[0])
    return f" ({place})" if place else ""


def standings(tournament: Tournament, intervals: bool) -> Sheet:
    """Ratings beside the matrix. Columns go by rank, since names would make it too wide."""
    rows, table, words = [], tournament.tables[0], words_for(tournament.tables[0])
    for rank, name in enumerate(tournament.names, 1):
        rates = [tournament.worths.get((name, rival)) for rival in tournament.names]
        cells = [words.cell(r) if intervals or r is None else words.exactly(r.value) for r in rates]
        rows.append([f"{rank} {name}", _rating(tournament, name), *cells])
    header = ["Strategy", "Rating", *(f"v {rank}" for rank in range(1, len(rows) + 1))]
    rate = words.noun + " for each seat" * table.has_partners
    title = f"{_ratings_title(tournament)}, and each row's {rate} {meeting(tournament)} each column"
    return Sheet(title + _place(tournament), header, rows)


def ranking(tournament: Tournament) -> Sheet:
    """In place of the matrix: how a challenger did, or else how many rivals each beats and loses to."""
    if tournament.challenger:
        return _against_field(tournament, tournament.challenger)
    met = Counter(name for name, _ in tournament.win_rates)
    beats, loses = (Counter(pair[side] for pair in tournament.beats) for side in (0, 1))
    rows = [
        [f"{rank} {name}", _rating(tournament, name), *(f"{count[name]:,}" for count in (met, beats, loses))]
        for rank, name in enumerate(tournament.names, 1)
    ]
    header = ["Strategy", "Rating", "Rivals met", "Clearly beats", "Clearly loses to"]
    return Sheet(f"{_ratings_title(tournament)}{_place(tournament)}", header, rows)


def _against_field(tournament: Tournament, name: str) -> Sheet:
    rates, words = tournament.worths, words_for(tournament.tables[0])
    rows = [
        [
            rival,
            *map(words.cell, (rates.get((name, rival)), rates.get((rival, name)))),
            _rating(tournament, rival),
        ]
        for rival in tournament.rivals(name)
    ]
    header = ["Rival", f"{name} {words.verb}", f"The rival {words.verb}", "Its rating"]
    return Sheet(f"{name} against the field{_place(tournament)}", header, rows)


def skipped(run: RunInfo) -> Sheet:
    def name(one: Skipped) -> str:
        return text.joined(one.variant, settings.label(run.words, one.varied or {"players": one.players}))

    reasons = dict.fromkeys((name(one), one.why) for one in run.skipped)
    return Sheet("Cannot be played", ["Setting", "Why"], [list(reason) for reason in reasons], labels=2)


def extremes(run: RunInfo) -> Sheet:
    reasons = dict.fromkeys(
        (naming.place(table) or "all", table.why_extreme) for table in run.tables if table.why_extreme
    )
    return Sheet("Extreme", ["Setting", "Why"], [list(reason) for reason in reasons], labels=2)
