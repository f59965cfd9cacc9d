"""The run folder: finding one, reading its record, writing it, and setting aside what it held."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from reports.render.files import DIGESTS, own_files

from ...compiler.store import cache_folder
from ...core.errors import InputError, log
from ...core.game import Game
from ...core.options import show
from ...loading.data_files import DataFiles
from ...loading.games import data_of
from ...loading.origins import ORIGINS, is_private
from ...play.fallback import uses_python
from ...studies.specs import Source, python_names
from ...system.files import DRAFT_PREFIX, LOCK, MARK, RUNS, move, read_json, safe_name, unused, write_whole
from ...system.interrupts import uninterrupted
from .log import encode_rows
from .notes import NOTES
from .record import FORMAT, Record, checksum, follows_from, record_from_json, with_every_setting

RunPath = str | os.PathLike[str]  # a folder, `latest` or a Run
RECORD = "study.json"
EARLIER = "earlier"  # what the folder held before: nothing is deleted to make room
EXPLOITS = "exploits"  # the check for exploits, which is a run of its own
DESIGN = "design.json"  # what a design asks. Its folder is also the run of the usual rules
PLAYTEST = "playtest"  # the kind of its study
_LOCAL_NOTE = Path(".cardsim-latest")
# These are written before the record.
RUN_FILES = ("study.toml", "tables.parquet", "seatings.parquet", "strategies", "rules", EXPLOITS, NOTES)


class Code(NamedTuple):
    """A run's game and strategies, loaded."""

    game: Game
    sources: Sequence[Source]

    @property
    def data(self) -> list[DataFiles | None]:
        """What each of a record's `saved_files` has read."""
        of_strategies = (source.file.data if source.file else None for source in self.sources)
        return [*of_strategies, *map(data_of, self.game.files)]


def folder_for(record: Record, out: str | Path | None, jit: bool, sources: Sequence[Source]) -> Path:
    if out is not None:
        return Path(out).expanduser()
    name = f"{safe_name(record.study['name'])}-{record.fingerprint[:10]}"
    if not jit:
        return unused(RUNS / f"{name}-no-jit")
    return unused(RUNS / f"{name}-python") if python_names(sources) else RUNS / name


def _notes_of_latest() -> list[Path]:
    """The working folder stands in for a cache that cannot be written, and from then on it alone counts."""
    cached = cache_folder() / f"latest-{hashlib.sha256(bytes(Path.cwd())).hexdigest()[:20]}"
    return [_LOCAL_NOTE] if _LOCAL_NOTE.exists() else [cached, _LOCAL_NOTE]


def note_as_latest(folder: Path) -> None:
    for note in _notes_of_latest():
        with contextlib.suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(bytes(folder))
            return
    log.warning(f"`latest` cannot be noted, as {note} cannot be written. Name this run by its path.")


def _latest() -> Path:
    """The last run that was started or resumed from this working folder."""
    places = _notes_of_latest()
    if note := next(filter(os.path.isfile, places), None):
        if not any(os.access(place if place == note else place.parent, os.W_OK) for place in places):
            raise InputError(
                f"`latest` may be out of date, as {note} cannot be written. Give the run's path."
            )
        noted = Path(os.fsdecode(note.read_bytes()))
        if not (noted / RECORD).is_file():
            raise InputError(f"The latest run, {noted}, is no longer there. Give a run's path.")
        return noted
    records = list(RUNS.glob(f"*/{RECORD}"))
    if not records:
        raise InputError("There is no latest run: none was started from this folder. Give the run's path.")
    return max(records, key=lambda path: path.stat().st_mtime_ns).parent


def find_run(run: RunPath) -> Path:
    if not isinstance(run, str | os.PathLike):
        raise InputError(f"Give a Run, the path of its folder or 'latest', not a {type(run).__name__}.")
    folder = Path(run).expanduser()
    if str(run).lower() != "latest" or (folder / RECORD).exists():
        return folder
    folder = _latest()
    # A command that was refused started no run, so this may not be the one that its user has in mind.
    command = read_record(folder).command
    log.info(f"The latest run is {folder}{f', from: {command}' if command else '.'}")
    return folder


def is_design(folder: Path) -> bool:
    return os.path.isfile(folder / DESIGN)  # noqa: PTH113


def is_playtest(folder: Path) -> bool:
    return bool(read_record(folder).study["kind"] == PLAYTEST)


def _is_as_written(data: dict[str, Any], record: Record) -> bool:
    if "checksum" in data:
        return bool(data["checksum"] == checksum(data))
    return record.fingerprint == record.own_fingerprint() and all(
        follows_from(table, record.study) for table in record.tables
    )


def read_record(folder: Path) -> Record:
    if not folder.exists():
        raise InputError(f"There is no run folder {folder}. Give the path that a run printed, or `latest`.")
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} is not a cardsim run folder: it has no {RECORD}.")
    path, cure = folder / RECORD, f"Restore it, if {folder} is a cardsim run folder."
    data = read_json(path, dict[str, Any], cure)
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise InputError(
            f"{folder} has run format {data['format']}, from a newer cardsim. "
            f"This one reads up to format {FORMAT}: upgrade it."
        )
    try:
        record = record_from_json(data)
        is_as_written, record = _is_as_written(data, record), with_every_setting(record)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise InputError(f"{path} is damaged. {cure}") from None
    if not is_as_written:
        raise InputError(
            f"{path} has been edited, and the record does not match its games. "
            "Undo the edit, or move the folder away. To play other settings or more games, "
            "give them to a new command, or put them in a copy of the run's study.toml."
        )
    if record.is_comparable:
        return record
    return replace(record, hook_files=tuple(replace(file, fingerprint="") for file in record.hook_files))


