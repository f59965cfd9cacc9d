"""Players that are never compiled: in files, from a notebook, and in other programs."""

import shutil
import threading
import time
from functools import partial
from pathlib import Path

import pytest

import simulator
from simulator import skipbo

from . import commands
from .commands import REPOSITORY, games, skipbo_file, write

greedy = skipbo.builtin("greedy")
SHORT = {"rules": {"stock": 5}, "games": 60}
MIXED = """
from simulator.skipbo import *
planner, greedy = builtin("planner"), builtin("greedy")

class Settings(Params):
    daring: float = param(0.1, 0, 1)

class Notes(Memory):
    decisions: int

@strategy{mark}
def mine(view, params: Settings, memory: Notes, rng):
    memory.decisions += 1
    if memory.decisions % 3 == 0 and rng.chance(params.daring):
        move = view.legal_move(rng.below(view.legal_move_count))
        return move if view.is_legal(move) and not view.is_legal(pass_turn()) else greedy(view)
    return planner(view)
"""


def python_file(body, top="", path="mine.py"):
    file = skipbo_file(path, body, top)
    file.write_text(
        file.read_text(encoding="utf-8").replace("@strategy", "@strategy(jit=False)"), encoding="utf-8"
    )


def first(view):
    return view.legal_move(0)


class Follower:
    def __init__(self, leader):
        self.leader = leader

    def __call__(self, view):
        return self.leader(view)


@pytest.mark.slow
def test_it_plays_the_games_of_its_compiled_twin(cardsim):
    for name, mark in (("compiled", ""), ("python", "(jit=False)")):
        write(f"{name}.py", MIXED.format(mark=mark))
        line = (
            f"run skipbo -s a={name}.py:daring=0.5,slip=0.05 -s greedy --players 3 --rule stock=5 --games 90"
        )
        assert cardsim(line, "--out", name).status == 0
    assert games("python").equals(games("compiled"))
    assert "differs" not in cardsim("replay python --deal 7").err
    assert cardsim("check skipbo python.py").status == 0


@pytest.mark.parametrize(
    "player",
    [
        lambda view: greedy(view),
        Follower(greedy),
        Follower(greedy).__call__,
        partial(lambda view, leader: leader(view), leader=greedy),
        greedy,
        skipbo.strategy(lambda view: greedy(view)),
        skipbo.strategy(jit=False)(Follower(greedy)),
    ],
    ids=["lambda", "object", "method", "partial", "built-in", "marked", "marked object"],
)
def test_any_callable_is_a_player(player):
    ours, theirs = (simulator.run("skipbo", [one, "random"], **SHORT) for one in (player, "greedy"))
    assert games(ours).equals(games(theirs))


def test_an_object_replays_only_in_its_own_process_and_says_so_first(caplog):
    run = simulator.tournament("skipbo", [Follower(first), Follower(greedy), "random"], **SHORT)
    assert "Follower is a Python object, and is not saved with the run" in caplog.text
    assert simulator.replay(run, table=1, deal=3).events[-1]["event"] == "result"
    refusal = commands.cardsim("replay --deal 3", run.folder)
    assert refusal.status == 2
    assert "is gone with the program" in refusal.err
    assert commands.cardsim("export", run.folder, "games.csv").status == 0
    with pytest.raises(simulator.InputError, match="<Follower> stands for a Python object"):
        simulator.study(run.folder / "study.toml")


def test_an_object_is_refused_a_cluster_before_any_is_reached():
    with pytest.raises(simulator.InputError, match="first is a Python object, which cannot be sent"):
        simulator.run("skipbo", [first], cluster=object())
    assert not Path("runs").exists()


def test_a_changed_object_is_never_given_its_old_games():
    player = Follower(first)
    before = games(simulator.run("skipbo", [player, "greedy"], **SHORT))
    player.leader = greedy
    assert not games(simulator.run("skipbo", [player, "greedy"], **SHORT)).equals(before)


def test_a_file_is_played_anew_since_it_may_read_anything(cardsim, monkeypatch):
    python_file("if os.environ['FIRST']: return view.legal_move(0)", "import os")
    logs = []
    for setting in ("", "yes"):
        monkeypatch.setenv("FIRST", setting)
        assert cardsim("run skipbo -s mine.py --rule stock=5 --games 20 --out run").status == 0
        logs.append(games("run"))
    assert not logs[0].equals(logs[1])


def test_it_is_called_once_for_each_decision_and_never_twice_at_once():
    busy, calls = threading.Lock(), []

    def careful(view):
        assert busy.acquire(blocking=False)
        time.sleep(0)
        calls.append(view.me)
        busy.release()
        return greedy(view)

    simulator.run("skipbo", [careful], vary={"stock": [1, 2, 3, 4]}, games=10, jobs=4)
    several = len(calls)
    calls.clear()
    run = simulator.run("skipbo", [careful], rules={"stock": 2}, games=1)
    played = len(calls)
    moves = [one for one in simulator.replay(run, deal=0).events if one["event"] in ("play", "discard")]
    assert several > played == len(moves)


