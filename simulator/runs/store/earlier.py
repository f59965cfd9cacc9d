"""`earlier/`: what a run folder held before. Nothing is deleted to make room."""

import logging
from contextlib import suppress
from pathlib import Path

from reports.render.files import DIGESTS, own_files

from ...system.files import move, unused, write_whole
from ...system.interrupts import uninterrupted
from .folder import EARLIER, EXPLOITS, RECORD, RUN_FILES, read_record
from .notes import NOTES

log = logging.getLogger("cardsim")


def _matching(folder: Path, pattern: str) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.glob(pattern)]


def _report_files(folder: Path) -> list[str]:
    return [*own_files(folder), *_matching(folder, "replays/table-*-deal-*-seating-*.html")]


def _move_all(folder: Path, names: list[str], place: Path) -> None:
    """The user's own files stay where they are."""
    for name in names:
        if (folder / name).exists():
            move(folder / name, place / name)
    for emptied in {name.partition("/")[0] for name in names if "/" in name}:
        with suppress(OSError):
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
        folder, [*_report_files(folder), "games", "log.json", "damaged", RECORD, *copies, *files], place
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
