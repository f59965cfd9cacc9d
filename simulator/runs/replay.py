"""Finds games of a run and plays them again: one that is asked for, or those that a report shows."""

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from reports.model import FINISHED, OUTCOMES, ShownGame

from ..checks.preflight import prepare
from ..checks.strategies import play_checked
from ..checks.trials import differences
from ..core.errors import CardsimError, InputError, log, match_name
from ..core.game import PAYOFF
from ..core.options import Option
from ..core.scene import Event
from ..core.state import CAPPED, LOST, STALLED
from ..games import find_game
from ..loading.strategies import installed_strategy
from ..play.faults import GameFault
from ..review.replay import Replay
from ..review.story import Story
from ..studies.specs import Source
from ..studies.tables import setup_of
from ..system.files import write_whole
from ..system.progress import saying_if_slow
from ..system.quoting import quoted
from .saved_code import changes_since, saved_code, with_saved_data
from .store.folder import Code, RunPath, find_run, read_record
from .store.log import Log, Stretch
from .store.record import Record

Row = dict[str, int]
_SAMPLED_DEALS = 1000  # among which the typical game is found
_USUAL_CAUSE = "Does a strategy keep notes outside its Memory, or use other dice than `rng`?"
_MOST_TURNS = 3000  # of a game whose page a report writes


@dataclass(frozen=True)
class Query:
    table: int | None = None
    deal: int | None = None
    seating: int | None = None
    lost_by: str | None = None
    outcome: str | None = None
    longest: bool = False
    featuring: str | None = None  # if nothing else says which game, one that this player lost, or else played

    @property
    def searches(self) -> bool:
        return self.longest or self.lost_by is not None or self.outcome is not None


def _number(name: str, given: object, count: int) -> int | None:
    return None if given is None else Option(name, 0, "", 0, count - 1).whole(given)


def _checked(query: Query, record: Record) -> Query:
    if query.deal is not None and not query.searches:
        query = replace(query, table=query.table or 0, seating=query.seating or 0)
    table = _number("table", query.table, len(record.tables))
    tables = record.tables if table is None else [record.tables[table]]
    labels = dict.fromkeys(entrant.label for one in tables for entrant in one.entrants)
    return replace(
        query,
        table=table,
        deal=_number("deal", query.deal, max(one.deals for one in tables)),
        seating=_number("seating", query.seating, max(len(one.seatings) for one in tables)),
        lost_by=None if query.lost_by is None else match_name(query.lost_by, labels, "label"),
        featuring=None if query.featuring is None else match_name(query.featuring, labels, "label"),
        outcome=None if query.outcome is None else match_name(query.outcome, OUTCOMES, "outcome"),
    )


def _lost(stretch: Stretch, record: Record, label: str) -> Any:
    """Games that all lost, or in which others beat each seat of this label; in self-play, its first seat."""
    table = record.tables[stretch.table]
    held = [
        sum(1 << seat for seat, entrant in enumerate(seating) if table.entrants[entrant].label == label)
        for seating in table.seatings
    ]
    seats = np.array(held)[stretch.columns["seating"]] & (1 if len(table.entrants) == 1 else -1)
    winners = stretch.columns["winners"]
    if record.game.has_payoff and not record.game.together:
        paid = np.array([stretch.columns[f"{PAYOFF}_{seat}"] for seat in range(table.players)])
        winners = (1 << np.arange(table.players)) @ (paid == paid.max(axis=0))
    return (seats != 0) & ((winners != 0) | (stretch.columns["outcome"] == LOST)) & (winners & seats == 0)


def _row_at(stretch: Stretch, number: int) -> Row:
    return {"table": stretch.table} | {name: one[number].item() for name, one in stretch.columns.items()}


