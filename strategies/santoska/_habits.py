"""Rules of thumb for exchanging and moving up, which every strategy but `greedy` and `random` uses.

Amounts are in average cards (5.5 points in the standard deck), so that the rules suit any `values`.
"""

from simulator.santoska import NOBODY, Params, View, param


class ExchangeParams(Params):
    count: bool = param(True, help="Judge what may come by the cards not yet seen, not the whole deck")
    explore: bool = param(True, help="Replace every unknown card of a level, even with a middling one")
    vertical_pairs: bool = param(True, help="Save the cell above a costly card for that card's twin")
    collect_santos: bool = param(True, help="Value a Santos for the bonus that a group of them earns")
    weigh_draw: bool = param(False, help="Add to `take_at` what a draw would save, card by card")
    curiosity: float = param(0.6, 0, 2, "What it is worth to know one more card, in average cards")
    take_at: float = param(0.6, -1, 2, "The least saving for which the open card is taken, in average cards")
    pair_hope: float = param(0.4, 0, 1, "The share of a card below that an unknown cell may yet cancel")
    santos_hope: float = param(1.0, 0, 10, "Points off a Santos while another may still join it")


class PaceParams(ExchangeParams):
    keep_pace: bool = param(True, help="Move up sooner while an opponent is on a higher level")
    tidy: float = param(0.6, 0, 2, "Move up once the level's cards count this much each, in average cards")
    hurry: float = param(0.2, 0, 2, "Added to `tidy` for each level that an opponent is ahead")
    patience: float = param(3.0, 0, 10, "The most turns on a level, for each column")


def copies_to_come(view: View, card: int, count: bool) -> int:
    return view.unseen(card) if count else view.copies(card)


def average_card(view: View, count: bool) -> float:
    """The mean value of the cards not yet seen, or of the whole deck."""
    if count:
        return view.average_unseen
    points = cards = 0
    for card in view.cards():
        points += view.copies(card) * view.value(card)
        cards += view.copies(card)
    return points / cards


def level_is_done(view: View, params: PaceParams, average: float, tidy: float) -> bool:
    """Whether the level is explored and averages at most `tidy`, or has had all the turns it may."""
    if view.turns_on_level >= params.patience * view.columns:
        return True
    fresh = view.fresh_on_level
    if params.explore and fresh:
        return False
    return view.level_estimate(0) + fresh * average <= tidy * average * view.columns


def _highest_level(view: View) -> int:
    highest = 0
    for seat in range(view.players):
        highest = max(highest, view.level_of(seat))
    return highest


def wants_arriba(view: View, params: PaceParams, average: float) -> bool:
    if view.stopper != NOBODY:
        return not view.rules.arriba_costs_turn
    behind = (_highest_level(view) - view.level) * params.keep_pace
    return level_is_done(view, params, average, params.tidy + params.hurry * behind)
