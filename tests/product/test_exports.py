"""What an export replaces, and that data on standard output holds nothing else."""

import io
import json
import signal
import subprocess
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator.runs.read.exporting import Joined

from . import commands
from .commands import skipbo_file, write

KINDS = [("a.csv", False), ("a.parquet", False), ("a.csv", True), ("a.parquet", True)]


def play(out, games=10):
    return simulator.run("skipbo", rules={"stock": 5}, games=games, out=out, progress=False)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def midway(monkeypatch, action):
    """`action` is taken once an export has read its last game."""
    stretches = Joined.stretches

    def and_then(self):
        yield from stretches(self)
        action()

    monkeypatch.setattr(Joined, "stretches", and_then)


@pytest.mark.parametrize(("name", "decisions"), KINDS)
def test_two_at_once_leave_one_whole(name, decisions, monkeypatch):
    runs, alone = [play("few"), play("many", 40)], []
    for run in runs:
        simulator.export(run, name, decisions=decisions)
        alone.append(Path(name).read_bytes())
    before = files().keys()
    midway(monkeypatch, threading.Barrier(2, timeout=100).wait)
    with ThreadPoolExecutor(2) as threads:
        [*threads.map(lambda run: simulator.export(run, name, decisions=decisions), runs)]
    assert Path(name).read_bytes() in alone and files().keys() == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(("name", "decisions"), KINDS)
def test_an_interrupted_export_leaves_the_old_file(name, decisions, number, monkeypatch):
    simulator.export(play("old"), name)
    run, before = play("new", 20), files()
    monkeypatch.setattr("simulator.learning.exporting._GROUP_BYTES", 0)
    midway(monkeypatch, lambda: signal.raise_signal(number))
    with pytest.raises(KeyboardInterrupt):
        simulator.export(run, name, decisions=decisions)
    assert files() == before


def test_it_replaces_an_empty_file_or_any_earlier_export(cardsim):
    play("r")
    for name in ("a.csv", "a.parquet"):
        write(name, "")
        for flags in ("", "--decisions", "--excel" * (name == "a.csv"), ""):
            assert cardsim(f"export r {name} {flags}").status == 0


@pytest.mark.parametrize("flags", ["", "--decisions"])
def test_it_replaces_nothing_else(cardsim, flags):
    play("r"), play("other")
    write("notes.csv", "table,deal,seating,seat_0\n"), write("notes", "mine"), write("broken.parquet", "PAR1")
    pd.DataFrame({"mine": [1]}).to_parquet("mine.parquet")
    log, before = next(Path("r/games").glob("*.parquet")), files()
    of_runs = [log, "r/study.json", "r/tables.parquet", "other/seatings.parquet", "other/games/new.parquet"]
    for name in ("notes.csv", "notes", "broken.parquet", "mine.parquet", *of_runs):
        assert cardsim(f"export r {flags}", name).status == 2, name
    assert files() == before


def test_it_spares_a_file_that_appears_meanwhile(cardsim, monkeypatch):
    play("r")
    midway(monkeypatch, lambda: write("a.csv", "mine"))
    assert cardsim("export r a.csv").status == 2 and Path("a.csv").read_bytes() == b"mine"


def test_a_log_of_other_columns_is_refused(monkeypatch):
    play("r")
    monkeypatch.setattr("simulator.runs.read.exporting.empty_log", lambda game: {})
    with pytest.raises(simulator.InputError, match="other columns"):
        next(Joined(Path("r")).stretches())


NOISE = """
import os, subprocess, sys
def shout():
    print("noise from print")
    print("noise from the first stream", file=sys.__stdout__, flush=True)
    os.write(1, b"noise from the descriptor\\n")
    subprocess.run([sys.executable, "-IS", "-c", "print('noise from a child')"])
shout()
"""


def read_csv(text):
    assert len(pd.read_csv(io.StringIO(text)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("export r - --decisions --no-jit", read_csv),
        ("replay r --deal 0 --position 1 --no-jit", tomllib.loads),
        pytest.param("replay r --deal 0 --jsonl --no-jit", str.splitlines, marks=pytest.mark.slow),
        ("run skipbo -s loud.py --rule stock=2 --games 1 --no-jit --json", json.loads),
    ],
)
def test_what_a_player_prints_goes_to_standard_error(cardsim, line, read):
    skipbo_file("loud.py", "if view.moves_made == 0:\n    shout()", NOISE)
    cardsim("run skipbo -s loud.py --rule stock=2 --games 1 --no-jit --out r")
    outcome = commands.cardsim(line)
    assert outcome.status == 0 and "noise" not in outcome.out, outcome.err
    assert outcome.err.count("noise") >= 8 and outcome.err.count("noise") % 4 == 0
    read(outcome.out)


@pytest.mark.slow
def test_an_export_from_python_gives_standard_output_back(cardsim):
    skipbo_file("loud.py", "", NOISE)
    cardsim("run skipbo -s loud.py --rule stock=2 --games 1 --no-jit --out r")
    code = "from simulator import *; print(1); export('r', '-', decisions=True, jit=False); print(2)"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    first, *rows, last = ended.stdout.splitlines()
    assert (first, last) == ("1", "2") and rows and "noise" not in ended.stdout
