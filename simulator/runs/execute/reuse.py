"""Games that need not be played, because another run holds them."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...engine.errors import InputError
from ...planning.plan import Table
from ..read.ledger import Ledger
from ..store.folder import EARLIER, RECORD, RUNS, read_record
from ..store.log import Log, Stretch
from ..store.notes import read_notes
from ..store.record import Record


def _identities(record: Record, table: Table) -> list[str]:
    """Each entrant as it plays, whatever its label."""
    return [
        json.dumps([record.strategies[one.source].fingerprint, one.params, one.traits], sort_keys=True)
        for one in table.entrants
    ]


def _seatings(record: Record, table: Table) -> list[tuple[str, ...]]:
    identities = _identities(record, table)
    return [tuple(identities[entrant] for entrant in seating) for seating in table.seatings]


def _setting(record: Record, table: Table) -> str:
    game = (
        record.study["game"],
        [one.fingerprint for one in record.books],
        record.game_version,
        record.study["seed"],
    )
    return json.dumps([game, table.players, table.rules], sort_keys=True)


def _key(record: Record, table: Table) -> tuple[object, ...]:
    """Tables with one key play the same games, though perhaps with their seatings in another order."""
    return _setting(record, table), *sorted(_seatings(record, table))


def is_same_tournament(old: Record, new: Record) -> bool:
    """Whether they differ only in some of their entrants."""

    def settings(record: Record) -> set[str]:
        return {_setting(record, table) for table in record.tables}

    def field(record: Record) -> set[str]:
        return {one for table in record.tables for one in _identities(record, table)}

    kinds = {old.study["kind"], new.study["kind"]}
    return kinds == {"tournament"} and settings(old) == settings(new) and bool(field(old) & field(new))


class Donor:
    """Another run, seen as the tables that it shares with ours."""

    def __init__(self, folder: Path, theirs: Record, ours: Record) -> None:
        self.folder, self._theirs, self._ours = folder, theirs, ours
        by_key = {_key(theirs, table): index for index, table in enumerate(theirs.tables)}
        self._takers: dict[int, list[int]] = defaultdict(list)  # our tables, by theirs
        for index, table in enumerate(ours.tables):
            if (match := by_key.get(_key(ours, table))) is not None:
                self._takers[match].append(index)

    def can_help(self, ledger: Ledger) -> bool:
        return any(not ledger.accounts[one].finished for ours in self._takers.values() for one in ours)

    def _as_ours(self, stretch: Stretch, index: int) -> Stretch:
        theirs = _seatings(self._theirs, self._theirs.tables[stretch.table])
        order = [theirs.index(seating) for seating in _seatings(self._ours, self._ours.tables[index])]
        rows = np.arange(len(stretch)).reshape(-1, len(order))[:, order].ravel()
        columns = {name: values[rows] for name, values in stretch.columns.items()}
        return Stretch(index, stretch.deals, columns | {"seating": stretch.columns["seating"]})

    def stretches(self) -> Iterator[Stretch]:
        for stretch in Log(self.folder, self._theirs.fingerprint):
            for index in self._takers.get(stretch.table, ()):
                yield self._as_ours(stretch, index)


def donors(folder: Path, record: Record) -> Iterator[Donor]:
    """What the folder held earlier and, for a tournament in `runs`, the others there. The newest is first."""
    paths = list(folder.glob(f"{EARLIER}/*/{RECORD}"))
    if record.study["kind"] == "tournament" and folder.parent == RUNS:
        paths += [path for path in RUNS.glob(f"*/{RECORD}") if path.parent != folder]
    dated = []
    for path in paths:
        with contextlib.suppress(OSError):
            # Far quicker than parsing each, and only a first sieve.
            if f'"{record.study["kind"]}"'.encode() in path.read_bytes():
                dated.append((path.stat().st_mtime_ns, path.parent))
    for _, other in sorted(dated, reverse=True):
        try:
            theirs = read_record(other)
            compiled = not read_notes(other, theirs.command).plain
        except (InputError, OSError):
            continue
        if compiled and [*theirs.game.columns] == [*record.game.columns]:
            yield Donor(other, theirs, record)


def wanted_parts(stretch: Stretch, ledger: Ledger) -> Iterator[Stretch]:
    """Claims what play would reach, a stage at a time. Count each part before asking for the next."""
    account = ledger.accounts[stretch.table]
    while not account.finished:
        parts = (stretch.within(gap) for gap in account.claimed.gaps(account.target))
        part = next((part for part in parts if part.deals), None)
        if part is None:
            return
        account.claimed.add(part.deals)
        yield part