def _best_match(stretch: Stretch, record: Record, query: Query) -> Row | None:
    columns = stretch.columns
    outcome = None if query.outcome is None else OUTCOMES.index(query.outcome)
    matching = np.full(len(stretch), True)
    for name, wanted in (("deal", query.deal), ("seating", query.seating), ("outcome", outcome)):
        if wanted is not None:
            matching &= columns[name] == wanted
    if query.lost_by is not None:
        matching &= _lost(stretch, record, query.lost_by)
    row = np.argmax(matching * columns["turns"] if query.longest else matching)
    return _row_at(stretch, int(row)) if matching[row] else None


def _find(folder: Path, record: Record, query: Query) -> Row | None:
    games = Log(folder, record.fingerprint)
    stretches = games.read_at(games.places()) if query.searches else iter(games)
    candidates = (_best_match(one, record, query) for one in stretches if query.table in (None, one.table))
    rows = (row for row in candidates if row)
    return max(rows, key=lambda row: row["turns"], default=None) if query.longest else next(rows, None)


def _typical_game(folder: Path, record: Record, table: int, seating: int | None = None) -> Row | None:
    """The one of middle length, among the finished games of a table's first deals."""
    rows = [
        _row_at(stretch, number)
        for stretch in Log(folder, record.fingerprint)
        if stretch.table == table
        for number in np.flatnonzero(stretch.columns["deal"] < _SAMPLED_DEALS).tolist()
        if seating in (None, stretch.columns["seating"][number])
    ]
    rows = [row for row in rows if row["outcome"] not in (STALLED, CAPPED)]
    rows.sort(key=lambda row: (row["turns"], row["deal"], row["seating"]))
    return rows[len(rows) // 2] if rows else None


def _any_game(folder: Path, record: Record, query: Query) -> Row | None:
    if query.featuring and (lost := _find(folder, record, replace(query, lost_by=query.featuring))):
        return lost
    tables = (
        number
        for number, table in enumerate(record.tables)
        if query.table in (None, number) and query.featuring in (None, *(one.label for one in table.entrants))
    )
    if (table := next(tables, None)) is None:
        return None
    typical = _typical_game(folder, record, table, query.seating)
    return typical or _find(folder, record, replace(query, table=table))


def _start_event(record: Record, index: int, deal: int, seating: int) -> Event:
    table = record.tables[index]
    seated = [table.entrants[entrant] for entrant in table.seatings[seating]]
    return {
        "event": "start",
        "game": record.game.name,
        "seed": record.study["seed"],
        "table": index,
        "deal": deal,
        "seating": seating,
        "players": table.players,
        "rules": dict(table.rules),
        "seats": [{"strategy": one.label, "spec": one.spec, **one.traits} for one in seated],
    }


def _refuse_another_game(logged: Row, result: Row, fault: str | None, causes: Sequence[str]) -> None:
    ours, theirs = ({name: np.array([value]) for name, value in row.items()} for row in (result, logged))
    if (found := differences(ours, theirs)) or fault:
        how = "; ".join(f"{one.column} is {one.ours}, but the log has {one.theirs}" for one in found)
        cause = " ".join(causes) or _USUAL_CAUSE
        message = f"This replay differs from the log: {how or 'it ends in a fault'}. {cause}"
        raise CardsimError(f"{message}\n{fault}" if fault else message)


def replay(run: RunPath, query: Query, jit: bool = True) -> Replay:
    folder = find_run(run)
    record = read_record(folder)
    query = _checked(query, record)
    with saying_if_slow("Looking for the game"):
        is_named = query.searches or query.deal is not None
        logged = (_find if is_named else _any_game)(folder, record, query)
    if logged is None and (query.searches or not is_named):
        raise InputError(f"No game in {folder} matches that.")
    return _play_again(record, saved_code(record, folder), logged or vars(query), jit)


def _play_again(record: Record, code: Code, row: Row, jit: bool = True) -> Replay:
    """`row` names the game, and has its result if it is from the log."""
    index, deal, seating = (row[key] for key in ("table", "deal", "seating"))
    logged, table = row if "turns" in row else None, record.tables[index]
    (game, sources), causes = code, list(changes_since(record, code, [table]))
    seated = [sources[one.source] for one in table.entrants]
    game.plays_briefly = bool(game.files)
    prepare(game, seated, [table], jit, compile_rules=False, is_logged=True)
    setup = setup_of(game, table, sources, record.study["seed"])
    start = _start_event(record, index, deal, seating)
    names = [seat["strategy"] for seat in start["seats"]]
    story = Story(setup.only(seating), deal, names, jit)
    fault, result = None, {}
    try:
        with with_saved_data(game, sources):
            play_checked(story.batch)
        result = {name: story.batch.columns()[name][0].item() for name in record.game.columns}
    except GameFault as error:
        fault = str(error)
    if logged:
        _refuse_another_game(logged, result, fault, causes)
    for cause in causes:
        log.warning(f"The game may differ from the run's. {cause}")
    if logged is None and not fault:
        log.warning("This game is not in the log, so its result cannot be checked.")
    title = f"{record.game.title}: table {index}, deal {deal}, seating {seating}, seed {start['seed']}"
    last = [{"event": "result", **result, "outcome": OUTCOMES[result["outcome"]]}] if result else []
    return Replay([start, *story.events, *last], fault, title, story)


def _place(row: Row) -> tuple[int, int, int]:
    return row["table"], row["deal"], row["seating"]


def _worth_showing(folder: Path, record: Record, tables: Collection[int]) -> dict[str, Row]:
    """A typical game, the longest and a stalled one. The order of the log's files makes no difference."""
    longest, stalled = [], []
    for stretch in Log(folder, record.fingerprint):
        if stretch.table in tables:
            longest += [_best_match(stretch, record, Query(outcome=one, longest=True)) for one in FINISHED]
            stalled.append(_best_match(stretch, record, Query(outcome="stalled")))
    found = {
        "typical": _typical_game(folder, record, min(tables, default=0)),
        "longest": min(filter(None, longest), key=lambda row: (-row["turns"], _place(row)), default=None),
        "stalled": min(filter(None, stalled), key=_place, default=None),
    }
    return {kind: row for kind, row in found.items() if row}


def _write_page(path: Path, record: Record, code: Code, row: Row) -> None:
    table = record.tables[row["table"]]
    has_python = any(code.sources[one.source].strategy.is_python for one in table.entrants)
    if not (has_python or any(changes_since(record, code, [table]))):
        again = _play_again(record, code, row)
        if not again.fault:
            write_whole(path, again._page().encode())


def _installed_code(record: Record) -> Code:
    """It is given no folder, and looks up only names, so no record can make it run a file."""
    game = find_game(record.study["game"])
    return Code(game, [Source(one.name, installed_strategy(game, one.name)) for one in record.strategies])


def shown_games(folder: Path, record: Record, tables: Collection[int], code: Code | None) -> list[ShownGame]:
    """`code` is what has just played the run. Without it, no file of a user's is run."""
    is_built_in = not (record.hook_files or any(one.file or one.function for one in record.strategies))
    is_built_in &= record.game_version == record.game.version and not (folder / "replays").is_symlink()
    shown = []
    for kind, row in _worth_showing(folder, record, tables).items():
        table, deal, seating = _place(row)
        page = f"replays/table-{table}-deal-{deal}-seating-{seating}.html"
        if (code or is_built_in) and row["turns"] <= _MOST_TURNS and not (folder / page).exists():
            with contextlib.suppress(CardsimError):  # its command is given all the same, and says why
                _write_page(folder / page, record, code or _installed_code(record), row)
        flags = f"--table {table} --deal {deal} --seating {seating} --html game.html"
        command = f"cardsim replay {quoted(str(folder))} {flags}"
        shown.append(ShownGame(kind, table, row["turns"], page if (folder / page).exists() else "", command))
    return shown
