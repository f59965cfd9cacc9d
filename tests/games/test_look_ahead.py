"""The forward model leaks nothing and follows the rules, and the searcher gains by it."""

import ctypes
from functools import partial

import numpy as np
import pytest

import simulator
from simulator import santoska, skipbo
from simulator.checks.strategies import play_checked
from simulator.core.harness import agent_at, forget_moves
from simulator.core.primitives.structs import address_of, call
from simulator.core.state import load_move
from simulator.games.santoska.grids import known_score
from simulator.loading.strategies import load_object

from .accessors import legal_moves
from .audit import KITS
from .tables import EXAMPLES, Table, rows_of
from .test_hidden_cards import everything

PIG, GOLF = (str(EXAMPLES / "games" / name) for name in ("pig.py", "golf.py"))
LATE_WILDS = EXAMPLES / "rules" / "late_wilds.py"
greedy = skipbo.builtin("greedy")
slow = partial(pytest.param, marks=pytest.mark.slow)


def thoughts(batch, decide):
    """The searcher's move and all its sums, with its dice put back."""
    agent, before = agent_at(batch.harness.agent), bytes(batch.state)
    dice, own = agent.dice.state, agent.bindings[0]
    assert call(decide, address_of(batch.state))
    result = load_move(batch.state.move), ctypes.string_at(own.memory, own.memory_size)
    agent.dice.state = dice
    ctypes.memmove(address_of(batch.state), before, len(before))
    return result


def changed_thoughts(table, disturb):
    """For each of the first seat's first decisions, whether a change to the real game changed them."""
    batch, changed = table.batch(range(3)), []
    agent = batch.harness.agents[0]

    def decide(compiled, address):
        if len(changed) < 40:
            real, expected = bytes(batch.state), thoughts(batch, compiled)
            disturb(table, batch.state, len(changed))
            assert bytes(batch.state) != real
            changed.append(thoughts(batch, compiled) != expected)
            ctypes.memmove(address, real, len(real))
            forget_moves(batch.harness)
        return call(compiled, address)

    agent.decide = batch.seats.callback(partial(decide, agent.decide))
    assert batch.play(), batch.error
    assert len(changed) == 40
    return changed


def other_cards(table, state, number):
    table.game.steps.imagine(state, state.seat, number)


def other_future(table, state, number):
    state.key += 1
    for stream in (state.cards, *state.lapses, *getattr(state, "dice", ())):
        stream.state += 1


TABLES = [
    Table("skipbo", ["searcher", "greedy"], {"stock": 8}),
    Table("santoska", ["searcher", "greedy", "greedy"], {"limit": 40}, [{"forget": 0.2}]),
    Table(PIG, ["searcher", "hold"]),
    slow(Table(GOLF, ["searcher", "random"])),
    slow(Table("santoska", ["searcher", "greedy"], {"peek": True}, files=(EXAMPLES / "rules/peek.py",))),
]


@pytest.mark.parametrize("disturb", [other_cards, other_future])
@pytest.mark.parametrize("table", TABLES, ids=["skipbo", "santoska", "pig", "golf", "peek"])
def test_the_real_hidden_cards_and_future_change_no_thought(table, disturb):
    assert not any(changed_thoughts(table, disturb))


def test_a_change_that_it_can_see_would_be_noticed():
    def other_rules(table, state, number):
        state.rules.refill = False

    assert any(changed_thoughts(TABLES[0], other_rules))


def play_with(player, table, deals=1):
    """The player takes the first seat, as plain Python."""
    table.seats[0] = load_object(table.game, player).delegate
    batch = table.batch(range(deals))
    play_checked(batch)
    return batch


@pytest.mark.parametrize(
    ("game", "rules", "traits"), [("skipbo", {"stock": 3}, {}), ("santoska", {"max_rounds": 1}, {"span": 3})]
)
def test_a_world_agrees_with_the_view_and_deals_the_rest_by_its_luck(game, rules, traits):
    truth, others, own = KITS[game].truth, [], getattr(simulator, game).builtin("greedy")

    def player(view, worlds):
        one, two = worlds.get(0), worlds.get(7)
        one.sample(view, 5)
        assert everything(one.current_view, truth) == everything(view, truth)
        assert everything(one.view_of(view.me), truth) == everything(view, truth)
        assert one.view_of(1).me == 1
        two.sample(view, 5)
        assert bytes(one._state) == bytes(two._state)
        two.sample(view, 6)
        others.append(everything(one.view_of(1), truth) != everything(two.view_of(1), truth))
        two.copy(one)
        for world in (one, two):
            world.play(own)
        assert one.is_over
        assert bytes(one._state) == bytes(two._state)
        assert one.roll_out(own, 0) + one.roll_out(own, 1) == (one.has_won(0) or one.has_won(1))
        return own(view)

    play_with(player, Table(game, [None, "greedy"], rules, [traits]))
    assert any(others)


def test_worlds_are_won_as_often_as_real_games():
    wins = []

    def player(view, worlds, rng):
        world = worlds.get(0)
        for _ in range(0 if view.moves_made else 10):
            world.sample(view, rng.below(1 << 60))
            world.play(greedy)
            wins.append((world.has_won(0), world._state.row.turns))
        return greedy(view)

    play_with(player, Table("skipbo", [None, "greedy"], {"stock": 3}), deals=1000)
    real = Table("skipbo", ["greedy"] * 2, {"stock": 3}, seed=1).log(range(50_000))
    won, turns = np.mean(wins, axis=0)
    assert won == pytest.approx(np.mean(real["winners"] == 1), abs=0.03)
    assert turns == pytest.approx(real["turns"].mean(), rel=0.05)