def held_record(folder: Path) -> Record | None:
    """None for a folder that is free for a new run."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a new or empty folder.")
    if not (folder / RECORD).exists():
        names = {path.name for path in folder.glob("*") if not path.name.startswith(DRAFT_PREFIX)}
        if "games" in names or (names and names.isdisjoint({MARK, LOCK, f"{MARK}-lock"})):
            raise InputError(
                f"{folder} is not a run folder, and is not empty. Give --out a new or empty folder."
            )
        return None
    return read_record(folder)


def _keep_edited(folder: Path, path: Path) -> None:
    place = unused(folder / EARLIER / "file") / path.name
    move(path, place)
    log.warning(f"{path} differed from the file that plays. It is now {place}.")


def _save_copies(folder: Path, main: str, data: DataFiles) -> None:
    original = data.main
    if (folder / main).resolve() == original and original.exists():  # the copy itself is playing
        return
    for name, content in data.files.items():
        path = (folder / main).parent / name
        if path.is_file() and path.read_bytes() == content:
            continue
        if path.is_file() and name != ORIGINS:
            _keep_edited(folder, path)
        write_whole(path, content)
        if name == original.name and original.exists() and is_private(original):
            shutil.copymode(original, path)


def save_code(folder: Path, record: Record, code: Code) -> None:
    are_python = [uses_python(source.strategy) for source in code.sources]
    are_python += [any(are_python)] * len(code.game.files)  # each may hold a strategy, or a strategy's helper
    for main, data, is_python in zip(record.saved_files, code.data, are_python, strict=True):
        if main and data:
            data.may_read_later |= is_python
            data.keep()
            _save_copies(folder, main, data)


def table_rows(record: Record) -> list[dict[str, object]]:
    return [
        {"table": index, "players": table.players}
        | {name: show(value) if isinstance(value, tuple) else value for name, value in table.rules.items()}
        for index, table in enumerate(record.tables)
    ]


def _seating_rows(record: Record) -> list[dict[str, object]]:
    return [
        {"table": index, "seating": number, "seat": seat, "strategy": table.entrants[entrant].label}
        for index, table in enumerate(record.tables)
        for number, seating in enumerate(table.seatings)
        for seat, entrant in enumerate(seating)
    ]


def write_study(folder: Path, record: Record, code: Code, held: Record | None = None) -> None:
    """`study.json` comes last: it is what makes the folder a run."""
    save_code(folder, record, code)
    path = folder / "study.toml"
    ours = [tomli_w.dumps(one.study).encode() for one in (record, held or record)]
    if path.is_file() and path.read_bytes() not in ours:
        _keep_edited(folder, path)
    write_whole(path, ours[0])
    write_whole(folder / "tables.parquet", encode_rows(table_rows(record)))
    write_whole(folder / "seatings.parquet", encode_rows(_seating_rows(record)))
    write_whole(folder / RECORD, record.to_json())


def _report_files(folder: Path) -> list[str]:
    replays = folder.glob("replays/table-*-deal-*-seating-*.html")
    return [*own_files(folder), *(f"replays/{page.name}" for page in replays)]


def _move_all(folder: Path, names: list[str], place: Path) -> None:
    """The user's own files stay where they are."""
    for name in names:
        if (folder / name).exists():
            move(folder / name, place / name)
    for emptied in {name.partition("/")[0] for name in names if "/" in name}:
        with contextlib.suppress(OSError):
            (folder / emptied).rmdir()


def _move_run(folder: Path, place: Path) -> None:
    """At each step, whichever folder holds the games also holds their record and their notes."""
    record = read_record(folder)
    copies = [file.rpartition("/")[0] for file in record.saved_files if file]
    for name in (NOTES, RECORD, DIGESTS):
        if (folder / name).exists():
            write_whole(place / name, (folder / name).read_bytes())
    if (folder / EXPLOITS / RECORD).is_file() and not (folder / EXPLOITS).is_symlink():
        _move_run(folder / EXPLOITS, place / EXPLOITS)
    files = [name for name in RUN_FILES if (folder / name).is_file()]
    _move_all(
        folder,
        [*_report_files(folder), "games", "log.json", "damaged", "learners", RECORD, *copies, *files],
        place,
    )


def set_run_aside(folder: Path, why: str) -> None:
    place = unused(folder / EARLIER / "run")
    with uninterrupted():
        _move_run(folder, place)
    log.warning(f"{why} What {folder} held is now in {place}.")


def set_report_aside(folder: Path) -> None:
    if own_files(folder):
        place = unused(folder / EARLIER / "report")
        _move_all(folder, _report_files(folder), place)
        log.info(f"The report on the earlier games is now in {place}. `cardsim report` writes a new one.")
