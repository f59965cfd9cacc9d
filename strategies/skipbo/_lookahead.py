"""How `champion` picks a line of play: it scores where each one ends."""

from simulator.skipbo import NO_CARD, NOBODY, WILD, Move, View, discard, ints, pass_turn, play_stock

from ._basics import drawable, play_forced_one, side_stock
from ._features import NEW_HAND, NEW_STOCK_CARD, TO_DISCARD, TURN_OVER, describe, note_setting
from ._lines import MOST_POSITIONS, Lines, explore, stock_piles, write_line
from ._plan import MOVE_FIELDS, begin, read_move, write_move
from ._position import Position, after, in_hand, need, present_position, read_position, top_of, without
from ._scorer import STOCK_CARD, Scorer, Sums, score
from ._sight import watch_rivals

UNSCORED = -(1 << 60)
_WINNING = 1 << 50
_WILDS_TO_STOP = 2  # The most that a line may spend if it gains no stock card and no new hand.
# A place to stop is worth a closer look if its first score is this near the best.
_DOUBT = STOCK_CARD // 16


class Lookahead(Lines, Sums):
    stop_scores = ints(MOST_POSITIONS)  # for stopping at each position, before a discard is chosen
    # The best line so far: the position that it leads to, and its last move.
    best_score: int
    best_phase: int
    best_number: int
    best_move = ints(1, MOVE_FIELDS)


def appraise(
    view: View, memory: Lookahead, scorer: Scorer, phase: int, position: Position, move: Move
) -> int:
    """The score of a position after one last move: a stock play, a discard or a pass."""
    if phase == NEW_STOCK_CARD:
        position, move = after(view, position, move), pass_turn()
    elif move.card != NO_CARD:
        position = without(position, move.card)
    describe(view, memory, phase, position, move)
    return score(memory, scorer, phase) + (STOCK_CARD if phase == NEW_STOCK_CARD else 0)


def _consider(memory: Lookahead, value: int, phase: int, number: int, move: Move) -> None:
    if value > memory.best_score:
        memory.best_score, memory.best_phase, memory.best_number = value, phase, number
        write_move(memory.best_move, 0, move)


def _try_stocks(view: View, memory: Lookahead, scorer: Scorer, number: int) -> None:
    position, bonus = read_position(memory.positions, number), _WINNING * (side_stock(view, view.me) == 1)
    for owner in range(1 if view.partner == NOBODY else 2):
        piles = stock_piles(view, position, owner == 1)
        for pile in range(view.build_piles):
            if piles >> pile & 1:
                move = play_stock(pile, owner == 1)
                value = appraise(view, memory, scorer, NEW_STOCK_CARD, position, move)
                _consider(memory, value + bonus, NEW_STOCK_CARD, number, move)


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


def _score_positions(view: View, memory: Lookahead, scorer: Scorer) -> None:
    """Scoring is the slow part, so lines that spend more wilds than a stock card costs are left out."""
    for number in range(memory.found):
        position = read_position(memory.positions, number)
        phase, wilds = memory.phases[number], memory.wilds_spent[number]
        memory.stop_scores[number] = UNSCORED
        if wilds > memory.stock_cost:
            continue
        if phase == NEW_STOCK_CARD:
            _try_stocks(view, memory, scorer, number)
        elif phase == NEW_HAND:
            value = appraise(view, memory, scorer, NEW_HAND, position, pass_turn())
            _consider(memory, value, NEW_HAND, number, pass_turn())
        elif wilds < memory.stock_cost and wilds <= _WILDS_TO_STOP and not _owes_a_one(view, position):
            memory.stop_scores[number] = appraise(view, memory, scorer, TO_DISCARD, position, pass_turn())


def _piles_for_discard(view: View, position: Position, card: int) -> int:
    """As bits, the piles worth trying: those topped by an equal card, else all but a second empty one."""
    equal = empty = 0
    for pile in range(view.discard_piles):
        top = top_of(view, position, pile, False)
        equal |= int(top == card) << pile
        empty |= int(top == NO_CARD) << pile
    return equal or (1 << view.discard_piles) - 1 - (empty & empty - 1)


def try_discards(view: View, memory: Lookahead, scorer: Scorer, number: int) -> int:
    """Scores each way to end the turn at a position, and returns the best of those scores."""
    position, best = read_position(memory.positions, number), UNSCORED
    spare_wild = view.rules.discard_wilds and (in_hand(position, WILD) > 1 or position.held == 1)
    for card in range(1, WILD + spare_wild):
        if in_hand(position, card):
            piles = _piles_for_discard(view, position, card)
            for pile in range(view.discard_piles):
                if piles >> pile & 1:
                    value = appraise(view, memory, scorer, TURN_OVER, position, discard(card, pile))
                    _consider(memory, value, TURN_OVER, number, discard(card, pile))
                    best = max(best, value)
    if best == UNSCORED:
        best = appraise(view, memory, scorer, TURN_OVER, position, pass_turn())
        _consider(memory, best, TURN_OVER, number, pass_turn())
    return best


def _try_stops(view: View, memory: Lookahead, scorer: Scorer, stops: int) -> None:
    """Discards are many, so they are tried only at the most promising places to stop."""
    # To pass without a play invites a stalled game.
    first = 1 if not view.discardable and memory.found > 1 and drawable(view) == 0 else 0
    for _ in range(stops):
        number = first
        for other in range(first, memory.found):
            number = other if memory.stop_scores[other] > memory.stop_scores[number] else number
        if memory.stop_scores[number] <= max(memory.best_score - _DOUBT, UNSCORED):
            return
        memory.stop_scores[number] = UNSCORED
        try_discards(view, memory, scorer, number)


def think(view: View, memory: Lookahead, scorer: Scorer, positions: int, stops: int) -> Move:
    """Plans the best line, and returns its first move."""
    memory.best_score, position = UNSCORED, present_position(view)
    watch_rivals(view, memory, position)
    note_setting(view, memory)
    explore(view, memory, position, positions)
    _score_positions(view, memory, scorer)
    _try_stops(view, memory, scorer, stops)
    if memory.best_score == UNSCORED:  # The search ended among forced plays.
        return play_forced_one(view) if view.must_play_one else view.legal_move(0)
    plays = write_line(memory, memory.best_number)
    write_move(memory.plan, plays, read_move(memory.best_move, 0))
    return begin(view, memory, plays + (memory.best_phase != NEW_HAND))