def test_a_shrewd_world_gives_a_rival_about_the_grid_that_it_has():
    counter, scores = santoska.builtin("counter"), []

    def player(view, worlds):
        if view.turn > 4 and view.moves_made % 5 == 0:
            fair, shrewd = worlds.get(0), worlds.get(1)
            fair.sample(view, view.moves_made)
            shrewd.sample(view, view.moves_made, shrewd=True)
            assert scores or everything(shrewd.current_view, truth) == everything(view, truth)
            scores.append([known_score(one._state, one._state.seats[1]) for one in (view, fair, shrewd)])
        return counter(view)

    truth = KITS["santoska"].truth
    play_with(player, Table("santoska", [None, "counter"]), deals=100)
    real, fair, shrewd = np.mean(scores, axis=0)
    assert fair > real + 10
    assert shrewd == pytest.approx(real, abs=2)


@pytest.mark.slow
def test_a_world_follows_a_rule_file():
    refused = []

    def player(view, worlds):
        world = worlds.get(0)
        world.sample(view, view.moves_made)
        while not world.is_over and world.current_view.turn < view.turn + 2:
            seen = world.current_view
            for pile in range(4) if seen.in_hand(skipbo.WILD) else ():
                wild = skipbo.play_hand(skipbo.WILD, pile)
                assert (wild in legal_moves(seen)) == (seen.needs(pile) >= 4)
                if seen.needs(pile) < 4:
                    with pytest.raises(ValueError, match="not legal in this world"):
                        world.make(wild)
                    refused.append(pile)
            world.make(seen.legal_move(0))
        return greedy(view)

    play_with(player, Table("skipbo", [None, "greedy"], {"stock": 3, "wild_from": 4}, files=(LATE_WILDS,)))
    assert refused


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda view, worlds: worlds.get(8), "they count from 0 to 7"),
        (lambda view, worlds: worlds.get(0).current_view, "this world is empty"),
        (lambda view, worlds: worlds.get(0).sample(view, 0) or worlds.get(0).view_of(2), "no such seat"),
        (lambda view, worlds: worlds.get(0).play(len), "played by a function marked as a strategy"),
        (
            lambda view, worlds: (w := worlds.get(0)).sample(view, 0) or w.play(greedy) or w.current_view,
            "this world's game is over",
        ),
    ],
)
def test_a_misused_world_says_why(misuse, message):
    with pytest.raises(simulator.StrategyError, match=message):
        play_with(misuse, Table("skipbo", [None, "greedy"], {"stock": 3}))


@pytest.mark.parametrize("table", TABLES[:3], ids=["skipbo", "santoska", "pig"])
def test_the_searchers_games_do_not_depend_on_the_batch(table):
    parts = [rows_of(table.log(deals)) for deals in (range(1), range(1, 3))]
    assert [row for part in parts for row in part] == rows_of(table.log(range(3)))


@pytest.mark.slow
def test_an_idle_rule_changes_none_of_the_searchers_games():
    plain, ruled = (
        Table("skipbo", ["searcher", "greedy"], {"stock": 5}, files=files).log(range(4))
        for files in ((), (LATE_WILDS,))
    )
    assert all(np.array_equal(column, ruled[name]) for name, column in plain.items())


def searcher_against(base, game, games, tmp_path, **options):
    run = simulator.run(game, [f"searcher:base={base}", base], games=games, out=tmp_path, **options)
    return run.summary["tables"][0]["strategies"][0]


@pytest.mark.parametrize(
    ("game", "base", "rules", "games"),
    [
        ("skipbo", "greedy", {"stock": 5}, 200),
        (PIG, "random", {"target": 30}, 100),
        slow("santoska", "greedy", {}, 300),
        slow(PIG, "hold", {}, 10_000),
    ],
)
def test_the_searcher_beats_its_base(game, base, rules, games, tmp_path):
    assert searcher_against(base, game, games, tmp_path, rules=rules)["low"] > 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "name", "option", "value"),
    [
        ("skipbo", "late_wilds", "wild_from", 4),
        ("skipbo", "forced_stock", "forced_stock", True),
        ("skipbo", "late_refill", "refill_at_end", True),
        ("skipbo", "covered_wilds", "cover_wilds", True),
        ("skipbo", "tidy_discards", "tidy_discards", True),
        ("skipbo", "shared_stock", "shared_stock", True),
        ("santoska", "cleared_columns", "clear_columns", True),
        ("santoska", "blind_swap", "blind_swap", True),
        ("santoska", "wrong_stop", "wrong_stop_factor", 2),
        ("santoska", "no_reshuffle", "reshuffle", False),
        ("santoska", "vertical_pairs", "vertical_only", True),
        ("santoska", "peek", "peek", True),
        ("santoska", "any_level", "any_level", True),
        ("santoska", "open_bottom_row", "open_bottom_row", True),
    ],
)
def test_the_searcher_beats_greedy_under_each_example_rule(game, name, option, value, tmp_path):
    rules = {option: value} | ({"stock": 10} if game == "skipbo" else {})
    result = searcher_against("greedy", game, 300, tmp_path, rules=rules, with_=EXAMPLES / f"rules/{name}.py")
    assert result["low"] > 0.5
    assert not result.get("overruled")
