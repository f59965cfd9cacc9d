import json
import random
import shutil
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import simulator
from simulator.games import find_game
from simulator.runs.store import log
from simulator.runs.store.folder import read_record
from simulator.runs.store.log import Spans
from simulator.runs.store.record import FORMAT

from . import commands
from .commands import finish, games, logged, needs_posix, press_ctrl_c, skipbo_file, start, wait_until

LINE = "run santoska -s greedy -s greedy:slip=0.01 --vary levels=3,4 --rule columns=5 --jobs 1"


def same_as_unbroken(folder, cardsim):
    """The folder holds no game twice, and each is the game that one unbroken run plays."""
    found = games(folder)
    amount = 2 * (found.deal.max() + 1)
    assert cardsim(f"{LINE} --jobs 2 --games {amount} --out unbroken").status == 0
    pd.testing.assert_frame_equal(
        games("unbroken").merge(found[["table", "deal", "seating"]].drop_duplicates()), found
    )


@pytest.mark.slow
def test_kills_at_random_moments_lose_and_double_nothing(cardsim):
    dice, line = random.Random(5), f"{LINE} --games 1e9 --out r"
    for command in (line, "resume r --jobs 1", line):
        process, before = start(command, hurried=True), logged("r")
        wait_until(lambda before=before: logged("r") > before, process)
        time.sleep(dice.uniform(0, 0.3))
        process.kill()
        finish(process)
        assert not simulator.open_run("r").complete
    # Asking for just beyond the furthest deal fills whatever gaps the kills left.
    amount = 2 * (games("r").deal.max() + 50)
    assert cardsim(f"{LINE} --jobs 2 --games {amount} --out r --json").json["complete"]
    assert len(games("r")) == 2 * amount
    same_as_unbroken("r", cardsim)


@pytest.mark.parametrize(
    ("interrupt", "hurried"),
    [(press_ctrl_c, False), pytest.param(subprocess.Popen.terminate, True, marks=needs_posix("SIGTERM"))],
)
def test_an_interrupt_saves_and_reports_what_was_played(cardsim, interrupt, hurried):
    process = start(f"{LINE} --games 1e9 --out r --json", hurried=hurried)
    wait_until(lambda: logged("r"), process)
    second = cardsim("resume r")
    assert second.status == 2 and "already writing" in second.err
    assert not simulator.open_run("r").complete
    interrupt(process)
    outcome = finish(process)
    summary = json.loads(outcome.out)
    assert (outcome.status, summary["complete"]) == (130, False)
    assert "cardsim resume r" in outcome.err
    assert summary["new_games"] == sum(table["games"] for table in summary["tables"]) == logged("r")


@needs_posix("limit on a file's size")
def test_a_full_disk_leaves_a_run_that_resumes(cardsim):
    import resource

    simulator.run("santoska", games=1)

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    outcome = commands.cardsim(f"{LINE} --games 4000 --out r", preexec_fn=fill_disk)
    assert outcome.status == 1
    assert "cardsim resume r" in outcome.err and "Traceback" not in outcome.err
    assert logged("r") < 8000
    assert cardsim("resume r --json").json["complete"]
    assert logged("r") == 8000
    same_as_unbroken("r", cardsim)


@pytest.fixture
def many_files(monkeypatch, cardsim):
    monkeypatch.setattr(log, "SEAL_ROWS", 1)
    for amount in (100, 200, 300, 400):
        assert cardsim(f"run skipbo --games {amount} --out r --json").json["new_games"] == 100
    return sorted(Path("r/games").iterdir())


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


def swap_in_another_run(path):
    shutil.copy(next(simulator.run("skipbo", games=100, seed=1).folder.glob("games/*")), path)


@pytest.mark.parametrize(
    "damage", [Path.unlink, flip_a_bit, lambda path: path.write_bytes(b""), swap_in_another_run]
)
@pytest.mark.parametrize("number", [0, -1])
def test_a_damaged_or_missing_file_is_named_and_played_again(cardsim, many_files, damage, number):
    whole = games("r")
    damage(many_files[number])
    run = simulator.open_run("r")
    assert not run.complete and run.summary["tables"][0]["games"] == 300
    assert many_files[number].name in " ".join(run.summary["warnings"])
    assert many_files[number].name in cardsim("export r r.csv").err
    resumed = cardsim("resume r --json")
    assert many_files[number].name in resumed.err and resumed.json["new_games"] == 100
    assert games("r").equals(whole)
    assert not simulator.open_run("r").summary["warnings"]


def test_a_flipped_bit_is_found_in_any_byte():
    """Parquet's own checksums would miss those in headers."""
    [path] = simulator.run("skipbo", games=10, out="r").folder.glob("games/*")
    stored, run = path.read_bytes(), read_record(Path("r")).fingerprint
    assert len(log.decode(stored, run)["deal"]) == 10
    for place, byte in enumerate(stored):
        with pytest.raises(log.DamagedFile):
            log.decode(stored[:place] + bytes([byte ^ 1]) + stored[place + 1 :], run)


def test_a_copied_file_does_not_count_twice(many_files):
    shutil.copy(many_files[1], "r/games/part-00099.parquet")
    assert simulator.open_run("r").summary["tables"][0]["games"] == len(simulator.load("r")) == 400


