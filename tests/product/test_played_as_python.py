"""The games are those of the user's Python, whatever the compiler makes of it."""

import gc
import json
import re
import shutil
import time
from pathlib import Path

import pytest

import simulator
from simulator.checks import trials
from simulator.core.primitives.structs import call
from simulator.play import fallback, seats
from simulator.play.batch import Batch

from .commands import REPOSITORY, games, write

SLOWER = "plays as plain Python, which is slower"
HALVING = """
    from pig import bank, game, roll
    from simulator.kit import Params, param

    class Settings(Params):
        k: int = param(0, -4, 4)

    @game.strategy
    def halving(view, params: Settings):
        scale = 2
        scale **= params.k
        return bank() if view.pot > 40 * scale else roll()
"""
# It overflows after it has changed its memory and thrown its dice, and in about one game in 100.
RARE = """
    from pig import bank, game, roll
    from simulator.kit import Memory

    class Notes(Memory):
        asked: int

    @game.strategy
    def rare(view, memory: Notes, rng):
        memory.asked += 1
        limit = 10 + memory.asked % 17
        if rng.below(4000) == 0:
            limit = (view.pot + 3) * 2**62 % 29
        return bank() if view.pot > limit else roll()
"""
DECLINED = """
    from fractions import Fraction
    from pig import bank, game, roll

    @game.strategy
    def exact(view):
        return bank() if Fraction(view.pot, 3) > 6 else roll()
"""
STEADY = """
    from pig import bank, game, roll

    @game.strategy
    def steady(view):
        return bank() if view.pot > 15 else roll()
"""


@pytest.fixture(autouse=True)
def pig(in_empty_folder):
    shutil.copy(REPOSITORY / "examples/games/pig.py", ".")
    yield
    fallback.differing.clear()


@pytest.fixture
def no_trials(monkeypatch):
    """As when a difference is too rare for a trial to meet."""
    monkeypatch.setattr(trials, "remembered", lambda *_: "")


@pytest.fixture
def miscompiled(monkeypatch):
    """`steady` is given machine code that chooses as `odd(state)` says, where that gives a kind of move."""

    def miscompile(odd):
        code_for = seats.Seats.code_for

        def wrong_code(self, strategy, compiled):
            code = code_for(self, strategy, compiled)
            if strategy.name != "steady" or not compiled or fallback.why_slow(strategy):
                return code

            def decide(address):
                chose = call(code, address)
                self._state.move.kind = odd(self) or self._state.move.kind
                return chose

            return self.callback(decide)

        monkeypatch.setattr(seats.Seats, "code_for", wrong_code)

    monkeypatch.setattr(trials, "remembered", lambda game, key, find: find())
    write("steady.py", STEADY)
    return miscompile


def played_as_python(cardsim, line, file, number):
    outcome = cardsim(f"{line} --out compiled")
    assert outcome.status == 0, outcome.err
    [told] = [one for one in outcome.err.splitlines() if SLOWER in one]
    assert f"{file}, line {number}" in told
    plain = cardsim(f"{line} --out plain --no-jit")
    assert SLOWER not in plain.err
    assert games("compiled").equals(games("plain"))


@pytest.mark.slow
def test_every_setting_of_a_parameter_plays_as_its_python(cardsim):
    write("halving.py", HALVING)
    line = "run pig.py -s halving.py -s hold --vary halving.k=4,3,2,1,0,-1 --games 60"
    played_as_python(cardsim, line, "halving.py", 11)
    last = simulator.load("compiled").query("table == 5")
    assert 0.35 < (last.winners == 2**last.seating).mean() < 0.65
    checked = cardsim("check pig.py halving.py:k=-1")
    assert (checked.status, checked.err.count(SLOWER)) == (0, 1)


@pytest.mark.slow
def test_a_stop_in_the_middle_of_a_run_and_of_a_replay(cardsim, no_trials):
    write("rare.py", RARE)
    played_as_python(cardsim, "run pig.py -s rare.py -s hold --games 400", "rare.py", 13)
    replays = (cardsim(f"replay compiled --deal {deal} --jsonl") for deal in range(200))
    stopped = next(one for one in replays if SLOWER in one.err or one.status)
    assert stopped.status == 0, stopped.err
    assert "differ" not in stopped.err
    assert stopped.out.count('"event": "deal"') <= 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "player",
    [
        "@game.strategy(jit=False)\ndef user(view):\n    return rare(view)",
        "@game.strategy\ndef user(view, worlds):\n    world = worlds.get(0)\n"
        "    world.sample(view, view.moves_made + view.pot)\n    world.play(rare)\n"
        "    return bank() if view.pot > 15 + 9 * world.has_won(view.me) else roll()",
    ],
    ids=["delegate", "imagined"],
)
def test_a_stop_in_a_strategy_that_another_uses(cardsim, no_trials, player):
    write("rare.py", RARE.replace("4000", "100"))
    write("user.py", f"from pig import bank, game, roll\nfrom rare import rare\n{player}")
    played_as_python(cardsim, "run pig.py -s user.py::user -s hold --games 6", "rare.py", 13)


