"""`notes.json`: what was learnt while a run was played, and must be known wherever it is used."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from reports.model import Habit

from ...system.files import read_json, write_whole
from ...system.quoting import quoted

NOTES = "notes.json"
_UNLIKE_PYTHON = "The figures are those of the compiled code."  # in the warnings of earlier releases


@dataclass(frozen=True)
class Fault:
    """What a strategy did wrong."""

    message: str
    flags: str = ""  # those that replay the game, if it was in one

    def told(self, folder: Path, briefly: bool = False) -> str:
        """`briefly` is on one line, without the position."""
        brief = " ".join(self.message.partition("\nIt was in ")[0].split())
        message = brief + ("" if brief.endswith((".", "?", "!")) else ".") if briefly else self.message
        replay = f"See the game with: cardsim replay {quoted(str(folder))} {self.flags}"
        return (" " if briefly else "\n").join([message, replay]) if self.flags else message


@dataclass
class Notes:
    warnings: dict[str, str] = field(default_factory=dict)  # by subject, so that each is said once
    withdrawn: dict[str, Fault] = field(default_factory=dict)  # by label
    plain: bool = False  # whether any game was played with --no-jit
    differing: dict[str, str] = field(default_factory=dict)  # why code has played as Python, by fingerprint
    unlearned: list[str] = field(default_factory=list)  # SPECs of learners not clearly better than random
    habits: dict[str, Habit | None] = field(default_factory=dict)  # of a best reply, by its table's number

    @property
    def has_wrong_games(self) -> bool:
        return any(_UNLIKE_PYTHON in warning for warning in self.warnings.values())

    def save(self, folder: Path) -> None:
        if self != Notes() or (folder / NOTES).exists():
            home = json.dumps(f"{Path.home()}{os.sep}")[1:-1]  # a run gets passed on
            write_whole(folder / NOTES, json.dumps(asdict(self), indent=1).replace(home, "~/").encode())

    def withdrawals(self, folder: Path, briefly: bool = False) -> list[str]:
        return [
            f"{label} was withdrawn, and its games are left out. {fault.told(folder, briefly)}"
            for label, fault in self.withdrawn.items()
        ]

    def told(self, folder: Path) -> list[str]:
        """What to say wherever the run is used."""
        return [*self.withdrawals(folder, briefly=True), *self.warnings.values()]


def read_notes(folder: Path, command: str = "") -> Notes:
    """In a run from before there were notes, only its `command` tells how it was played."""
    path = folder / NOTES
    if not path.exists():
        return Notes(plain="--no-jit" in command.lower().replace("_", "-").split())
    return read_json(path, Notes, "Restore it, or delete it and lose the run's warnings.")
