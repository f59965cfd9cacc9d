"""Every game keeps the core's promises, and a game that did not would be caught."""

import ctypes
from dataclasses import replace

import numpy as np
import pytest

from simulator.checks import conformance
from simulator.checks.conformance import Nonconforming, conform
from simulator.core import streams
from simulator.core.harness import copy_of, harness_of, used_size
from simulator.core.state import CAPPED, make_move
from simulator.core.steps import CHOSEN, begin_turn
from simulator.games import find_game, game_names
from simulator.games.skipbo import piles
from simulator.play.batch import Batch, Player, Setup
from simulator.players.strategy import declare
from simulator.review.story import Story

from . import pig
from .pig import PIG
from .tables import Table, rows_of

TABLES = [
    Table("skipbo", [None] * 2, {"stock": 8, "discard_piles": 1, "max_turns": 40}),
    Table(
        "skipbo",
        [None] * 4,
        {"stock": 3, "teams": True, "forced_ones": True, "wild_on_wild": False, "target_score": 40},
    ),
    Table("santoska", [None] * 3, {"limit": 50, "copies": 2, "stop_costs_turn": True}),
    Table(
        "santoska", [None] * 2, {"same_suit": True, "levels": 3, "limit": 60}, [{"forget": 0.2}, {"span": 4}]
    ),
]
PIG_RULES = {"target": 100, "max_turns": 200}


def test_no_game_is_left_out():
    assert {table.game_name for table in TABLES} == set(game_names())


@pytest.mark.parametrize("table", TABLES, ids=lambda table: f"{table.game_name} {table.changes}")
def test_the_built_in_games_conform(table):
    conform(table.game, table.rules, table.all_traits)


def test_a_long_game_is_checked_only_as_far_as_asked(monkeypatch):
    monkeypatch.setattr(conformance, "_MOST_MOVES", 200)
    view = type("View", (pig.View,), {})
    game = replace(PIG, name="endless", view_type=view, steps=replace(PIG.steps, apply=_never_ends))
    conform(game, PIG_RULES, [{}] * 2, enough=100)


def test_a_game_from_outside_conforms():
    conform(PIG, PIG_RULES, [{}] * 3, deals=3)


def hold_at_20(view):
    return make_move(pig.HOLD if view.pot >= min(20, 100 - view.banked(view.me)) else pig.ROLL, 0, 0, 0)


def pig_setup(function, rules=PIG_RULES):
    return Setup(PIG, rules, (Player("a", declare(PIG, function), {}),), ((0, 0),), seed=0)


def test_a_game_from_outside_gets_the_loop_the_log_and_a_story():
    batch = Batch(pig_setup(hold_at_20), range(100_000))
    assert batch.play()
    assert np.mean(batch.columns()["winners"] == 1) == pytest.approx(0.535, abs=0.006)
    story = Story(pig_setup(hold_at_20), 0, "ab")
    assert story.batch.play()
    assert sum(line.startswith("Turn ") for line in story.lines()) == batch.columns()["turns"][0]


def test_the_engine_caps_and_checks_a_game_from_outside():
    batch = Batch(
        pig_setup(lambda view: view.legal_move(0), {"target": 9, "max_turns": 7}), range(1), jit=False
    )
    assert batch.play()
    [row] = rows_of(batch.columns())
    assert (row["outcome"], row["turns"]) == (CAPPED, 14)
    story = Story(pig_setup(lambda view: make_move(pig.HOLD, 0, 0, 0)), 0, "ab", jit=False)
    assert not story.batch.play()
    assert story.events[-1]["event"] == "illegal"


def _remembers_the_true_order(state, seat, stream):
    stream.state ^= state.draw_pile[state.drawn] + 16 * state.draw_pile[state.drawn + 1]
    piles.resample(state, seat, stream)


def _never_shuffles(state, seat, stream):
    stream.state = 0
    piles.resample(state, seat, stream)


def _sorts_the_draw_pile(state, seat, stream):
    piles.resample(state, seat, stream)
    state.draw_pile[state.drawn : state.draw_end] = sorted(state.draw_pile[state.drawn : state.draw_end])


def _loses_a_card(state, seat, stream):
    piles.resample(state, seat, stream)
    state.draw_end -= 1


def _redeals_own_hand(state, seat, stream):
    piles.resample(state, (seat + 1) % state.players, stream)


def _keeps_notes_outside(state, move):
    TABLES[0].game.steps.apply(state, move)
    harness_of(state).seed += 1
    state.idle_turns = -harness_of(state).seed


@pytest.mark.parametrize(
    ("step", "function", "complaint"),
    [
        ("broken_rule", lambda state, move: 0, "is_legal disagree"),
        ("move_count", lambda state: 0, "no move is listed"),
        ("resample", _remembers_the_true_order, "to the draw pile.* depends on where the hidden cards lay"),
        ("resample", _never_shuffles, "the same cards every time"),
        ("resample", _sorts_the_draw_pile, "to the draw pile too (often|seldom)"),
        ("resample", _loses_a_card, "changes the cards"),
        ("resample", _redeals_own_hand, "changes what a seat sees in the scene's hand"),
        ("apply", _keeps_notes_outside, "a copy plays on differently"),
    ],
)
def test_a_broken_step_is_caught(step, function, complaint):
    table = TABLES[0]
    view = type("View", (table.game.view_type,), {})
    game = replace(table.game, view_type=view, steps=replace(table.game.steps, **{step: function}))
    with pytest.raises(Nonconforming, match=complaint):
        conform(game, table.rules, table.all_traits, jit=False)


def test_a_view_that_peeks_is_caught():
    table = TABLES[0]
    peek = property(lambda view: view._state.draw_pile[view._state.drawn])
    game = replace(table.game, view_type=type("View", (table.game.view_type,), {"peek": peek}))
    with pytest.raises(Nonconforming, match="changes the view's peek"):
        conform(game, table.rules, table.all_traits)


def _never_ends(state, move):
    state.turn = 0
    begin_turn(state, 0)


@pytest.mark.parametrize(
    ("apply", "complaint"), [(_never_ends, "has not ended"), (pig.overflows, "differs from its")]
)
def test_an_endless_game_and_one_that_compiles_wrongly_are_caught(monkeypatch, apply, complaint):
    monkeypatch.setattr(conformance, "_MOST_MOVES", 2000)
    view = type("View", (pig.View,), {})
    game = replace(PIG, name=apply.__name__, view_type=view, steps=replace(PIG.steps, apply=apply))
    with pytest.raises(Nonconforming, match=complaint):
        conform(game, PIG_RULES, [{}] * 2)


@pytest.mark.parametrize("game", game_names())
def test_an_imagined_world_has_none_of_the_real_luck(game):
    worlds = []

    def watch(notice, state):
        if notice == CHOSEN and not worlds:
            worlds.extend([copy_of(state), copy_of(state)])

    Table(game, ["greedy"] * 2).record(watch=watch)
    real, imagined = worlds
    find_game(game).steps.imagine(imagined, 0, streams.derive(real.key, 1))
    luck = [{one.key, one.cards.state, one.lapses[0].state, one.lapses[1].state} for one in worlds]
    assert not luck[0] & luck[1]


@pytest.mark.parametrize(("game", "two", "most"), [("skipbo", 2552, 3320), ("santoska", 5112, 9336)])
def test_the_sizes_in_the_manual(game, two, most):
    state = Table(game, ["greedy"] * 2).batch(range(1)).state
    assert (used_size(state), ctypes.sizeof(state)) == (two, most)
