"""A run folder loses nothing, and is safe to open."""

import errno
from dataclasses import dataclass
from pathlib import Path

import pytest

import simulator
from simulator.runs.store import folder
from simulator.runs.store.files import read_json, replacing

from .commands import needs_posix, write


@dataclass
class Saved:
    seed: int
    moves: list[tuple[int, int]]
    note: str | None = None


@pytest.mark.parametrize(
    "text",
    [
        *("", "[]", "null", "{}", "[" * 100_000),
        '{"seed": "1", "moves": []}',
        '{"seed": true, "moves": []}',
        '{"seed": 1, "moves": [[1]]}',
        '{"seed": 1, "moves": [], "note": 3}',
        '{"seed": 1, "moves": [], "more": 3}',
    ],
    ids=lambda text: text[:40],
)
def test_json_of_another_shape_is_named(text):
    assert read_json(write("a.json", '{"seed": 1, "moves": [[2, 3]]}'), Saved, "") == Saved(1, [(2, 3)])
    with pytest.raises(simulator.InputError, match=r"a\.json is damaged\. Mend it\."):
        read_json(write("a.json", text), Saved, "Mend it.")


def test_two_writers_of_one_file_leave_one_whole():
    with replacing(Path("a")) as first, replacing(Path("a")) as second:
        first.write(b"first")
        second.write(b"the second")
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"a": b"first"}


@needs_posix("flock")
def test_a_disk_without_locks_takes_one_writer_after_another(monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    with folder.writing(Path("r")):
        write("r/.cardsim-lock", "")
    monkeypatch.setattr("fcntl.flock", flock)
    for _ in range(2):
        with folder.writing(Path("r")), pytest.raises(simulator.InputError, match="already writing"):
            folder.writing(Path("r")).__enter__()
    assert folder.held_record(Path("r")) is None
