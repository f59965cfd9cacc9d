"""The games that a report offers to step through: a typical one, the longest and a stalled one."""

import contextlib
from collections.abc import Collection, Sequence
from pathlib import Path

from reports.model import FINISHED, ShownGame

from ...core.errors import CardsimError
from ...core.game import Game
from ...games import find_game
from ...loading.strategies import installed_strategy
from ...studies.specs import Source
from ...system.files import write_whole
from ...system.quoting import quoted
from ..replay import Query, Row, best_match, play_again, typical_game
from ..saved_code import changes_since
from ..store.log import Log
from ..store.record import Record

Code = tuple[Game, Sequence[Source]]
_MOST_TURNS = 3000


def _place(row: Row) -> tuple[int, int, int]:
    return row["table"], row["deal"], row["seating"]


def _chosen(folder: Path, record: Record, tables: Collection[int]) -> dict[str, Row]:
    """The order of the log's files makes no difference."""
    longest, stalled = [], []
    for stretch in Log(folder, record.fingerprint):
        if stretch.table in tables:
            longest += [best_match(stretch, record, Query(outcome=one, longest=True)) for one in FINISHED]
            stalled.append(best_match(stretch, record, Query(outcome="stalled")))
    found = {
        "typical": typical_game(folder, record, min(tables, default=0)),
        "longest": min(filter(None, longest), key=lambda row: (-row["turns"], _place(row)), default=None),
        "stalled": min(filter(None, stalled), key=_place, default=None),
    }
    return {kind: row for kind, row in found.items() if row}


def _write_page(path: Path, record: Record, code: Code, row: Row) -> None:
    (game, sources), table = code, record.tables[row["table"]]
    has_python = any(sources[one.source].strategy.is_python for one in table.entrants)
    if not (has_python or any(changes_since(record, game, sources, [table]))):
        again = play_again(record, game, sources, row)
        if not again.fault:
            write_whole(path, again._page().encode())


def _installed_code(record: Record) -> Code:
    """It is given no folder, and looks up only names, so no record can make it run a file."""
    game = find_game(record.study["game"])
    return game, [Source(one.name, installed_strategy(game, one.name)) for one in record.strategies]


def shown_games(folder: Path, record: Record, tables: Collection[int], code: Code | None) -> list[ShownGame]:
    """`code` is what has just played the run. Without it, no file of a user's is run."""
    is_built_in = not (record.hook_files or any(one.file or one.function for one in record.strategies))
    is_built_in &= record.game_version == record.game.version and not (folder / "replays").is_symlink()
    shown = []
    for kind, row in _chosen(folder, record, tables).items():
        table, deal, seating = _place(row)
        page = f"replays/table-{table}-deal-{deal}-seating-{seating}.html"
        if (code or is_built_in) and row["turns"] <= _MOST_TURNS and not (folder / page).exists():
            with contextlib.suppress(CardsimError):  # its command is given all the same, and says why
                _write_page(folder / page, record, code or _installed_code(record), row)
        flags = f"--table {table} --deal {deal} --seating {seating} --html game.html"
        command = f"cardsim replay {quoted(str(folder))} {flags}"
        shown.append(ShownGame(kind, table, row["turns"], page if (folder / page).exists() else "", command))
    return shown