def test_a_view_that_is_kept_can_still_be_read():
    views = []
    simulator.run("skipbo", [lambda view: views.append(view) or greedy(view)], **SHORT)
    assert {view.players for view in views} == {2}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{}['missing']", "mine.py, line 7: mine raised an exception: KeyError: 'missing'"),
        ("return 3", "must return a move made by a helper, but this one returned 3"),
        ("return play_stock(9)", "mine made an illegal move, play_stock(9)"),
        ("view.legal_move(999)", "mine.py, line 7: mine used an index out of range: IndexError: no such"),
        ("raise SystemExit", "mine.py, line 7: mine raised an exception: SystemExit"),
        ("view._state", "mine.py, line 7: `_state` is private"),
        ("view.me = 1", "mine.py, line 7: mine broke a rule"),
        ("while True: abs(1)", "mine.py, line 7: mine did not return from a decision"),
    ],
)
def test_a_fault_has_its_line(body, message, cardsim, monkeypatch):
    monkeypatch.setenv("CARDSIM_DECISION_SECONDS", "0.5")
    python_file(body)
    outcome = cardsim("run skipbo -s mine.py --games 10")
    assert outcome.status == 2
    assert message in outcome.err


def test_a_fault_in_an_imagined_game_has_its_line(cardsim):
    write(
        "mine.py",
        """
        from simulator.skipbo import *

        @strategy
        def brittle(view):
            return view.legal_move(99 if view.turn == 3 else 0)

        @strategy(jit=False)
        def mine(view, worlds):
            worlds.get(0).sample(view, 0)
            worlds.get(0).play(brittle)
        """,
    )
    told = cardsim("run skipbo -s mine.py::mine --games 10").err
    assert "met a fault in a game that it imagined" in told
    assert "mine.py, line 6: an index is out of range" in told


@pytest.mark.parametrize(
    ("player", "message"),
    [(Follower, "it is a class"), (lambda view, other: 0, "other"), (len, "not written in Python")],
)
def test_what_cannot_be_a_player_is_refused(player, message):
    with pytest.raises(simulator.StrategyError, match=f"cannot be a player: .*{message}"):
        simulator.run("skipbo", [player])


def test_a_compiled_strategy_cannot_call_one(cardsim):
    skipbo_file("mine.py", "return slow(view)", "slow = strategy(jit=False)(lambda view: greedy(view))")
    assert "is compiled, so it cannot use lambda" in cardsim("run skipbo -s mine.py::mine").err


def test_its_own_random_numbers_get_a_warning_and_fail_check(cardsim):
    python_file("return view.legal_move(random.randrange(view.legal_move_count))", "import random")
    outcome = cardsim("run skipbo -s mine.py --rule stock=2 --games 4")
    assert outcome.status == 0
    assert "line 7: mine has random numbers of its own" in outcome.err
    assert "is not reproducible" in cardsim("check skipbo mine.py").err


def test_a_large_model_is_read_where_it_lies_and_may_not_change(cardsim):
    model = write("bot/model.bin", "0" * 10_000_001)
    top = "from pathlib import Path; PLACE = int(Path(__file__).with_name('model.bin').read_text()[0])"
    python_file("return view.legal_move(-PLACE % view.legal_move_count)", top, "bot/mine.py")
    outcome = cardsim("run skipbo -s bot/mine.py --rule stock=2 --games 10 --out run")
    assert "model.bin, which is hidden, private, over 10 MB" in outcome.err
    assert not [*Path("run").rglob("model.bin")]
    logged = games("run")
    shutil.rmtree("run/games")
    Path("run/log.json").unlink()
    assert cardsim("resume run").status == 0
    assert games("run").equals(logged)
    model.write_text("1" * 10_000_001, encoding="utf-8")
    assert "the games must not mix" in cardsim("resume run").err


@pytest.mark.skipif(not shutil.which("node"), reason="the example needs Node.js")
def test_the_example_in_another_language_plays_and_replays_from_the_runs_copy():
    shutil.copytree(REPOSITORY / "examples/python", "bot")
    outcome = commands.cardsim(
        "run skipbo -s bot/bridge.py -s random --rule stock=5 --games 60 --out run --json"
    )
    assert outcome.json["tables"][0]["strategies"][0]["low"] > 0.5
    assert "bridge.py starts node, which is not saved" in outcome.err
    shutil.rmtree("bot")
    replayed = commands.cardsim("replay run --deal 3")
    assert (replayed.status, replayed.err) == (0, "")