def test_what_cannot_be_compiled_is_played_and_never_reused(cardsim):
    write("exact.py", DECLINED)
    line = "run pig.py -s exact.py -s hold --games 20"
    played_as_python(cardsim, line, "exact.py", 7)
    assert "always played anew" in cardsim(f"{line} --out compiled").err
    assert cardsim("replay compiled --deal 3").status == 0


def test_a_fault_of_its_python_too_is_an_ordinary_fault(cardsim):
    write("exact.py", DECLINED.replace("view.pot, 3", "3, view.pot"))
    outcome = cardsim("run pig.py -s exact.py -s hold --games 20")
    assert outcome.status == 2
    assert "exact.py, line 7: exact raised an exception: ZeroDivisionError" in outcome.err


def test_another_move_at_the_last_table_is_found_before_any_game_counts(cardsim, miscompiled):
    miscompiled(lambda seated: is_short(seated) and roll_kind(seated))
    line = "run pig.py -s steady.py -s hold --vary target=60,50,40,30,25,20 --games 10"
    played_as_python(cardsim, line, "steady.py", 4)
    assert not Path("compiled/earlier").exists()
    fallback.differing.clear()
    miscompiled(lambda seated: 0)
    assert SLOWER in cardsim("replay compiled --deal 0").err, "the run remembers it"


def test_an_environments_opponent_is_compared_with_its_python_too(miscompiled, caplog):
    miscompiled(roll_kind)
    simulator.env("pig.py", opponents="steady.py")
    assert SLOWER in caplog.text


def is_short(seated):
    return seated._game.view_type(seated._state).rules.target == 20


def roll_kind(seated):
    return seated._game.steps.move_at(seated._state, 0).kind


@pytest.mark.slow
def test_games_from_code_that_is_later_found_to_differ_do_not_count(cardsim, miscompiled, monkeypatch):
    monkeypatch.setattr(trials, "remembered", lambda *_: "")
    miscompiled(lambda seated: roll_kind(seated) * (seated._state.turn < 9))
    assert cardsim("run pig.py -s steady.py -s hold --games 10 --out compiled").status == 0
    wrong = games("compiled")
    miscompiled(lambda seated: 99 * (seated._harness.deal == 30))  # an illegal move gives it away
    played_as_python(cardsim, "run pig.py -s steady.py -s hold --games 80", "steady.py", 4)
    assert not games("compiled")[:10].equals(wrong)
    assert games("compiled/earlier/run-1")[:10].equals(wrong)


@pytest.mark.slow
@pytest.mark.parametrize("again", ["run pig.py -s steady.py -s hold --games 10 --out old", "resume old"])
@pytest.mark.usefixtures("bare_reports")
def test_a_run_that_warned_of_a_difference_is_played_anew(cardsim, again):
    write("steady.py", STEADY)
    assert cardsim("run pig.py -s steady.py -s hold --games 10 --out old").status == 0
    warning = "steady does not play as its Python says.\nThe figures are those of the compiled code."
    write("old/notes.json", json.dumps({"warnings": {"0": warning}, "withdrawn": {}, "plain": False}))
    assert cardsim("report old --json").json["warnings"] == [warning]
    outcome = cardsim(f"{again} --json")
    assert outcome.json["warnings"] == []
    assert "played anew" in outcome.err
    assert warning in json.loads(Path("old/earlier/run-1/notes.json").read_bytes())["warnings"].values()


def test_python_that_is_too_slow_for_a_trial_is_cut_short(cardsim):
    write(
        "steady.py", STEADY.replace("return", "for step in range(10**15):\n            pass\n        return")
    )
    outcome = cardsim("run pig.py -s steady.py -s hold --games 10")  # compiled, the loop is gone
    assert (outcome.status, SLOWER in outcome.err) == (0, False)
    before = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - before < 0.1, "its thread is still playing"


GROWING = """
    from simulator.kit import Game, Options, State, option

    class Rules(Options):
        odds: int = option(0, 0, 10**6)

    class Pile(State):
        size: int

    game = Game("Growing", Pile, Rules, players=(2, 2))

    @game.move
    def grow(table, state, options, rng):
        state.size = rng.below(100)
        if options.odds and rng.below(options.odds) == 0:
            state.size = (state.size + 3) * 2**62 % 29
        table.win(state.size % 2)

    @game.offer
    def moves(table):
        table.offer(grow())
"""


