"""The result as the terminal shows it: plain strings, for the command line to lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reports.findings import cautions, verdict
from reports.model import FINISHED, TableInfo
from reports.render import changes, heading, sheets
from reports.render.sheets import Column, Sheet
from reports.stats.analysis import Analysis
from reports.stats.results import TableResult
from reports.stats.tournaments import Tournament
from reports.words import naming, settings, text
from reports.words.worth import words_for

_MOST_ROWS = 24  # in all the sheets together
_MOST_SKIPPED = 6
_MOST_TOURNAMENTS = 4
_MOST_RATINGS = 8
_WIDTH = 100


@dataclass(frozen=True)
class Printout:
    heading: str  # several lines
    sheets: list[Sheet]
    verdict: list[str]
    warnings: list[str]
    left_out: str = ""  # if it gives only the answer: its small print, and what else there is


def printout(analysis: Analysis, full: bool = False) -> Printout:
    """A run that would fill more than a screen gives only its answer, unless it is wanted in `full`."""
    run, found, warnings = analysis.run, verdict(analysis), cautions.warnings(analysis)
    most = len(run.tables) if full else _MOST_ROWS
    shown = [*_sheets(analysis, most), *_own_sheets(analysis, most)]
    if run.skipped:
        shown.append(sheets.skipped(run) if full else sheets.skipped(run).cut(_MOST_SKIPPED))
    pace = "" if run.kind == "tournament" else heading.pace(analysis)
    if full or sum(len(sheet.rows) for sheet in shown) <= _MOST_ROWS:
        tables = f" at {len(run.tables):,} tables" if len(run.tables) > 1 else ""
        lines = [
            f"{run.game_title}: {heading.players(analysis)}",
            f"{heading.size(analysis)}{tables}, seed {run.seed}. Ranges and ± are 95% intervals.",
            *heading.notes(analysis),
            pace,
        ]
        return Printout(text.joined(*lines, by="\n"), shown, found.sentences, warnings)
    title = f"{run.game_title}: {run.question or heading.players(analysis)}"
    shown = list(filter(None, [heading.lead_sheet(analysis)]))
    more = f" and {text.counted(len(found.more), 'more finding')}" if found.more else ""
    offer = f"For the tables of all {text.counted(analysis.games, 'game')}{more}"
    closing = text.joined(*(sheet.note for sheet in shown), *found.limits, pace, offer, by=" ")
    return Printout("\n".join([title, *heading.notes(analysis)]), shown, found.answer, warnings, closing)


def _sheets(analysis: Analysis, most: int) -> Iterator[Sheet]:
    run = analysis.run
    rules = changes.variant_rules(analysis)
    if any(name != changed for name, changed in rules.rows):
        yield rules
    if run.kind == "tournament":
        yield from _tournaments(analysis.tournaments)
        yield from _unnamed_differences(analysis, [t.tables[0] for t in analysis.tournaments])
    elif len(run.tables) == 1 and analysis.results:
        yield from _one_table(*analysis.results.values())
    else:
        yield from changes.effects(analysis, changes.MAIN_EFFECTS)
        yield from changes.exploits(analysis, [one for one in analysis.exploits if one.gains or one.wins])
        compared = analysis.bases
        for tables in analysis.lineups.values():
            if rest := [table for table in tables if table.base is None and table.index not in compared]:
                yield _lineup(analysis, rest, most)
        yield from _unnamed_differences(analysis, [table for table in run.tables if table.index in compared])


def _own_sheets(analysis: Analysis, most: int) -> Iterator[Sheet]:
    if len(analysis.run.tables) > 1:
        yield from (_fitted(sheet, 1) for sheet in sheets.own_by_table(analysis, most))
        return
    for result in analysis.results.values():
        for title, columns in sheets.own_columns(analysis, [result.table]):
            yield Sheet(title, ["Of", "Average"], [[name, cell(result)] for name, cell in columns])


def _tournaments(tournaments: Sequence[Tournament]) -> Iterator[Sheet]:
    if len(tournaments) > _MOST_TOURNAMENTS:
        rows = [
            [naming.place(t.tables[0]), text.listed((_brief(t, name) for name in t.ratings), _MOST_RATINGS)]
            for t in tournaments
        ]
        yield Sheet("Ratings; the report has their intervals", ["Setting", "Best first"], rows, labels=2)
        return
    for tournament in tournaments:
        forms = () if tournament.challenger else (True, False)
        matrices = (sheets.standings(tournament, intervals) for intervals in forms)
        yield next((sheet for sheet in matrices if _width(sheet) <= _WIDTH), sheets.ranking(tournament))


def _brief(tournament: Tournament, name: str) -> str:
    rating = tournament.ratings[name]
    if tournament.payoff:
        return f"{name} {text.digits(rating.value, signed=True)}"
    return f"{name} {text.one_sided(rating) if rating.bound else text.number(rating.value, 0, signed=True)}"


def _width(sheet: Sheet, wrapped: int = 0) -> int:
    header = [max(name.split(), key=len) for name in sheet.header[:wrapped]] + sheet.header[wrapped:]
    return sum(max(map(len, column)) + 2 for column in zip(header, *sheet.rows, strict=True))


def _one_table(result: TableResult) -> Iterator[Sheet]:
    table, words = result.table, words_for(result.table)
    rows = [("the table", result.seats[0])] * table.together
    if table.has_rivals:
        rows += [
            (entrant.label + (f" (each of {entrant.seats} seats)" if entrant.seats > 1 else ""), rate)
            for entrant, rate in zip(table.entrants, result.strategies, strict=True)
        ]
    for seat, rate in enumerate([] if table.together else result.seats):
        sitter = table.entrants[table.seatings[0][seat]].label
        rows.append((f"seat {seat}" + (f" ({sitter})" if table.has_fixed_seats else ""), rate))
    title = f"{text.opening(words.noun)}s (fair share {words.exactly(result.fair_share)}"
    title += ", with draws shared)" if result.outcomes["drawn"] and not table.payoff else ")"
    yield Sheet(
        "Result" if table.together else title,
        ["Who", "Average" if table.payoff else "Wins", "95% interval"],
        [[name, *words.with_bounds(rate)] for name, rate in rows],
    )
    if not result.finished:
        return
    lengths = [
        [unit, *map(text.minutes if unit == "minutes" else text.number, (one.mean, one.median, one.p95))]
        for unit, one in result.spreads.items()
        if unit != "rounds" or one.mean != 1
    ]
    endings = ", ".join(f"{n:,} {name}" for name, n in result.outcomes.items() if n and name not in FINISHED)
    title = f"Length of finished games (not the {endings})" if endings else "Length"
    yield Sheet(title, ["In", "Average", "Half within", "19 in 20 within"], lengths)


def _lineup(analysis: Analysis, tables: Sequence[TableInfo], most: int) -> Sheet:
    first = tables[0]
    minutes: Column = ("Minutes", sheets.minutes)
    draws = [sheets.DRAWS] * any(result.outcomes["drawn"] for result in analysis.played(tables))
    if first.together:
        columns = [sheets.of_table(analysis.run), sheets.STALLS, minutes, ("Turns", sheets.turns)]
    elif first.is_self_play:
        columns = [sheets.STALLS, *draws, minutes, sheets.FIRST, ("Turns", sheets.turns)]
        columns.append((f"Seat 0 {words_for(first).verb}", sheets.worth(lambda result: result.seats[0])))
    else:
        columns = [*sheets.strategy_columns(tables), sheets.FAIR_SHARE, sheets.STALLS, *draws, minutes]
        if analysis.shows_skill(analysis.played(tables)):
            columns.insert(len(first.entrants), sheets.SKILL)
    if len({result.tally.games for result in analysis.played(tables)}) > 1:
        columns.insert(len(first.entrants), sheets.GAMES)
    title = naming.lineup_title(analysis.run, tables)
    return _fitted(sheets.by_table(analysis, title, tables, columns, most), len(first.entrants))


def _fitted(sheet: Sheet, fewest: int) -> Sheet:
    """Columns are in order of need, and the last go if there is no room. A long title can wrap."""
    while _width(sheet, sheet.labels) > _WIDTH and len(sheet.header) > sheet.labels + fewest:
        sheet = Sheet(sheet.title, sheet.header[:-1], [row[:-1] for row in sheet.rows], sheet.labels)
    return sheet


def _unnamed_differences(analysis: Analysis, tables: Sequence[TableInfo]) -> Iterator[Sheet]:
    """For tables known only by what is varied: the other rules that differ in the run, such as defaults."""
    keys = set(analysis.differing)
    rows = {}
    for table in tables:
        chosen = table.settings.items()
        if unnamed := {key: value for key, value in chosen if key in keys and key not in table.varied}:
            players = "" if analysis.tournaments else naming.who(table)
            rows[text.joined(players, naming.place(table))] = settings.label(table.words, unnamed)
    if rows:
        yield Sheet("Other rules that differ", ["For", "Rules"], [list(r) for r in rows.items()], labels=2)
