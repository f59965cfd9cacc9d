from pathlib import Path

import pytest

from simulator.checks import trials

from . import commands
from .commands import skipbo_file, words_of, write

# Each has the body of a strategy, and what the message must say. A body starts on line 7.
BEFORE_PLAY = {
    "syntax": ("if True\n    pass", ["mine.py, line 7", "SyntaxError"]),
    "write to the view": ("x = 1\nview.me = 0", ["mine.py, line 8", "may not write to the view"]),
    "write through a call": ("view.stock_size[0] = 0", ["mine.py, line 7", "may not write to the view"]),
    "hidden cards": ("x = view._state.drawn", ["mine.py, line 7", "private"]),
    "outside dice": ("x = np.random.random()", ["mine.py, line 7", "not be reproducible", "rng"]),
    "global": ("global n\nn = 1", ["mine.py, line 8", "not be reproducible"]),
    "print": ("print(view.me)", ["mine.py, line 7", "--no-jit"]),
}
# The compiler declines these, and their Python goes wrong.
AS_PYTHON = {
    "missing file": ("x = open('f')", ["mine.py, line 7", "FileNotFoundError"]),
    "misspelt accessor": ("x = view.stok_top(0)", ["mine.py, line 7", "stok_top"]),
    "fraction for a pile": ("x = 1\nx = view.needs(view.turn / 99)", ["mine.py, line 8", "TypeError"]),
    "no move": ("if view.turn > 1:\n    return 3", ["mine.py, line", "must return a move"]),
    "write through another name": ("v = view\nv.me = 0", ["mine.py, line 8", "may not write to the view"]),
    "write to the rules": ("r = view.rules\nr.stock = 1", ["mine.py, line 8", "may not write to the view"]),
    "recursion": ("if view.turn > 5:\n    return mine(view)", ["mine.py, line", "RecursionError"]),
}
ONLY_PYTHON = {
    "library": ("x = np.einsum('i', np.ones(2))", ["mine.py, line 7", "einsum"]),
    "starred name": ("x = 1\nfirst, *rest = (1, 2)", ["mine.py, line 8"]),
    "mask": ("x = np.zeros((2, 2))\nx[x == 0] = 1", ["mine.py, line 8", "mask"]),
}
IN_PLAY = {
    "exception": (
        "if view.turn == 9:\n    x = 1 // (view.turn - 9)",
        ["mine.py, line 8", "ZeroDivisionError"],
    ),
    "accessor index": ("x = view.needs(4)", ["mine.py, line 7", "index out of range", "no such build pile"]),
    "array index": ("x = np.zeros(3)\nx[view.turn] = 1", ["mine.py, line 8", "index out of range"]),
    "illegal move": (
        "if view.turn > 4 and not view.fits(view.stock_top(view.me), 2):\n    return play_stock(2)",
        ["illegal move", "play_stock(2)", "takes only the next rank", "Build piles", "Hand"],
    ),
    "pile beyond a byte": (
        "return discard(lowest(view.hand), 256)",
        ["illegal move", "no such discard pile"],
    ),
    "sometimes no move": ("if view.turn > 6:\n    return None", ["must return a move", "None"]),
}


@pytest.mark.parametrize("fault", BEFORE_PLAY)
def test_faults_in_the_source_are_refused_before_anything_is_written(cardsim, fault):
    body, parts = BEFORE_PLAY[fault]
    skipbo_file("mine.py", body)
    outcome = cardsim("run skipbo -s mine.py -s greedy")
    assert outcome.status == 2
    assert all(part in outcome.err for part in parts), outcome.err
    assert not Path("runs").exists()


@pytest.mark.parametrize("fault", AS_PYTHON)
def test_what_fails_as_plain_python_too_gets_that_fault(cardsim, fault):
    body, parts = AS_PYTHON[fault]
    skipbo_file("mine.py", body)
    outcome = cardsim("run skipbo -s mine.py -s greedy")
    assert outcome.status == 2
    assert all(part in outcome.err.partition("Error: ")[2] for part in parts), outcome.err


@pytest.mark.parametrize("kind", ONLY_PYTHON)
def test_what_cannot_be_compiled_plays_as_python(cardsim, kind):
    body, parts = ONLY_PYTHON[kind]
    skipbo_file("mine.py", body)
    outcome = cardsim("run skipbo -s mine.py -s greedy --games 2")
    assert outcome.status == 0
    [told] = [line for line in outcome.err.splitlines() if "slower" in line]
    assert all(part in told for part in parts), told


@pytest.mark.slow
@pytest.mark.parametrize("fault", IN_PLAY)
def test_faults_in_play_come_with_the_command_that_shows_them(cardsim, fault):
    body, parts = IN_PLAY[fault]
    skipbo_file("mine.py", body)
    ran = cardsim("run skipbo -s mine.py -s greedy --out r")
    replayed = cardsim("", *words_of(ran.err.split("See the game with: cardsim ")[1]))
    assert "Turn 1" in replayed.out
    for outcome in (
        cardsim("check skipbo mine.py"),
        ran,
        replayed,
        cardsim("run skipbo -s mine.py --no-jit"),
    ):
        assert outcome.status == 2
        assert all(part in outcome.err for part in parts), outcome.err
    assert commands.logged("r") == 0


