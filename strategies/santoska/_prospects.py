"""Whether `champion` can expect to hit the limit: it needs time, a sound memory and a deck that adds up."""

import math

from simulator.santoska import NOBODY, SANTOS, Memory, View

from ._steering import can_know_grid, room_of

# Aiming is given up when under this share of the rounds would have allowed a hit.
GOOD_SHARE = 0.6
# Hits are too rare with a deck that has under this share of the values that it could have.
DENSE_SHARE = 0.3


class Prospects(Memory):
    round: int
    long: bool  # this round has lasted long enough to learn the whole grid
    spoilt: bool  # in this round a card was forgotten, or left behind unknown
    good_rounds: int  # earlier ones that were long and not spoilt
    step: int  # what every number card is a multiple of; 0 if the values are too sparse to aim with


def _own_turn(view: View) -> int:
    return (view.turn - 1) // view.players_left + 1


def _turns_needed(view: View) -> int:
    """One on the bottom level, which is known from the start, and one for each other cell."""
    return 1 + (view.levels - 1) * (view.columns + view.rules.arriba_costs_turn)


def study_deck(view: View, prospects: Prospects) -> None:
    step = highest = cards = 0
    for card in view.cards():
        if card != SANTOS:
            step, highest = math.gcd(step, view.value(card)), max(highest, view.value(card))
            cards += view.copies(card)
    values = cards // view.rules.copies
    prospects.step = step if values * step >= DENSE_SHARE * highest else 0


def deck_adds_up(view: View, prospects: Prospects) -> bool:
    return prospects.step > 0 and room_of(view, view.me) % prospects.step == 0


def _has_forgotten(view: View) -> bool:
    if view.level and view.unknown_cells == view.fresh_on_level:
        return False
    never_seen = 0
    for level in range(1, view.levels):
        for column in range(view.columns):
            never_seen += not view.was_exchanged(view.me, level, column)
    return view.unknown_cells > never_seen


def watch_round(view: View, prospects: Prospects) -> None:
    if prospects.round != view.round:
        prospects.good_rounds += prospects.long and not prospects.spoilt
        prospects.round, prospects.long, prospects.spoilt = view.round, False, False
    prospects.long = _own_turn(view) >= _turns_needed(view)
    if view.stopper == NOBODY and not prospects.spoilt:
        prospects.spoilt = _has_forgotten(view) or not can_know_grid(view)


def _someone_may_be_rushing(view: View) -> bool:
    """Whether an opponent has so far moved up as fast as the rules allow."""
    turns_a_level = 1 + view.rules.arriba_costs_turn
    for seat in range(view.players):
        most_turns = view.level_of(seat) * turns_a_level + 1
        if seat != view.me and view.turns_on_level_of(seat) <= 1 and most_turns >= _own_turn(view) - 1:
            return True
    return False


def expects_to_learn_grid(view: View, prospects: Prospects) -> bool:
    """Judged by the earlier rounds, or in the first by how the others climb."""
    if prospects.spoilt and view.level < view.levels - 1:
        return False
    if view.round > 0:
        return prospects.good_rounds + 1 >= GOOD_SHARE * (view.round + 1)
    return view.rules.max_turns >= _turns_needed(view) and not _someone_may_be_rushing(view)
