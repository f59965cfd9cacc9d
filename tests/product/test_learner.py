"""The learner as users meet it: in a run, in its own file, and when it cannot learn."""

import io
import re
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

import simulator
from simulator.compiler.loader import host
from simulator.compiler.store import cache_folder
from simulator.play import lessons, training

from .commands import REPOSITORY, finish, games, press_ctrl_c, start, write
from .pig_files import edit

SKIPBO = "skipbo --rule stock=5"
BURN = """
from simulator.skipbo import rule

@rule.move
def burn(table):
    table.set_aside(table.take_from_stock(table.me))
    table.end_turn()

@rule.offer
def may_burn(table):
    table.offer(burn())
"""


def win_rate(outcome):
    return outcome.json["tables"][0]["strategies"][0]["win_rate"]


def rows_in(file):
    return np.load(file)["rows"].tobytes()


@pytest.fixture
def no_training(monkeypatch):
    def forget():
        monkeypatch.setattr("simulator.play.learners.cache_folder", Path)
        lessons.trained.clear()
        monkeypatch.setattr("simulator.play.learners.Training", pytest.fail)

    return forget


@pytest.mark.slow
def test_a_seed_gives_the_same_weights_on_any_cores_and_any_processor(cardsim):
    for name, more in {"one": "--jobs 1", "three": "--jobs 3", "other": "--seed 1"}.items():
        assert cardsim(f"learn {SKIPBO} {name}.npz --effort 0.002 {more}").status == 0
    assert rows_in("one.npz") == rows_in("three.npz") != rows_in("other.npz")
    assert zlib.crc32(rows_in("one.npz")) == 2567027534  # or else raise the learner's VERSION


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("objdump"), reason="needs GNU's objdump")
def test_its_machine_code_adds_rows_in_the_processors_vector_registers(cardsim):
    assert cardsim(f"learn {SKIPBO} mine.npz --effort 0.001").status == 0
    registers = "[yz]mm" if "+avx2" in host()[2] else "[xyz]mm"
    vector_add, names = rf"addps\b.*%{registers}|fadd\s+[vz]\d+\.4?s", set()
    for content in (file.read_bytes() for file in cache_folder().iterdir() if file.is_file()):
        if b"\x7fELF" in content and (b"learner7network" in content or b"learner4crew" in content):
            Path("code.o").write_bytes(content[content.index(b"\x7fELF") :])
            for function in subprocess.check_output(["objdump", "-d", "code.o"], text=True).split("\n\n"):
                if name := re.match(r".*learner\d+[a-z]+\d+(appraise|score|learn_from|_take_jobs)", function):
                    assert len(re.findall(vector_add, function)) >= 8, name[1]
                    names.add(name[1])
    assert names == {"appraise", "score", "learn_from", "_take_jobs"}


@pytest.mark.slow
def test_a_run_keeps_its_weights_and_plays_the_same_games_from_them(cardsim, no_training):
    line = f"run {SKIPBO} -s learner:effort=0.02 -s random"
    assert win_rate(cardsim(f"{line} --games 400 --out whole --json")) > 0.8
    cardsim(f"{line} --games 2 --no-jit --out plain")
    assert games("plain").equals(games("whole").head(2))
    shutil.copytree("whole", "cut")
    shutil.rmtree("cut/games")
    no_training()
    assert cardsim("resume cut").status == 0
    assert games("cut").equals(games("whole"))
    no_training()
    assert "Outcome: won" in cardsim("replay whole --deal 7").out
    [saved] = Path("whole/learners").iterdir()
    saved.write_bytes(saved.read_bytes()[:-100])
    assert f"{saved} is damaged" in cardsim("replay whole --deal 7").err


@pytest.mark.slow
def test_its_file_is_seated_only_under_the_rules_that_it_has_learned(cardsim):
    learned = cardsim("learn skipbo mine.npz --vary stock=4,5 --effort 0.02 --json").json
    assert (learned["tables"], learned["has_learned"]) == (2, True)
    assert win_rate(cardsim(f"run {SKIPBO} -s mine.npz -s random --games 400 --out run --json")) > 0.8
    Path("mine.npz").rename("moved.npz")
    assert cardsim("replay run --deal 3").status == 0
    write("burn.py", BURN)
    for table, why in {
        "skipbo --rule stock=6": "moved has learned stock=4,5, and this table has 6",
        f"{SKIPBO} --players 3": "players=2, and this table has 3",
        f"{SKIPBO} --with burn.py": "other rule files",
        "santoska": "moved has learned Skip-Bo",
    }.items():
        refused = cardsim(f"run {table} -s moved.npz --games 2 --out refused")
        assert refused.status == 2 and why in refused.err
        assert not Path("refused").exists()