@pytest.mark.parametrize("settings", ["--rule odds=3000", "--vary odds=0,1000000,999999,999998,999997,1"])
def test_a_game_that_differs_is_refused_with_its_line(cardsim, settings):
    write("growing.py", GROWING)
    outcome = cardsim(f"run growing.py {settings} --games {'50k' if 'rule' in settings else 2}")
    assert outcome.status == 2
    assert re.search("growing.py, line 16.*would not play as its Python", outcome.err), outcome.err


GRID = """
    from simulator.kit import Game, Options, State, ints, option

    class Rules(Options):
        cell: int = option(0, 0, 10**9)

    class Board(State):
        grid = ints(3, 3)
        sides = ints(2)

    game = Game("Grid", Board, Rules, players=(2, 2))

    @game.move
    def mark(table, state, options, rng):
        state.sides[table.me] = 5
        if rng.below(3000) == 0:
            state.grid.flat[options.cell] = 1000
        table.win(rng.below(state.sides[table.me]) % 2)

    @game.offer
    def moves(table):
        table.offer(mark())
"""


def test_a_rare_index_outside_its_field_is_a_fault_with_its_line(cardsim):
    write("grid.py", GRID)
    assert cardsim("run grid.py --rule cell=8 --games 50k").status == 0
    for cell in (9, 10**8):
        outcome = cardsim(f"run grid.py --rule cell={cell} --games 50k")
        assert outcome.status == 2
        assert "grid.py, line 17: an index is out of range" in outcome.err


def test_rules_are_compared_at_every_setting_of_their_options(cardsim, monkeypatch):
    columns = Batch.columns

    def miscounted(batch):
        is_wrong = batch.setup.rules["target"] == 21 and not batch.plain_rules
        return columns(batch) | {"turns": columns(batch)["turns"] + is_wrong}

    monkeypatch.setattr(Batch, "columns", miscounted)
    outcome = cardsim("run pig.py -s hold --vary target=10..29 --games 2 --seed 77")
    assert outcome.status == 2
    assert re.search(r"pig.py, line \d+.*in deal 0, turns is", outcome.err), outcome.err


def test_a_strategy_is_not_tried_with_its_rule_switched_off(cardsim):
    write(
        "cash.py",
        """
        from simulator.kit import Options, option
        from pig import game

        class Rules(Options):
            cash: bool = option(False)

        @game.move
        def cash_in(table):
            table.win(table.me)

        @game.offer
        def offers(table, options: Rules):
            if options.cash:
                table.offer(cash_in())
        """,
    )
    write(
        "casher.py",
        """
        from cash import cash_in
        from pig import game

        @game.strategy
        def casher(view):
            return cash_in()
        """,
    )
    outcome = cardsim("run pig.py --with cash.py --rule cash=true -s casher.py --games 4 --json")
    assert outcome.json["warnings"] == []


def test_what_a_player_keeps_of_a_game_is_safe_to_touch_afterwards():
    from simulator.kit import Memory, ints

    class Notes(Memory):
        seen = ints(100_000)

    kept = {}

    def keeper(view, memory: Notes, rng, worlds):
        world = worlds.get(0)
        world.sample(view, 0)
        memory.seen[-1] = 7
        kept.update(locals(), imagined=world.current_view, glimpse=world.view_of(0), seen=memory.seen)
        kept.pop("view")
        return view.legal_move(view.legal_move_count - 1)

    simulator.run("pig.py", [keeper, "hold"], games=2, progress=False)
    touches = {
        "imagined": lambda view: view.pot,
        "glimpse": lambda view: view.legal_move_count,
        "world": lambda world: world.current_view,
        "worlds": lambda worlds: worlds.get(1),
        "rng": lambda rng: rng.uniform(),
        "memory": lambda memory: memory.seen,
    }
    for name, touch in touches.items():
        with pytest.raises(ReferenceError, match="a game that has ended"):
            touch(kept.pop(name))
    gc.collect()
    assert kept["seen"].sum() == 7


@pytest.mark.slow
def test_a_fault_within_an_accessor_is_not_blamed_on_its_arguments(cardsim):
    text = Path("pig.py").read_text(encoding="utf-8")
    write("pig.py", text.replace("return state.banked[seat]", "return state.banked[int(str(seat))]"))
    assert (
        "line 64: numba cannot compile this: `int` does not work on text"
        in cardsim("run pig.py --games 2").err
    )
