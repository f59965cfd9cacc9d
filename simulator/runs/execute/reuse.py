"""Games that need not be played, because the folder or another run holds them."""

import contextlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core.errors import InputError
from ...loading.origins import ORIGINS
from ...players.fingerprint import plain_digest
from ...studies.plan import Plan
from ...studies.tables import Table
from ...system.files import RUNS
from ..read.ledger import Ledger
from ..saved_code import changed_value
from ..store.folder import EARLIER, RECORD, Code, held_record, read_record
from ..store.log import Log, Stretch
from ..store.notes import read_notes
from ..store.record import Record, Saved


def _in_our_terms(theirs: Record, ours: Record, unchanged: Collection[str | None] = (None,)) -> Record:
    """Gives an older run's code our fingerprints, where it has our name and is installed or `unchanged`.

    Play a few of its games again before trusting them.
    """
    if theirs.is_comparable:
        return theirs

    def renewed(old: Sequence[Saved], new: Sequence[Saved]) -> tuple[Saved, ...]:
        known = {replace(one, fingerprint=""): one for one in new if one.file in unchanged}
        return tuple(known.get(replace(one, fingerprint=""), one) for one in old)

    strategies = renewed(theirs.strategies, ours.strategies)
    files = renewed(theirs.hook_files, ours.hook_files)
    return replace(theirs, strategies=strategies, hook_files=files)


def _is_copy(main: Path, files: Mapping[str, bytes]) -> bool:
    copies = {main.parent / name: content for name, content in files.items() if name != ORIGINS}
    return main.is_file() and all(
        plain_digest(path.read_bytes()) == plain_digest(content)
        for path, content in copies.items()
        if path.is_file()
    )


def _held_in(folder: Path, record: Record, plan: Plan) -> Record | None:
    """The run that the folder holds, in the terms of `record`, which is that of `plan`."""
    held = held_record(folder)
    if held is None or held.is_comparable:
        return held
    pairs = zip(record.saved_files, Code(plan.study.game, plan.sources).data, strict=True)
    unchanged = [name for name, data in pairs if not (name and data) or _is_copy(folder / name, data.files)]
    return _in_our_terms(held, record, unchanged)


def record_in(folder: Path, record: Record, plan: Plan) -> Record:
    """An older run of the same study keeps the fingerprint that its log bears, and the log's columns."""
    held = _held_in(folder, record, plan)
    if held and held.fingerprint != record.fingerprint and held.identity() == record.identity():
        return replace(record, fingerprint=held.fingerprint, outline=held.outline)
    return record


def held_for(folder: Path, record: Record, plan: Plan) -> Record | None:
    """What the folder holds already. It refuses one that has nothing to do with this study."""
    held = _held_in(folder, record, plan)
    if held is None or held.fingerprint == record.fingerprint or _is_same_tournament(held, record):
        return held
    ours, theirs = record.identity(), held.identity()
    changed = next((what for what in ours | theirs if ours.get(what) != theirs.get(what)), "the study")
    pairs = enumerate(zip(held.strategies, plan.sources, strict=False))
    causes = (
        changed_value(held, number, source) for number, (one, source) in pairs if one.name == source.name
    )
    raise InputError(
        f"{folder} holds a different study: {changed} has changed, and the games must not mix. "
        + " ".join([*filter(None, causes), "Give --out another folder."])
    )


def covering(asked: Record, existing: Record | None) -> Record:
    """The record to keep: a run never shrinks."""
    if existing is None:
        return asked
    both = list(zip(asked.tables, existing.tables, strict=True))
    if all(new.deals >= old.deals for new, old in both):
        return asked
    if all(new.deals <= old.deals for new, old in both):
        study = {key: value for key, value in existing.study.items() if key != "exploits"}
        study |= {"exploits": True} if asked.study.get("exploits") else {}
        return replace(asked, tables=existing.tables, study=study, command=existing.command)
    tables = [max(pair, key=lambda table: table.deals) for pair in both]
    pairs = zip(asked.study["lineups"], existing.study["lineups"], strict=False)
    lineups = [new | {"games": max(new["games"], old["games"])} for new, old in pairs]
    return replace(asked, tables=tuple(tables), study={**asked.study, "lineups": lineups}, command="")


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
    files = [one.fingerprint for one in record.hook_files]
    game = record.study["game"], files, record.game_version, record.study["seed"]
    return json.dumps([game, table.players, table.rules], sort_keys=True)


def _key(record: Record, table: Table) -> tuple[object, ...]:
    """Tables with one key play the same games, though perhaps with their seatings in another order."""
    return _setting(record, table), table.learned_with, table.trainings, *sorted(_seatings(record, table))


def _is_same_tournament(old: Record, new: Record) -> bool:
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
    """What the folder held earlier and, in `runs`, other tournaments or older formats. Newest first."""
    # Far quicker than parsing each, and only a first sieve.
    kind = f'"{record.study["kind"]}"'.encode()
    sieves = dict.fromkeys(folder.glob(f"{EARLIER}/*/{RECORD}"), kind)
    if folder.parent == RUNS:
        others = (path for path in RUNS.glob(f"*/{RECORD}") if path.parent != folder)
        sieves |= dict.fromkeys(others, kind if record.study["kind"] == "tournament" else b'"format": 1,')
    dated = []
    for path, sieve in sieves.items():
        with contextlib.suppress(OSError):
            if sieve in path.read_bytes():
                dated.append((path.stat().st_mtime_ns, path.parent))
    for _, other in sorted(dated, reverse=True):
        try:
            theirs = read_record(other)
            compiled = not read_notes(other, theirs.command).plain
        except (InputError, OSError):
            continue
        if compiled and [*theirs.game.columns] == [*record.game.columns]:
            yield Donor(other, _in_our_terms(theirs, record), record)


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