@pytest.mark.parametrize("kind", ["text", "pickle", "other arrays"])
def test_a_file_that_is_no_learners_is_neither_seated_nor_replaced(cardsim, kind):
    arrays = {"about": np.array([{}]) if kind == "pickle" else np.zeros(3)}
    np.savez(file := io.BytesIO(), **arrays)
    Path("mine.npz").write_bytes(content := b"notes" if kind == "text" else file.getvalue())
    assert (
        "mine.npz is damaged, or is not a file that `cardsim learn` wrote"
        in cardsim("run skipbo -s mine.npz").err
    )
    assert "is left as it is" in cardsim("learn skipbo mine.npz").err
    assert Path("mine.npz").read_bytes() == content


@pytest.mark.slow
def test_it_finds_the_abuse_of_a_rule_and_the_weakness_of_a_player(cardsim):
    write("burn.py", BURN)
    table = "skipbo --rule stock=10 --with burn.py"
    assert cardsim(f"learn {table} mine.npz --against planner --effort 0.02").status == 0
    assert win_rate(cardsim(f"run {table} -s mine.npz -s planner --games 1000 --json")) > 0.95


@pytest.mark.slow
def test_in_kuhn_poker_it_bluffs_and_loses_nothing_to_a_maniac(cardsim):
    shutil.copy(REPOSITORY / "examples/games/kuhn.py", ".")
    cardsim("run kuhn.py -s learner -s nash --games 400k --out run")
    [table] = cardsim("run kuhn.py -s learner -s maniac --games 100k --json").json["tables"]
    assert table["strategies"][0]["payoff"]["low"] > 0
    [weights] = Path("run/learners").iterdir()
    assert b'"is_sharp": false' in np.load(weights)["about"].tobytes()


@pytest.mark.slow
def test_it_says_when_it_has_not_learned_and_names_a_faulty_line(cardsim):
    shutil.copy(REPOSITORY / "examples/games/pig.py", ".")
    edit("pig.py", "table.win(table.me)", "table.win(table.me if table.turn < 3 else -1)")
    outcome = cardsim("run pig.py -s learner:effort=0.002 --games 100")
    said = " ".join(outcome.out.split())
    assert "learner has not learned to play" in said and "100% of its games never finish" in said
    edit("pig.py", "table.win(table.me if table.turn < 3 else -1)", "table.win(7)")
    outcome = cardsim("learn pig.py mine.npz --effort 0.002")
    assert outcome.status == 2 and "pig.py, line 32" in outcome.err and "no such seat" in outcome.err


@pytest.mark.slow
def test_a_rule_that_never_ends_stops_all_the_threads_of_a_training():
    shutil.copy(REPOSITORY / "examples/games/pig.py", ".")
    edit("pig.py", "    state.pot = 0\n", "    while table.turn > 9:\n        pass\n    state.pot = 0\n")
    outcome = finish(start("learn pig.py mine.npz --jobs 3", env={"CARDSIM_DECISION_SECONDS": "0.5"}))
    assert outcome.status == 2 and "while the learner was training" in outcome.err


@pytest.mark.slow
def test_a_searcher_with_its_moves_and_values_beats_it(cardsim, monkeypatch):
    monkeypatch.setattr(training, "DECISIONS", 500_000)
    monkeypatch.setattr("simulator.play.learners.cache_folder", Path)
    line = f"run {SKIPBO} -s searcher:base=learner,effort=0.1 -s learner"
    [table] = cardsim(f"{line} --games 400 --out run --json").json["tables"]
    assert table["strategies"][0]["low"] > 0.5
    assert "Outcome: won" in cardsim("replay run --deal 7").out
    lessons.trained.clear()


@pytest.mark.slow
def test_training_shows_progress_and_stops_at_ctrl_c():
    process = start(f"learn {SKIPBO} mine.npz --effort 1000")
    assert any("Training the learner on Skip-Bo: 0%" in line for line in process.stderr)
    press_ctrl_c(process)
    outcome = finish(process)
    assert outcome.status == 130 and "Traceback" not in outcome.err
    assert not Path("mine.npz").exists()


def test_learn_refuses_a_name_that_could_not_be_seated():
    with pytest.raises(simulator.InputError, match=r"cannot be called mine\.py"):
        simulator.learn("skipbo", "mine.py")
