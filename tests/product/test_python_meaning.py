"""A compiled strategy plays as its Python does, or its author is told where it does not."""

import time
from pathlib import Path

import pytest

import simulator
from simulator.engine.loading.user_files import load_file
from simulator.engine.play import comparing
from simulator.engine.play.hazards import looking_for_hazards
from simulator.engine.players.fingerprint import run_fingerprint
from simulator.games import find_game

from .commands import games, skipbo_file, write

RUN = "run skipbo -s mine.py -s greedy --rule stock=10 --games 20"
LAST_MOVE = "return view.legal_move(view.legal_move_count - 1)"
OVERFLOW = f"x = 1\nif view.turn * 10**18 * 11 % 7 > 3:\n    {LAST_MOVE}"


def test_ordinary_python_plays_the_same_games_both_ways(cardsim):
    top = """
        WORTH = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0.5]
        def stock_move(view):
            pile = view.pile_for(view.stock_top(view.me))
            return play_stock(pile) if pile != NO_PILE else None
    """
    body = """
        fitting = view.hand & view.needed
        if len(fitting) > 1 and WILD not in view.hand and 2 ** -view.needs(0) < 0.3:
            card = max(fitting, key=lambda card: WORTH[card] + sum(other > card for other in view.hand))
            return stock_move(view) or discard(card, 0)
    """
    skipbo_file("mine.py", body, top)
    assert cardsim(f"{RUN} --out compiled --json").json["warnings"] == []
    assert cardsim(f"{RUN} --out plain --no-jit").status == 0
    assert cardsim("run skipbo -s a=greedy -s greedy --rule stock=10 --games 20 --out greedy").status == 0
    assert games("compiled").equals(games("plain"))
    assert not games("compiled").turns.equals(games("greedy").turns)


def test_santoska_takes_a_fraction_for_an_unknown_card(cardsim):
    write(
        "mine.py",
        """
        from simulator.santoska import *
        greedy = builtin("greedy")
        @strategy
        def mine(view):
            assert view.gain(SANTOS, 0, 6.5) - view.gain(SANTOS, 0, 6) in (0, 0.5)
            assert view.estimate(1, 0, 6.5) == 6.5 or view.card(1, 0) != UNKNOWN
            return greedy(view)
        """,
    )
    assert cardsim("run santoska -s mine.py -s greedy --games 4 --json").json["warnings"] == []


def test_a_difference_fails_check_and_stays_with_a_run(cardsim, monkeypatch):
    skipbo_file("mine.py", OVERFLOW)
    parts = [
        "does not play as its Python says",
        "Compiled, it chose",
        "Build piles",
        "mine.py, line 8",
        "64 bits",
    ]
    checked = cardsim("check skipbo mine.py")
    assert checked.status == 2
    assert all(part in checked.err for part in parts), checked.err

    [warning] = cardsim(f"{RUN} --out first --json").json["warnings"]
    assert all(part in warning for part in parts)
    assert cardsim("report first --json").json["warnings"] == [warning]
    assert "outgrows 64 bits" in next(Path("first").rglob("*.html")).read_text(encoding="utf-8")

    monkeypatch.delattr(comparing, "_compare")
    assert cardsim(f"{RUN} --out second --json").json["warnings"] == [warning]


def test_an_exception_that_only_python_raises_is_a_difference(cardsim):
    skipbo_file("mine.py", "x = 1\nx = len(range(view.turn / 2))")
    [warning] = cardsim(f"{RUN} --json").json["warnings"]
    assert "it raised TypeError" in warning
    assert "mine.py, line 8" in warning


def test_a_strategy_too_slow_for_plain_python_is_cut_short(cardsim):
    skipbo_file(
        "mine.py", "total = 0\nfor step in range(10**15):\n    total += 1"
    )  # compiled, the loop is gone
    assert cardsim(f"{RUN} --json").json["warnings"] == []
    before = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - before < 0.25, "its thread is still playing"


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("x = 2**62; x *= 4", "outgrows 64 bits"),
        ("x = np.int8(1) + np.int8(2)", "narrow or unsigned"),
        ("x = np.True_ + np.True_", "adds two bools"),
        ("x = ~(1 > 0)", "Use `not`"),
        ("x = 3 ** (1 - 2)", "negative power"),
        ("x = np.ones(3).argsort()", "kind='stable'"),
        ("x = list({1, 9})", "no set order"),
        ("x = round(2.675, 2)", "Round a multiple"),
        ("x = np.ones(3).sum()", "another order"),
        ("x = np.argsort(np.ones(3), kind='stable')[0] + 2**62", None),
    ],
)
def test_the_line_and_cure_of_a_difference(line, cure):
    strategy = load_file(find_game("skipbo"), skipbo_file("mine.py", f"x = 1\n{line}\nreturn"), None).strategy
    with looking_for_hazards(strategy) as hazards:
        strategy.function(None)
    assert [("line 8" in found and cure in found) for found in hazards.likeliest()] == [True] * bool(cure)


def test_a_list_from_outside_the_file_is_part_of_the_fingerprint(monkeypatch):
    skipbo_file(
        "mine.py", f"if LIMITS[0] > view.turn:\n    {LAST_MOVE}", "import os\nLIMITS = [int(os.environ['N'])]"
    )
    strategies, rates = [], []
    for limit in ("0", "99"):
        monkeypatch.setenv("N", limit)
        strategies.append(load_file(find_game("skipbo"), Path("mine.py"), None).strategy)
        run = simulator.run("skipbo", ["mine.py", "greedy"], rules={"stock": 10}, games=20)
        rates.append(run.summary["tables"][0]["strategies"][0]["win_rate"])
    assert rates[0] > rates[1]
    assert run_fingerprint(strategies[0], 0) == run_fingerprint(strategies[1], 0), "as released runs hold it"
