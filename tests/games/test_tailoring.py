"""A kernel that is tailored to a table plays the general one's games, and so does a draft."""

import threading
from pathlib import Path

import pytest

import simulator
from simulator.checks.strategies import play_checked
from simulator.compiler.cache import code_key, is_kept
from simulator.compiler.loader import Build
from simulator.core.harness import Agent
from simulator.games import find_game
from simulator.play import tailoring
from simulator.play.batch import Batch
from simulator.play.faults import GameFault
from simulator.play.tailoring import compile_tailored, tailored_build, tailored_kernel
from simulator.studies.games import open_game
from simulator.studies.plan import make_plan
from simulator.studies.study import parse_study
from simulator.studies.tables import setup_of
from tests.product.commands import games as played_games

EXAMPLES = Path(__file__).parents[2] / "examples"
CHEAT = """
from simulator.skipbo import builtin, play_stock, strategy

greedy = builtin("greedy")

@strategy
def cheat(view):
    return play_stock(7) if view.turn == 90 else greedy(view)
"""


def setups(game, strategies, files=(), **more):
    game = EXAMPLES / "games" / game if game.endswith(".py") else game
    files = [EXAMPLES / "rules" / file for file in files]
    plan = make_plan(parse_study({"game": game, "strategies": strategies, "with": files, **more}))
    return [setup_of(plan.study.game, table, plan.sources, 3) for table in plan.tables]


def log_of(setup, kernel=0):
    batch = Batch(setup, range(5, 205))
    batch.tailored = kernel
    return {name: column.tolist() for name, column in play_checked(batch).columns().items()}


def key_of(tables):
    return code_key(tables[0].game.kernel, tailored_build(*tables))


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("game", "strategies", "more"),
    [
        ("skipbo", ["greedy", "random", "greedy:slip=0.1"], {"vary": {"stock": [5, 9]}}),
        slow("skipbo", ["planner", "planner:dig=false"], {"players": 4, "rules": {"teams": True}}),
        slow("skipbo", ["greedy"], {"files": ["late_wilds.py"], "vary": {"wild_from": [1, 3]}}),
        slow("skipbo", ["learner:effort=0.01", "greedy"], {"rules": {"stock": 5}}),
        slow("santoska", ["counter", "greedy:forget=0.2"], {"files": ["peek.py"], "rules": {"peek": True}}),
        slow("pig.py", ["hold", "random"], {"vary": {"players": [2, 3]}}),
        slow("golf.py", ["thrifty", "random"], {}),
    ],
)
def test_it_plays_the_same_games(game, strategies, more):
    tables = setups(game, strategies, **more)
    kernel = compile_tailored(*tables)
    for setup in tables:
        assert log_of(setup, kernel) == log_of(setup)


def test_only_what_all_tables_and_players_agree_on_is_a_constant():
    tables = setups("skipbo", ["greedy", "greedy:slip=0.1"], vary={"stock": [5, 9]})
    rules = find_game("skipbo").state_type.fields["rules"]
    constants = {getattr(holder, name): value for holder, name, value in tailored_build(*tables).constants}
    assert constants[rules.hand] == 5
    assert rules.stock not in constants and Agent.needs_care not in constants
    assert len({key_of(some) for some in (tables, tables[:1], tables[1:])}) == 3


def test_copies_of_one_file_do_not_share_a_kernel_across_line_ups(tmp_path):
    text = "from simulator.skipbo import *\nclass Own(Params):\n    pile: int = param(0, 0, 3)\n"
    text += "@strategy\ndef mine(view, params: Own):\n    return play_stock(params.pile)\n"
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine.py").write_text(text, encoding="utf-8")
    first, second = f"{tmp_path}/a/mine.py:pile=1", f"{tmp_path}/b/mine.py:pile=2"
    line_ups = ([f"x={first}", f"y={second}", f"z={third},slip=0.1"] for third in (first, second))
    assert len({key_of(setups("skipbo", one)) for one in line_ups}) == 2


@pytest.mark.slow
def test_it_checks_every_move(tmp_path):
    (tmp_path / "cheat.py").write_text(CHEAT, encoding="utf-8")
    [setup], faults = setups("skipbo", [str(tmp_path / "cheat.py"), "random"]), []
    for kernel in (0, compile_tailored(setup)):
        with pytest.raises(GameFault, match="no such build pile") as fault:
            log_of(setup, kernel)
        faults.append(str(fault.value))
    assert faults[0] == faults[1]


@pytest.mark.slow
def test_only_a_long_run_compiles_one_and_does_not_wait_for_it(monkeypatch, tmp_path):
    monkeypatch.setenv("CARDSIM_CACHE", str(tmp_path))
    [setup], before = setups("skipbo", ["greedy"], rules={"stock": 11}), {*threading.enumerate()}
    assert not tailored_kernel(setup, 1) and {*threading.enumerate()} <= before
    assert not tailored_kernel(setup, tailoring.WORTH_COMPILING_SECONDS + 1)
    [compiler] = {*threading.enumerate()} - before
    compiler.join()
    assert log_of(setup, tailored_kernel(setup, 1)) == log_of(setup) and tailored_kernel(setup, 1)


def test_those_who_look_ahead_keep_the_general_one():
    [setup], before = setups("skipbo", ["searcher", "greedy"]), threading.active_count()
    assert not tailored_kernel(setup, 1e9) and threading.active_count() <= before


@pytest.mark.slow
def test_only_a_short_run_is_played_on_a_draft(monkeypatch, tmp_path):
    monkeypatch.setenv("CARDSIM_CACHE", str(tmp_path / "cache"))
    golf, draft, whole = tmp_path / "golf.py", Build(draft=True), Build()
    text = (EXAMPLES / "games/golf.py").read_text("utf-8")
    golf.write_text(text.replace("STALEMATE = 60", "STALEMATE = 61"), encoding="utf-8")
    logs = []
    for games, kept in ((500, [draft]), (2500, [draft, whole])):
        run = simulator.run(golf, games=games, out=tmp_path / str(games) / "run")
        assert [one for one in (draft, whole) if is_kept(open_game(golf).kernel, one)] == kept
        assert run.new_games == games
        logs.append(played_games(run.folder)[:500])
    assert logs[0].equals(logs[1])
