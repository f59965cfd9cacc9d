"""How `champion` picks a line of play: it scores where each one ends."""

from simulator.skipbo import NO_CARD, NOBODY, WILD, Move, View, discard, ints, pass_turn, play_stock
from simulator.vectors import Sums, from_row

from ._basics import lowest_in, play_forced_one
from ._features import Features, note_builds, note_cards, note_setting
from ._lines import MOST_POSITIONS, NO_WAY, WILDS_TO_STOP, Lines, explore, stock_piles, write_line
from ._network import BLANK, NEW_HAND, NEW_STOCK_CARD, STOCK_CARD, TO_DISCARD, TURN_OVER, Scorer, score
from ._plan import begin, pack
from ._position import (
    Position,
    after,
    in_hand,
    leftmost,
    need,
    present_position,
    read_position,
    top_of,
    without,
)
from ._sight import watch_rivals
from ._wilds import count_means

UNSCORED = -(1 << 60)
_WINNING = 1 << 50
# A place to stop is worth a closer look if its first score is this near the best.
_DOUBT = STOCK_CARD // 16


class Lookahead(Lines, Features):
    stop_scores = ints(MOST_POSITIONS)  # for stopping at each position, before a discard is chosen
    # The best line so far is in the plan.
    best_score: int
    best_phase: int
    best_length: int


def _score_cards(
    view: View, memory: Lookahead, scorer: Scorer, builds: Sums, phase: int, position: Position, ending: Move
) -> int:
    return score(scorer, note_cards(view, memory, scorer, builds, phase, position, ending), phase)


def _score_at(
    view: View, memory: Lookahead, scorer: Scorer, setting: Sums, phase: int, position: Position
) -> int:
    builds = note_builds(view, memory, scorer, setting, phase, position)
    return _score_cards(view, memory, scorer, builds, phase, position, pass_turn())


def _consider(memory: Lookahead, value: int, phase: int, number: int, move: Move) -> None:
    if value > memory.best_score:
        plays = write_line(memory, number)
        memory.plan[plays], memory.best_length = pack(move), plays + (phase != NEW_HAND)
        memory.best_score, memory.best_phase = value, phase


def _try_stocks(view: View, memory: Lookahead, scorer: Scorer, setting: Sums, number: int) -> None:
    position, gain = read_position(memory.positions, number), STOCK_CARD + _WINNING * (memory.own_stock == 1)
    for owner in range(1 if view.partner == NOBODY else 2):
        piles = stock_piles(view, position, owner == 1)
        while piles:
            move = play_stock(leftmost(piles), owner == 1)
            piles &= piles - 1
            value = _score_at(view, memory, scorer, setting, NEW_STOCK_CARD, after(view, position, move))
            _consider(memory, value + gain, NEW_STOCK_CARD, number, move)


def _owes_a_one(view: View, position: Position) -> bool:
    """Whether `forced_ones` forbids stopping here for a 1 in the hand or on the discards."""
    if not view.rules.forced_ones:
        return False
    empty, shown = False, in_hand(position, 1) > 0
    for pile in range(view.build_piles):
        empty |= need(position, pile) == 1
    for owner in range(1 if view.partner == NOBODY else 2):
        for source in range(view.discard_piles):
            shown |= top_of(view, position, source, owner == 1) == 1
    return empty and shown


def _score_gains(view: View, memory: Lookahead, scorer: Scorer, setting: Sums, known_cost: int) -> None:
    """Scores the lines to a new hand, and those to a stock card that cost fewer wilds than is known."""
    for number in range(memory.found):
        phase, wilds = int(memory.phases[number]), int(memory.wilds_spent[number])
        if phase == TO_DISCARD or wilds > memory.stock_cost:
            continue
        if phase == NEW_HAND:
            position = read_position(memory.positions, number)
            value = _score_at(view, memory, scorer, setting, NEW_HAND, position)
            _consider(memory, value, NEW_HAND, number, pass_turn())
        elif wilds < known_cost:
            _try_stocks(view, memory, scorer, setting, number)


