"""`earlier/`: what a run folder held before. Nothing is deleted to make room."""

import logging
from pathlib import Path

from ..interrupts import uninterrupted
from .files import move, unused, write_whole
from .folder import EARLIER, RECORD, RUN_FILES
from .notes import NOTES

log = logging.getLogger("cardsim")
_REPORT_FILES = ("report.html", "figures", "tables", "replays")


def _move_all(folder: Path, names: tuple[str, ...], place: Path) -> None:
    for name in names:
        if (folder / name).exists():
            move(folder / name, place / name)


def set_run_aside(folder: Path, why: str) -> None:
    """At each step, whichever folder holds the games also holds their record and their notes."""
    place = unused(folder / EARLIER / "run")
    with uninterrupted():
        for name in (NOTES, RECORD):
            if (folder / name).exists():
                write_whole(place / name, (folder / name).read_bytes())
        _move_all(folder, (*_REPORT_FILES, "games", "log.json", "damaged", RECORD, *RUN_FILES), place)
    log.warning(f"{why} What {folder} held is now in {place}.")


def set_report_aside(folder: Path) -> None:
    if (folder / _REPORT_FILES[0]).exists():
        place = unused(folder / EARLIER / "report")
        _move_all(folder, _REPORT_FILES, place)
        log.info(f"The report on the earlier games is now in {place}. `cardsim report` writes a new one.")
