"""The result as the terminal shows it: plain strings, for the command line to lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reports import heading, naming, quantities, text, text_tables
from reports.analysis import Analysis, analyse
from reports.findings import cautions, verdict
from reports.model import RunInfo, TableInfo
from reports.results import TableResult
from reports.tally import Tally
from reports.text_tables import Column, TextTable, gap, share

__all__ = ["Result", "TextTable", "result"]

_MOST_ROWS = 36
_MOST_SKIPPED = 6
_MOST_TOURNAMENTS = 4
_WIDTH = 100


@dataclass(frozen=True)
class Result:
    heading: str  # several lines
    tables: list[TextTable]
    verdict: list[str]
    warnings: list[str]


def result(run: RunInfo, tallies: Sequence[Tally]) -> Result:
    analysis = analyse(run, tallies)
    lines = [
        f"{run.game_title}: {heading.players(analysis)}",
        f"{heading.size(analysis)}. Ranges and ± are 95% intervals.",
        *heading.notes(analysis),
        *([] if run.kind == "tournament" else [heading.pace(run.pace)]),
    ]
    tables = [table.cut(_MOST_ROWS) for table in _tables(analysis)]
    if run.skipped:
        tables.append(text_tables.skipped(run).cut(_MOST_SKIPPED))
    return Result("\n".join(lines), tables, verdict(analysis), cautions.warnings(analysis))


def _tables(analysis: Analysis) -> Iterator[TextTable]:
    run = analysis.run
    if analysis.comparisons:
        yield text_tables.variant_rules(analysis)
    if run.kind == "tournament":
        for tournament in analysis.tournaments[:_MOST_TOURNAMENTS]:
            table = text_tables.standings(tournament, intervals=True)
            yield table if _width(table) <= _WIDTH else text_tables.standings(tournament, intervals=False)
        if len(analysis.tournaments) > 1:
            yield _settings(analysis)
    elif len(run.tables) == 1 and analysis.results:
        yield from _one_table(*analysis.results.values())
    else:
        yield from text_tables.effects(analysis, ("minutes", "first_seat", "stalls", "skill", "win_rate"))
        for tables in naming.lineups(run.tables).values():
            if all(table.base is None for table in tables):
                yield _lineup(analysis, tables)
        if analysis.comparisons and _has_hidden_differences(analysis):
            yield _settings(analysis)


def _width(table: TextTable) -> int:
    return sum(max(map(len, column)) + 2 for column in zip(table.header, *table.rows, strict=True))


def _one_table(result: TableResult) -> Iterator[TextTable]:
    table = result.table
    rows = []
    if not quantities.is_self_play(table):
        rows += [
            (entrant.label + (f" (each of {entrant.seats} seats)" if entrant.seats > 1 else ""), rate)
            for entrant, rate in zip(table.entrants, result.strategies, strict=True)
        ]
    for seat, rate in enumerate(result.seats):
        sitter = table.entrants[table.seatings[0][seat]].label
        rows.append((f"seat {seat}" + (f" ({sitter})" if quantities.has_fixed_seats(table) else ""), rate))
    yield TextTable(
        f"Win rates (fair share {text.percent(result.fair_share)})",
        ["Who", "Wins", "95% interval"],
        [[name, text.percent(rate.value), text.bounds(rate.scaled(100), "%")] for name, rate in rows],
    )
    spreads = {"minutes": result.minutes, "turns": result.turns}
    if result.rounds.mean != 1:
        spreads["rounds"] = result.rounds
    endings = ", ".join(
        f"{count:,} {name}" for name, count in result.outcomes.items() if count and name != "won"
    )
    yield TextTable(
        f"Length ({endings})" if endings else "Length",
        ["In", "Mean", "Median", "95th percentile"],
        [[name, *map(text.number, (s.mean, s.median, s.p95))] for name, s in spreads.items()],
    )


def _lineup(analysis: Analysis, tables: Sequence[TableInfo]) -> TextTable:
    """Columns are in order of need, and the last go if there is no room."""
    first = tables[0]
    minutes: Column = ("Minutes", lambda r: text.number(r.minutes.mean))
    first_seat: Column = ("First seat", lambda r: gap(r.measures.get("first_seat")))
    stalls: Column = ("Stalls", lambda r: text.percent(r.measures["stalls"].value))
    turns: Column = ("Turns", lambda r: text.number(r.turns.mean))
    if quantities.is_self_play(first):
        columns = [minutes, first_seat, stalls, turns, ("Seat 0 wins", lambda r: share(r.seats[0]))]
    else:
        fair: Column = ("Fair share", lambda r: text.percent(r.fair_share))
        columns = [*text_tables.win_rate_columns(tables), fair, minutes, stalls]
    if len({result.tally.games for result in analysis.played(tables)}) > 1:
        columns.insert(len(first.entrants), ("Games", lambda r: f"{r.tally.games:,}"))
    table = text_tables.by_table(analysis, naming.lineup_title(analysis.run, tables), tables, columns)
    while _width(table) > _WIDTH and len(table.header) > table.labels + len(first.entrants):
        table = TextTable(table.title, table.header[:-1], [row[:-1] for row in table.rows], table.labels)
    return table


def _has_hidden_differences(analysis: Analysis) -> bool:
    """Whether the bases differ in something that the table of changes has no column for."""
    bases = [table for table in analysis.run.tables if table.base is None]
    compared = {analysis.base_of(comparison.tables[0]).index for comparison in analysis.comparisons}
    shown = set.intersection(*(set(analysis.run.tables[index].varied) for index in compared))
    return any(key not in shown for key in naming.differing(bases) if key in naming.settings_of(bases[0]))


def _settings(analysis: Analysis) -> TextTable:
    run = analysis.run
    bases = [table for table in run.tables if table.base is None]
    keys = naming.differing(bases)
    shown = [t.tables[0] for t in analysis.tournaments] or [
        analysis.base_of(table) for comparison in analysis.comparisons for table in comparison.tables
    ]
    rows = dict.fromkeys(
        (
            naming.place(table) if run.kind == "tournament" else naming.who(table),
            text.settings({key: value for key, value in naming.settings_of(table).items() if key in keys}),
        )
        for table in shown
    )
    return TextTable("Rules that differ", ["Base", "Rules"], [list(row) for row in rows], labels=2)