def _score_stops(view: View, memory: Lookahead, scorer: Scorer, setting: Sums) -> None:
    """A line that gains nothing may spend a few wilds with cause, if a stock card would cost more."""
    is_only_choice = memory.found == 1 and memory.best_score == UNSCORED
    for number in range(memory.found):
        position, wilds = read_position(memory.positions, number), int(memory.wilds_spent[number])
        has_cause = memory.blocks[number] | memory.may_stall
        is_thrifty = (wilds < memory.stock_cost) & (wilds <= WILDS_TO_STOP * has_cause)
        memory.stop_scores[number] = UNSCORED
        if is_thrifty & (memory.phases[number] == TO_DISCARD) and not _owes_a_one(view, position):
            value = 0 if is_only_choice else _score_at(view, memory, scorer, setting, TO_DISCARD, position)
            memory.stop_scores[number] = value


def _piles_for_discard(view: View, position: Position, card: int) -> int:
    """As bits, the piles worth trying: those topped by an equal card, else one empty, else any but wilds."""
    equal = empty = numbered = 0
    for pile in range(view.discard_piles):
        top = top_of(view, position, pile, False)
        equal |= int(top == card) << pile
        empty |= int(top == NO_CARD) << pile
        numbered |= int(top != WILD) << pile
    return equal or empty & -empty or numbered or (1 << view.discard_piles) - 1


def try_discards(view: View, memory: Lookahead, scorer: Scorer, setting: Sums, number: int) -> int:
    """Scores each way to end the turn at a position, and returns the best of those scores."""
    position, best = read_position(memory.positions, number), UNSCORED
    spare_wild = view.rules.discard_wilds and (in_hand(position, WILD) > 1 or position.held == 1)
    cards = position.cards & (1 << WILD + spare_wild) - 1
    builds = note_builds(view, memory, scorer, setting, TURN_OVER, position)
    while cards:
        card = lowest_in(cards)
        cards &= cards - 1
        piles = _piles_for_discard(view, position, card)
        while piles:
            move = discard(card, lowest_in(piles))
            piles &= piles - 1
            value = _score_cards(view, memory, scorer, builds, TURN_OVER, without(position, card, 1), move)
            _consider(memory, value, TURN_OVER, number, move)
            best = max(best, value)
    if best == UNSCORED:
        best = _score_cards(view, memory, scorer, builds, TURN_OVER, position, pass_turn())
        _consider(memory, best, TURN_OVER, number, pass_turn())
    return best


def _try_stops(view: View, memory: Lookahead, scorer: Scorer, setting: Sums, stops: int) -> None:
    """Discards are many, so they are tried only at the most promising places to stop."""
    first = 1 if memory.may_stall and memory.found > 1 else 0
    for _ in range(stops):
        number = first
        for other in range(first, memory.found):
            number = other if memory.stop_scores[other] > memory.stop_scores[number] else number
        if memory.stop_scores[number] <= max(memory.best_score - _DOUBT, UNSCORED):
            return
        memory.stop_scores[number] = UNSCORED
        try_discards(view, memory, scorer, setting, number)


def think(view: View, memory: Lookahead, scorer: Scorer, positions: int, stops: int) -> Move:
    """Plans the best line, and returns its first move."""
    memory.best_score, memory.stock_cost, position = UNSCORED, NO_WAY, present_position(view)
    watch_rivals(view, memory)
    count_means(view, memory)
    setting = note_setting(view, memory, scorer, from_row(scorer.weights, BLANK))
    for search in range(2):
        # Routes come first. One that takes no wild ends the search: any other play can wait until after it.
        known_cost = memory.stock_cost
        if known_cost > 0:
            explore(view, memory, position, positions, search == 0)
            _score_gains(view, memory, scorer, setting, known_cost)
    if memory.stock_cost > 0:
        _score_stops(view, memory, scorer, setting)
        _try_stops(view, memory, scorer, setting, stops)
    if memory.best_score == UNSCORED:  # The search ended among forced plays.
        return play_forced_one(view) if view.must_play_one else view.legal_move(0)
    return begin(view, memory, memory.best_length)
