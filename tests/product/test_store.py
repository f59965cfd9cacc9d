"""A run folder loses nothing, and is safe to open."""

import copy
import errno
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator.runs.store import folder
from simulator.runs.store.log import Log, LogWriter, Stretch
from simulator.runs.store.record import checksum
from simulator.system.files import read_json, replacing, writing

from .commands import needs_posix, skipbo_file, write
from .test_old_runs import OLD_RUNS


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


@pytest.mark.parametrize("size", [7, 20_000])
def test_the_log_gives_back_short_and_long_stretches(size):
    def columns(first, margin):
        deals = np.arange(first, first + size)
        return {"deal": deals, "outcome": (deals % 5).astype(np.int32), "margin": np.full(size, margin)}

    played = [Stretch(table, range(at, at + size), columns(at, table)) for table, at in ((1, 0), (0, 5))]
    writer = LogWriter(Log(Path("r"), "run"), {name: one[:0] for name, one in columns(0, 0).items()})
    for stretch in played:
        writer.add(stretch)
    writer.flush()
    for found, wanted in zip(Log(Path("r"), "run"), played[::-1], strict=True):
        assert (found.table, found.deals) == (wanted.table, wanted.deals)
        np.testing.assert_equal(found.columns, wanted.columns)


def test_two_writers_of_one_file_leave_one_whole():
    with replacing(Path("a")) as first, replacing(Path("a")) as second:
        first.write(b"first")
        second.write(b"the second")
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"a": b"first"}


@needs_posix("flock")
def test_a_disk_without_locks_takes_one_writer_after_another(monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    with writing(Path("r")):
        write("r/.cardsim-lock", "")
    monkeypatch.setattr("fcntl.flock", flock)
    for _ in range(2):
        with writing(Path("r")), pytest.raises(simulator.InputError, match="already writing"):
            writing(Path("r")).__enter__()
    assert folder.held_record(Path("r")) is None


TINY = "run skipbo -s mine.py --rule stock=1 --games 2 --no-jit --out r"


def forge(path, edit):
    """As anyone can who has read our source."""
    data = json.loads(path.read_bytes())
    edit(data)
    write(path, json.dumps(data | {"checksum": checksum(data)}))


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data["strategies"][0].update(function=None),
        lambda data: data["strategies"][0].update(function=None, file=None, name="strategies/0-mine/mine.py"),
        lambda data: data["strategies"][0].update(function=None, file=str(Path("mine.py").absolute())),
        lambda data: data["strategies"][0].update(function=None, file="../mine.py"),
        lambda data: data["study"].update(game="strategies/0-mine/mine.py"),
        lambda data: data["study"].update({"with": ["strategies/0-mine/mine.py"], "exploits": True}),
    ],
)
def test_reading_a_run_runs_none_of_its_code_whatever_its_record_says(cardsim, monkeypatch, edit):
    skipbo_file("mine.py", "pass", f"open({str(Path('ran').absolute())!r}, 'w').close()")
    cardsim(TINY)
    Path("ran").unlink()
    forge(Path("r/study.json"), edit)
    shutil.copytree("r", "r/exploits")
    monkeypatch.setattr("reports.render.page.write_report", lambda *given: given[3]() and Path("page"))
    assert {cardsim(line).status for line in ("report r", "export r r.csv")} <= {0, 2}
    assert not Path("ran").exists()


def places(value, way=()):
    yield way
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*way, key))


@pytest.mark.parametrize("name", ["study.json", "log.json"])
def test_json_of_another_shape_anywhere_in_a_run_is_no_crash(name):
    shutil.copytree(OLD_RUNS / "format-2-pig", "r")
    path = Path("r", name)
    whole = json.loads(path.read_bytes())
    for way in places(whole):
        for other in (None, [[]], {"x": []}):
            data = {"": copy.deepcopy(whole)}
            *steps, last = "", *way
            reduce(getitem, steps, data)[last] = other
            with suppress(TypeError, AttributeError, KeyError):
                data[""]["checksum"] = checksum(data[""])
            write(path, json.dumps(data[""]))
            try:
                assert simulator.open_run("r")._record.tables, way
            except simulator.InputError as error:
                assert name in str(error), way


def test_a_damaged_list_of_log_files_is_named_and_written_again(cardsim):
    cardsim("run skipbo --games 2 --out r")
    write("r/log.json", '{"files": 3}')
    assert "log.json is damaged" in cardsim("resume r").err
    assert "log.json" not in cardsim("resume r").err and len(simulator.load("r")) == 2


def test_the_users_files_stay_where_they_are_when_a_run_makes_room(cardsim):
    skipbo_file("mine.py", "pass")
    cardsim(TINY)
    folders = ("", "tables", "figures", "replays", "strategies", "rules", "exploits")
    theirs = [write(Path("r", name, "mine.csv"), "theirs") for name in folders]
    theirs.append(write("r/report.html", "theirs"))
    assert cardsim(TINY).status == 0 and len(simulator.load("r/earlier/run-1")) == 2
    assert all(path.read_bytes() == b"theirs" for path in theirs)
    assert cardsim("replay r/earlier/run-1 --deal 0 --no-jit").status == 0


def test_an_edited_study_file_is_kept(cardsim):
    cardsim("run skipbo --games 2 --out r")
    cardsim("run skipbo --games 4 --out r")
    write("r/study.toml", "my work")
    assert cardsim("resume r").status == 0 and not Path("r/earlier").exists()
    cardsim("run skipbo --games 6 --out r")
    assert Path("r/earlier/file-1/study.toml").read_bytes() == b"my work"
