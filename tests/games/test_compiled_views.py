"""Compiled code reads the same from a view as plain Python, which is what the referees check."""

import pytest

from simulator import santoska, skipbo

from .accessors import accessors
from .tables import Table

PRIME = 1_000_003


def stir(digest, reading):
    return (digest * 31 + int(reading) % PRIME) % PRIME


@skipbo.strategy
def skipbo_reader(view, rng):
    seat, card = rng.below(view.players), rng.below(skipbo.WILD + 1)
    pile, own = rng.below(view.build_piles), rng.below(view.discard_piles)
    total = view.me + view.next_player + view.partner + view.turn + view.round + view.moves_made
    total += view.last_move.target + view.score(seat) + view.rules.top_rank + view.in_hand(card)
    total = stir(stir(stir(total, view.hand), view.discardable), view.must_play_one)
    total += view.hand_size(seat) + view.stock_top(seat) + view.stock_size(seat) + view.steps_to_stock(seat)
    total = stir(stir(stir(total, view.discard_tops(seat)), view.needed), view.wild_ranks)
    total += view.discard_top(seat, own) + view.discard_size(seat, own) + view.discard_card(seat, own, pile)
    total += view.stock_played(seat)
    total += view.discard_pile_showing(seat, card) + view.needs(pile) + view.pile_for(card)
    total += view.pile_for_wild(card) + view.draw_pile_size + view.set_aside_size + view.unseen(card)
    total = stir(stir(total, view.fits(card, pile)), view.is_legal(skipbo.play_hand(card, pile)))
    return view.legal_move(total % view.legal_move_count)


@santoska.strategy
def santoska_reader(view, rng):
    seat, level, column = rng.below(view.players), rng.below(view.levels), rng.below(view.columns)
    total = view.phase + view.players_left + view.me + view.next_player + view.round + view.turn
    total += view.moves_made + view.last_move.target + view.total(seat) + view.stopper + view.rules.limit
    total += view.level + view.turns_on_level + view.level_of(seat) + view.turns_on_level_of(seat)
    total += view.open_card + view.drawn_card + view.draw_pile_size + view.unknown_cells + view.known_score
    total += view.card(level, column) + view.card_of(seat, level, column) + view.estimate(level, column)
    total += view.cards_above
    total += (
        view.unknown_on_level + view.fresh_on_level + view.level_estimate() + int(view.average_unseen * 99)
    )
    for card in view.cards():
        total += view.value(card) + view.copies(card) + view.unseen(card) + view.gain(card, column)
        total = stir(total, view.score_change(card, level, column))
    total = stir(stir(stir(total, view.is_playing(seat)), view.can_arriba), view.can_stop)
    total = stir(stir(total, view.was_exchanged(seat, level, column)), view.is_legal(santoska.take(column)))
    move = view.legal_move(total % view.legal_move_count)
    return santoska.carry_on() if move.kind == santoska.STOP else move


TABLES = [
    Table(
        "skipbo", [skipbo_reader] * 4, {"stock": 8, "teams": True, "wild_on_wild": False, "forced_ones": True}
    ),
    Table(
        "santoska",
        [santoska_reader] * 2,
        {"levels": 8, "columns": 8, "values": tuple(range(7)), "copies": 16, "santos": 24, "max_rounds": 1},
    ),
    Table("santoska", [santoska_reader] * 8, {"max_turns": 4, "limit": 50}, [{"forget": 0.1}] * 8),
]


@pytest.mark.parametrize("table", TABLES, ids=lambda table: f"{table.game_name}, {len(table.seats)} players")
def test_moves_that_hang_on_every_accessor_are_the_same(table):
    assert set(accessors(table.game.view_type)) <= set(table.seats[0].strategy.function.__code__.co_names)
    assert table.record(jit=True) == table.record(jit=False)