def test_extending_and_asking_for_fewer(cardsim, many_files):
    fresh = cardsim("run skipbo --games 400 --out fresh --json").json
    again = cardsim("run skipbo --games 400 --out r --json")
    assert "already complete" in again.err and again.json["tables"] == fresh["tables"]
    fewer = cardsim("run skipbo --games 150 --out r --json").json
    assert fewer["tables"] == cardsim("run skipbo --games 150 --json").json["tables"]
    assert simulator.open_run("r").summary["tables"][0]["games"] == 400


def test_a_run_that_stops_early_ends_alike_after_a_break(cardsim):
    line = "run skipbo --rule stock=3 --precision 1.5"
    cardsim(f"{line} --max-games 700 --out broken")
    cardsim(f"{line} --out broken")
    cardsim(f"{line} --out whole")
    assert games("broken").equals(games("whole"))
    assert simulator.open_run("broken").complete


def test_a_slow_run_keeps_to_one_file(cardsim, monkeypatch):
    monkeypatch.setattr(log, "FLUSH_SECONDS", 0)
    cardsim("run skipbo --vary stock=1..20 --games 100 --out r")
    assert (len(list(Path("r/games").iterdir())), logged("r")) == (1, 2000)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--seed 1", "the seed"),
        ("--rule hand=4", "the rules"),
        ("--rule slip=0.5", "trait"),
        ("", "the strategy mine"),
    ],
)
def test_a_changed_study_is_refused_with_the_reason(cardsim, flags, reason):
    skipbo_file("mine.py", "pass")
    cardsim("run skipbo -s mine.py --games 2 --no-jit --out r")
    before = {path: path.read_bytes() for path in Path("r").rglob("*.*") if path.is_file()}
    skipbo_file("mine.py", "pass" if flags else "x = 1")
    outcome = cardsim(f"run skipbo -s mine.py --games 4 --no-jit --out r {flags}")
    assert outcome.status == 2 and reason in outcome.err
    assert before == {path: path.read_bytes() for path in before}


def test_resume_refuses_an_edited_copy(cardsim):
    skipbo_file("mine.py", "pass")
    cardsim("run skipbo -s mine.py --games 2 --no-jit --out r")
    skipbo_file("r/strategies/0-mine/mine.py", "x = 1")
    assert "has changed" in cardsim("resume r --no-jit").err


def edit_record(**changes):
    path = Path("r/study.json")
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes), encoding="utf-8")


def test_another_game_version_reports_but_does_not_play(cardsim, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(vars(find_game("skipbo")), "version", 0)
        cardsim("run skipbo --games 20 --out r")
    assert "behaviour" in cardsim("run skipbo --games 40 --out r").err
    assert "version 0" in cardsim("resume r").err and "version 0" in cardsim("replay r --deal 0").err
    assert len(simulator.load("r")) == 20


def test_a_newer_format_is_named(cardsim):
    cardsim("run skipbo --games 20 --out r")
    edit_record(format=FORMAT + 1)
    for line in ("report r", "resume r", "export r r.csv", "run skipbo --games 20 --out r"):
        outcome = cardsim(line)
        assert outcome.status == 2 and "newer cardsim" in outcome.err


@pytest.mark.parametrize("name", ["notes.txt", "study.json", "study.toml"])
def test_a_folder_that_is_not_a_run_is_never_written_into(cardsim, name):
    commands.write(f"mine/{name}", "{}")
    assert cardsim("run skipbo --games 2 --out mine").status == cardsim("resume mine").status == 2
    assert [path.name for path in Path("mine").iterdir()] == [name]


@pytest.mark.slow
def test_two_first_runs_at_once_and_then_a_damaged_cache():
    line, cache = "run skipbo --games 50 --out", {"CARDSIM_CACHE": "cache"}
    both = [start(line, out, env=cache) for out in ("a", "b")]
    assert [finish(process).status for process in both] == [0, 0]
    flip_a_bit(min(Path("cache").glob("?" * 64), key=lambda path: path.stat().st_size))
    assert commands.cardsim(line, "c", env=cache).err.count("Compiling") == 1
    assert games("a").equals(games("b")) and games("a").equals(games("c"))


def test_a_cache_that_cannot_be_written(cardsim, monkeypatch):
    simulator.run("skipbo", games=1)
    commands.write("file", "")
    monkeypatch.setenv("CARDSIM_CACHE", "file/cache")
    skipbo_file("mine.py", "x = 'never cached'")
    outcome = cardsim("run skipbo -s mine.py --games 10")
    assert outcome.status == 0 and "CARDSIM_CACHE" in outcome.err


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 6))), st.integers(0, 50))
def test_spans_agree_with_a_set(pieces, end):
    spans, plain = Spans(), set()
    for first, length in pieces:
        deals = range(first, first + length)
        assert spans.overlaps(deals) == bool(plain & set(deals))
        if not spans.overlaps(deals):
            spans.add(deals)
            plain |= set(deals)
        elif set(deals) <= plain:
            spans.remove(deals)
            plain -= set(deals)
    assert [deal for gap in spans.gaps(end) for deal in gap] == sorted(set(range(end)) - plain)
