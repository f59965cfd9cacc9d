"""Reshuffling the cards that a player cannot see changes nothing that their view says."""

import random
from itertools import product

import pytest

from simulator.core.harness import copy_of
from simulator.core.steps import CHOSEN
from simulator.play.drawing import position

from .accessors import ABOUT_MOVES, accessors, domains, legal_moves, read
from .audit import KITS
from .tables import Table


def everything(view, truth):
    said = {
        (name, arguments): read(view, name, arguments)
        for name, parameters in accessors(type(view)).items()
        if name not in ABOUT_MOVES
        for arguments in product(*domains(name, parameters, truth.arguments(view)))
    }
    allowed = [view.is_legal(move) for move in truth.candidates(view)]
    return said | {"legal": legal_moves(view), "allowed": allowed, "last": view.last_move}


def leaks(table, view_type):
    """The readings that a reshuffle changed, at some of a game's decisions."""
    kit, dice, found, checks = KITS[table.game_name], random.Random(0), set(), []

    def watch(notice, state):
        if notice == CHOSEN and view_type(state).moves_made % 4 == 3:
            other = copy_of(state)
            table.game.steps.imagine(other, state.seat, dice.getrandbits(60))
            before, after = everything(view_type(state), kit.truth), everything(view_type(other), kit.truth)
            found.update(key for key in before if before[key] != after[key])
            checks.append(position(table.game, state) == position(table.game, other))

    table.record(watch=watch)
    assert len(checks) >= 10
    assert all(checks)
    return found


TABLES = [
    Table("skipbo", ["greedy", "random"], {"stock": 25}),
    Table("skipbo", ["greedy"] * 4, {"stock": 10, "teams": True, "forced_ones": True, "recycle": "at_once"}),
    Table("santoska", ["greedy", "random", "greedy"], {"limit": 60}),
    Table(
        "santoska",
        ["greedy"] * 2,
        {"same_suit": True, "copies": 2, "levels": 3, "limit": 60},
        [{"forget": 0.2}, {"span": 4}],
    ),
]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: f"{table.game_name} {table.changes}")
def test_no_accessor_shows_a_hidden_card(table):
    assert leaks(table, table.game.view_type) == set()


@pytest.mark.parametrize(
    ("table", "peek"),
    [
        (TABLES[0], lambda view: view._state.seats[view.next_player].hand),
        (TABLES[2], lambda view: view._state.lying[view._state.seats[view.me].first_slot + view.columns]),
    ],
    ids=["skipbo", "santoska"],
)
def test_an_accessor_that_did_would_be_caught(table, peek):
    leaky = type("Leaky", (table.game.view_type,), {"peek": property(peek)})
    assert leaks(table, leaky) == {("peek", ())}
