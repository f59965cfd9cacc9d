"""The run folder: finding one, opening it, and claiming it for writing."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import tomli_w
from filelock import FileLock, Timeout

from ..engine.errors import InputError
from ..engine.native import cache_folder
from ..engine.options import show
from ..planning.specs import Source
from .files import DRAFT_PREFIX, write_whole
from .parquet import encode_rows
from .record import FORMAT, Record, record_from_json, safe_name

RunPath = str | os.PathLike[str]  # a folder, `latest` or a Run
RUNS = Path("runs")
RECORD = "study.json"
_LOCK = ".cardsim-lock"
# What a first start that was cut short may have left.
_FIRST_FILES = {_LOCK, "study.toml", "tables.parquet", "seatings.parquet", "strategies"}


def default_folder(record: Record) -> Path:
    return RUNS / f"{safe_name(record.study['name'])}-{record.fingerprint[:10]}"


def _latest_note() -> Path:
    """Where the last `--out` used from this working folder is noted."""
    return cache_folder() / f"latest-{hashlib.sha256(bytes(Path.cwd())).hexdigest()[:20]}"


def note_as_latest(folder: Path) -> None:
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        _latest_note().write_bytes(bytes(folder))


def find_run(run: RunPath) -> Path:
    if not isinstance(run, str | os.PathLike):
        raise InputError(f"Give a Run, the path of its folder or 'latest', not a {type(run).__name__}.")
    folder = Path(run).expanduser()
    if str(run).lower() != "latest" or (folder / RECORD).exists():
        return folder
    with contextlib.suppress(OSError, ValueError):
        noted = Path(_latest_note().read_text(encoding="utf-8"))
        if (noted / RECORD).is_file():
            return noted
    records = list(RUNS.glob(f"*/{RECORD}"))
    if not records:
        raise InputError("There is no latest run: none was started from this folder. Give the run's path.")
    return max(records, key=lambda path: path.stat().st_mtime_ns).parent


def read_record(folder: Path) -> Record:
    if not folder.exists():
        raise InputError(f"There is no run folder {folder}. Give the path that a run printed, or `latest`.")
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} is not a cardsim run folder: it has no {RECORD}.")
    try:
        data = json.loads((folder / RECORD).read_bytes())
        if data["format"] > FORMAT:
            raise InputError(
                f"{folder} has run format {data['format']}, from a newer cardsim. "
                f"This one reads up to format {FORMAT}: upgrade it."
            )
        return record_from_json(data)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{folder} is not a cardsim run folder, or its {RECORD} is damaged.") from None


def refuse_other_content(folder: Path, record: Record) -> Record | None:
    """The record of the same study, if the folder holds one."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a new or empty folder.")
    if not (folder / RECORD).exists():
        names = {path.name.removeprefix(DRAFT_PREFIX) for path in folder.glob("*")} - {RECORD}
        if names and not (_LOCK in names and names <= _FIRST_FILES):
            raise InputError(
                f"{folder} is not a run folder, and is not empty. Give --out a new or empty folder."
            )
        return None
    existing = read_record(folder)
    if existing.fingerprint != record.fingerprint or existing.game_version != record.game_version:
        ours, theirs = record.identity(), existing.identity()
        changed = next((what for what in ours if ours[what] != theirs.get(what)), "the study")
        raise InputError(
            f"{folder} holds a different study: {changed} has changed, and the games must not mix. "
            "Give --out another folder."
        )
    return existing


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Makes this the folder's only writer. The system drops the lock if the process dies."""
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another cardsim is already writing to {folder}. Wait for it, or use another folder."
        ) from None
    except (PermissionError, NotADirectoryError, FileNotFoundError, FileExistsError) as error:
        raise InputError(
            f"{folder} cannot be written: {error.strerror}. Give --out another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _save_strategies(folder: Path, record: Record, sources: Sequence[Source]) -> None:
    for saved, source in zip(record.strategies, sources, strict=True):
        if saved.file and source.file:
            for name, content in source.file.files.items():
                path = (folder / saved.file).parent / name
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, content)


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


def write_study(folder: Path, record: Record, sources: Sequence[Source]) -> None:
    """`study.json` comes last: it is what makes the folder a run."""
    _save_strategies(folder, record, sources)
    write_whole(folder / "study.toml", tomli_w.dumps(record.study).encode())
    write_whole(folder / "tables.parquet", encode_rows(table_rows(record)))
    write_whole(folder / "seatings.parquet", encode_rows(_seating_rows(record)))
    write_whole(folder / RECORD, record.to_json())
