"""How well the built-in Skip-Bo strategies play, and that `sprinter` keeps to its rules."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pytest

from simulator.core.state import WON
from simulator.games import find_game
from simulator.loading.strategies import installed_strategy
from simulator.play.batch import Batch, Player, Setup
from simulator.skipbo import (
    NO_CARD,
    WILD,
    Move,
    Random,
    View,
    builtin,
    discard,
    play_discard,
    play_hand,
    play_stock,
    strategy,
)

GAME = find_game("skipbo")
HABITS = [option.name for option in installed_strategy(GAME, "planner").options]
sprinter, champion = builtin("sprinter"), builtin("champion")


def seat(name, traits=None, **params):
    found = installed_strategy(GAME, name) if isinstance(name, str) else name.strategy
    return Player(found.name, found.using(params), traits or {})


def play(lineup, games, players=2, jit=True, **changes):
    """The first of the line-up plays for each side in turn, and the last fills the other seats."""
    rules = {option.name: option.default_for(players) for option in GAME.options} | changes
    sides = GAME.sides(rules, players)
    seatings = sorted({tuple((side != own) * (len(lineup) - 1) for side in sides) for own in sides})
    batch = Batch(Setup(GAME, rules, tuple(lineup), tuple(seatings), 31), range(games // len(seatings)), jit)
    assert batch.play(), (batch.error, batch.harness.fault)
    return batch.columns()


def wins(first, other, games, **table):
    log = play([first, other], games, **table)
    return np.mean(log["winners"] >> log["seating"] & 1)


@pytest.mark.parametrize(
    ("name", "rival", "games", "floor"),
    [
        ("planner", "greedy", 4000, 0.80),
        ("planner", "sprinter", 1000, 0.68),
        ("champion", "greedy", 1000, 0.925),
        ("champion", "sprinter", 600, 0.86),
        ("champion", "planner", 600, 0.74),
    ],
)
def test_strength_head_to_head(name, rival, games, floor):
    assert wins(seat(name), seat(rival), games) >= floor


def test_sprinter_is_the_known_sparring_partner():
    assert wins(seat("sprinter"), seat("greedy"), 2000) == pytest.approx(0.62, abs=0.03)
    assert play([seat("sprinter")], 400)["turns"].mean() == pytest.approx(90, abs=2)


@pytest.mark.parametrize(
    ("name", "rival", "games", "floor"),
    [("planner", "greedy", 2000, 0.35), ("champion", "planner", 400, 0.35)],
)
def test_strength_against_three(name, rival, games, floor):
    assert wins(seat(name), seat(rival), games, players=4) >= floor


@pytest.mark.parametrize(("name", "games"), [("planner", 4000), ("champion", 500)])
def test_four_players_seldom_stall(name, games):
    assert np.mean(play([seat(name)], games, players=4)["outcome"] != WON) <= 0.02


@pytest.mark.parametrize(
    ("table", "planner_floor"),
    [
        ({"forced_ones": True, "wild_on_wild": False, "discard_wilds": False}, 0.6),
        ({"refill": False, "hand": 3}, 0.6),
        ({"build_piles": 2, "discard_piles": 7}, 0.6),
        # Rules of thumb gain less in short games, and where every pile is near a stock card.
        ({"players": 4, "teams": True, "stock": 15}, 0.575),
        ({"top_rank": 7, "copies": 20, "wilds": 6}, 0.555),
    ],
    ids=str,
)
def test_they_beat_greedy_under_house_rules(table, planner_floor):
    assert wins(seat("champion"), seat("greedy"), 160, **table) > 0.6
    assert wins(seat("planner"), seat("greedy"), 20_000, **table) > planner_floor


@pytest.mark.parametrize("habit", [habit for habit in HABITS if habit not in ("loosen", "turn_over")])
def test_planner_is_weaker_without_a_habit(habit):
    assert wins(seat("planner", **{habit: False}), seat("planner"), 2000) < 0.48


def test_playing_out_the_hand_shortens_the_game():
    with_it, without = (play([seat("planner", turn_over=on)], 4000)["turns"].mean() for on in (True, False))
    assert with_it < without - 1


def test_loosening_up_prevents_stalls():
    logs = (play([seat("planner", loosen=on)], 2000, players=4) for on in (True, False))
    with_it, without = (np.mean(log["outcome"] != WON) for log in logs)
    assert with_it < without / 2


@pytest.mark.parametrize("name", ["planner", "sprinter", "champion"])
def test_a_slip_ends_a_plan(name):
    play([seat(name, {"slip": 0.3})], 40)


@strategy
def fickle(view: View, rng: Random) -> Move:
    """Asks for a move, and sometimes makes another."""
    advice = sprinter(view) if rng.chance(0.5) else champion(view)
    return advice if rng.chance(0.8) else view.legal_move(rng.below(view.legal_move_count))


def test_a_move_chosen_by_another_strategy_ends_a_plan():
    play([seat(fickle)], 2, jit=False, stock=6, max_turns=12)


@dataclass(frozen=True)
class Cards:
    """What one player can use under the usual rules, for a slow and obvious `sprinter`."""

    stock: int
    needs: tuple
    hand: tuple
    piles: tuple  # the top card first

    @staticmethod
    def of(view):
        me, places = view.me, range(4)
        return Cards(
            view.stock_top(me),
            tuple(view.needs(pile) for pile in places),
            tuple(card for card in range(1, WILD + 1) for _ in range(view.in_hand(card))),
            tuple(
                tuple(view.discard_card(me, p, d) for d in range(view.discard_size(me, p))) for p in places
            ),
        )

    @property
    def tops(self):
        return [pile[0] if pile else NO_CARD for pile in self.piles]

    def from_hand(self, card, pile):
        return [play_hand(card, pile)] if card in self.hand else []

    def from_tops(self, card, pile):
        return [play_discard(self.tops.index(card), pile)] if card in self.tops else []

    def after(self, move):
        needs, hand, piles = list(self.needs), list(self.hand), list(self.piles)
        needs[move.target] = needs[move.target] % 12 + 1
        if move.card:
            hand.remove(move.card)
        else:
            piles[move.source] = piles[move.source][1:]
        return replace(self, needs=tuple(needs), hand=tuple(hand), piles=tuple(piles))


def wild_stock(cards):
    return [play_stock(cards.needs.index(max(cards.needs)))] if cards.stock == WILD else None


def path_to_stock(cards):
    pile, moves = min(range(4), key=lambda pile: (cards.stock - cards.needs[pile]) % 12), []
    while cards.needs[pile] != cards.stock:
        rank = cards.needs[pile]
        ways = cards.from_tops(rank, pile) + cards.from_hand(rank, pile)
        ways += cards.from_hand(WILD, pile) + cards.from_tops(WILD, pile)
        if not ways:
            return None
        moves, cards = [*moves, ways[0]], cards.after(ways[0])
    return [*moves, play_stock(pile)]


def lines(cards):
    """Every position, depth first, with the plays that lead to it. Of equal piles it uses the leftmost."""
    piles = [pile for pile, rank in enumerate(cards.needs) if cards.needs.index(rank) == pile]
    moves = [move for pile in piles for move in cards.from_hand(cards.needs[pile], pile)]
    for source, top in enumerate(cards.tops):
        moves += [play_discard(source, pile) for pile in piles if top in (cards.needs[pile], WILD)]
    moves += [move for pile in piles for move in cards.from_hand(WILD, pile)]
    for move in moves:
        yield [move], cards.after(move)
        yield from (([move, *rest], end) for rest, end in lines(cards.after(move)))


def empty_hand(cards):
    return next((moves for moves, end in islice(lines(cards), 2000) if not end.hand), None)


def high_card(cards):
    for rank in sorted(cards.needs, reverse=True):
        pile = cards.needs.index(rank)
        ways = cards.from_hand(rank, pile) + cards.from_tops(rank, pile)
        if ways and rank >= 6 and rank > cards.stock:
            return ways[:1]
    return None


def discard_highest(cards):
    numbers = [card for card in cards.hand if card != WILD]
    if pairs := [card for card in numbers if card in cards.tops]:
        return [discard(max(pairs), cards.tops.index(max(pairs)))]
    return [discard(max(numbers, default=WILD), min(range(4), key=lambda pile: len(cards.piles[pile])))]


SPRINTER_RULES = (wild_stock, path_to_stock, empty_hand, high_card, discard_highest)


@pytest.mark.slow
def test_sprinter_applies_the_first_of_its_rules_that_fits():
    expected, applied = [], Counter()

    @strategy
    def checked(view: View) -> Move:
        for rule in SPRINTER_RULES:
            if not expected:
                expected.extend(rule(Cards.of(view)) or [])
                applied[rule] += bool(expected)
        assert sprinter(view) == expected[0]
        return expected.pop(0)

    play([seat(checked)], 5, jit=False)
    assert all(applied[rule] >= 5 for rule in SPRINTER_RULES)
