"""Reshuffling the cards that a player cannot see changes nothing that their view says.

The two reshuffles have to know the layout of a table.
"""

import random
from itertools import product

import pytest

from simulator.games.santoska import knowledge
from simulator.games.santoska.boards import cell_at
from simulator.games.skipbo.cards import WILD, count_in, unit

from .accessors import ABOUT_MOVES, accessors, domains, legal_moves, read
from .audit import KITS
from .tables import Table


def reshuffle_skipbo(table, dice):
    others = [table.seats[seat] for seat in range(table.players) if seat != table.seat]
    slots = [(table.draw_pile, at) for at in range(table.drawn, table.draw_end)]
    slots += [
        (owner.stock, at) for owner in table.seats[: table.players] for at in range(1, owner.stock_size)
    ]
    cards = [pile[at] for pile, at in slots]
    cards += [card for other in others for card in range(WILD + 1) for _ in range(count_in(other.hand, card))]
    dice.shuffle(cards)
    for pile, at in slots:
        pile[at] = cards.pop()
    for other in others:
        other.hand = sum(unit(cards.pop()) for _ in range(other.held))
    for at in range(table.drawn, table.draw_end):
        table.draw_tallies[at + 1] = table.draw_tallies[at] + unit(table.draw_pile[at])
    table.choices_listed_at = -1


def reshuffle_santoska(table, dice):
    owners = [table.seats[seat] for seat in range(table.players) if table.playing >> seat & 1]
    cells = [cell_at(*at) for at in product(range(table.rules.levels), range(table.rules.columns))]
    slots = [(table.draw_pile, at, 0) for at in range(table.draw_size)]
    slots += [(table.buried, at, table.buried_sightings[at].witnesses) for at in range(table.buried_size)]
    slots += [(owner.grid, cell, owner.sightings[cell].witnesses) for owner in owners for cell in cells]
    slots = [slot for slot in slots if not knowledge.share_of(slot[2], table.seat)]
    cards = [pile[at] for pile, at, _ in slots]
    dice.shuffle(cards)
    for (pile, at, witnesses), card in zip(slots, cards, strict=True):
        table.seen[pile[at]] -= witnesses
        table.seen[card] += witnesses
        pile[at] = card
    for owner, cell in product(owners, cells):
        if owner.known[cell]:
            knowledge.remember(owner, cell, owner.grid[cell])


RESHUFFLES = {"skipbo": reshuffle_skipbo, "santoska": reshuffle_santoska}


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
        if notice == kit.notices.CHOSEN and view_type(state).moves_made % 4 == 3:
            other = type(state).from_buffer_copy(state)
            RESHUFFLES[table.game_name](other, dice)
            other.seed = other.key = other.cards.state = dice.getrandbits(60)
            before, after = everything(view_type(state), kit.truth), everything(view_type(other), kit.truth)
            found.update(key for key in before if before[key] != after[key])
            checks.append(table.game.narration.position(state) == table.game.narration.position(other))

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
        (TABLES[2], lambda view: view._state.seats[view.me].grid[cell_at(1, 0)]),
    ],
    ids=["skipbo", "santoska"],
)
def test_an_accessor_that_did_would_be_caught(table, peek):
    leaky = type("Leaky", (table.game.view_type,), {"peek": property(peek)})
    assert leaks(table, leaky) == {("peek", ())}