def test_an_index_out_of_range_in_a_helper_file_is_placed(cardsim):
    write("helpers.py", "import numba\n@numba.njit\ndef note(seen, turn):\n    seen[turn] = 1\n")
    top = "import helpers\nclass Notes(Memory):\n    seen = ints(8)"
    skipbo_file("mine.py", "helpers.note(memory.seen, view.turn)", top, "view, memory: Notes")
    assert "helpers.py, line 4: mine used an index out of range" in cardsim("check skipbo mine.py").err


@pytest.mark.slow
def test_a_fault_under_a_house_rule_comes_with_a_command_that_meets_it(cardsim):
    skipbo_file("mine.py", "x = view.needs(3)")
    checked = cardsim("check skipbo mine.py --no-jit")
    assert "build_piles=1" in checked.err
    assert cardsim("", *words_of(checked.err.split("again: cardsim ")[1]), "--no-jit").status == 2


def test_a_file_that_loads_differently_each_time_is_not_reproducible(cardsim):
    skipbo_file("mine.py", "x = LUCK", "LUCK = np.random.random()")
    assert "not be reproducible" in cardsim("check skipbo mine.py").err


@pytest.mark.slow
@pytest.mark.parametrize("period", [2, 3, 7])
def test_games_that_differ_when_played_again_are_not_reproducible_on_any_machine(
    cardsim, monkeypatch, period
):
    body = f"calls.append(0)\nif len(calls) % {period} == 0:\n    return view.legal_move(0)"
    messages = set()
    for seconds in (0, 1000):
        monkeypatch.setattr(trials, "SECONDS", seconds)
        skipbo_file("mine.py", body, f"calls = []  # loaded anew for {seconds}")
        outcome = cardsim("check skipbo mine.py --no-jit")
        assert outcome.status == 2
        assert "mine is not reproducible: deal" in outcome.err
        messages.add(outcome.err)
    assert len(messages) == 1


def test_the_deal_that_is_not_reproducible_is_named(cardsim, monkeypatch):
    monkeypatch.setattr(trials, "SECONDS", 0)
    # Each deal is played from two seats, and twice: the first three deals take 12 games.
    body = """
        if not memory.started:
            memory.started = True
            games.append(0)
        if len(games) == 13:
            return view.legal_move(0)
    """
    skipbo_file("mine.py", body, "games = []\nclass Notes(Memory):\n    started: bool", "view, memory: Notes")
    assert "deal 3 went differently" in cardsim("check skipbo mine.py --no-jit").err


@pytest.mark.slow
@pytest.mark.parametrize("line", ["check skipbo mine.py", "run skipbo -s mine.py"])
def test_a_decision_that_never_returns(line):
    skipbo_file("mine.py", "while view.turn >= 7:\n    pass")
    outcome = commands.cardsim(line, env={"CARDSIM_DECISION_SECONDS": "1"})
    assert outcome.status == 2
    assert "did not return from a decision within the time limit of 1 s" in outcome.err


def test_the_time_limit_is_off_in_plain_python(cardsim, monkeypatch):
    monkeypatch.setenv("CARDSIM_DECISION_SECONDS", "0.1")
    skipbo_file("mine.py", "if view.moves_made == 0:\n    Event().wait(0.5)", "from threading import Event")
    assert cardsim("run skipbo -s mine.py --games 1 --no-jit").status == 0


@pytest.mark.parametrize(
    ("top", "arguments", "message"),
    [
        ("class P(Params):\n    x: int = 3", "view, params: P", "declared with param()"),
        ("class P(Params):\n    x: int = param(3, 5, 9)", "view, params: P", "from 5 to 9"),
        (
            "class B(Params):\n    x: int = param(3, 0, 9)\nclass P(B):\n    x = 10",
            "view, params: P",
            "from 0 to 9",
        ),
        ("class P(Params):\n    slip: float = param(0.0, 0, 1)", "view, params: P", "name of a trait"),
        ("class M(Memory):\n    x: list", "view, memory: M", "must be an int, float or bool"),
        ("class M(Memory):\n    x = ints(10**9)", "view, memory: M", "limit of 16 MB"),
        ("", "view, params", "Annotate `params`"),
        ("", "view, dice", "params, memory, rng"),
        ("import sys; sys.exit(0)", "view", "line 4: SystemExit"),
        ("@strategy\ndef other(view): pass", "view", "mine.py::other"),
    ],
)
def test_faulty_declarations(cardsim, top, arguments, message):
    skipbo_file("mine.py", "pass", top, arguments)
    outcome = cardsim("check skipbo mine.py")
    assert outcome.status == 2
    assert message in outcome.err


def test_a_strategy_for_another_game(cardsim):
    skipbo_file("mine.py", "pass")
    assert "holds a Skip-Bo strategy" in cardsim("run santoska -s mine.py").err
