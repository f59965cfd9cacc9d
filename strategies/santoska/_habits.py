"""Rules of thumb for exchanging and moving up, which every strategy but `greedy` and `random` uses.

Amounts are in average cards (5.5 points in the standard deck), so that the rules suit any `values`.
"""

from simulator.santoska import (
    HOLDING,
    NOBODY,
    SANTOS,
    UNKNOWN,
    Move,
    Params,
    View,
    draw,
    param,
    place,
    take,
    throw,
)

# A card that its owner chose and then forgot is worth about this share of an average one.
FORGOTTEN = 0.4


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
    points = cards = 0
    for card in view.cards():
        copies = copies_to_come(view, card, count)
        points += copies * view.value(card)
        cards += copies
    return points / max(cards, 1)


def is_fresh(view: View, column: int) -> bool:
    """Whether a cell of your level still holds the unknown card that was dealt there."""
    return view.card(view.level, column) == UNKNOWN and not view.was_exchanged(view.me, view.level, column)


def _known_saving(view: View, params: ExchangeParams, card: int, column: int) -> float:
    joining = int(card == SANTOS) - int(view.card(view.level, column) == SANTOS)
    if params.collect_santos and joining:
        hope = params.santos_hope if view.stopper == NOBODY else 0.0
        return hope * joining - view.score_change(card, view.level, column)
    return view.gain(card, column, 0)


def _curiosity(view: View, params: ExchangeParams) -> float:
    return params.curiosity if params.explore and view.stopper == NOBODY else 0.0


def _best_column(view: View, params: ExchangeParams, card: int, average: float) -> tuple[int, float, bool]:
    """Where a card saves most, how much, and whether the level has a fresh cell."""
    best, most, any_fresh = 0, -1e9, False
    for column in range(view.columns):
        saving = _known_saving(view, params, card, column)
        if is_fresh(view, column):
            any_fresh = True
            saving += average * (1 + _curiosity(view, params))
            if params.vertical_pairs and view.level and view.stopper == NOBODY:
                saving -= params.pair_hope * view.estimate(view.level - 1, column, 0)
        elif view.card(view.level, column) == UNKNOWN:
            saving += average * FORGOTTEN
        best, most = (column if saving > most else best), max(saving, most)
    return best, most, any_fresh


def _saving_of_draw(view: View, params: ExchangeParams, average: float) -> float:
    total, cards = 0.0, 0
    for card in view.cards():
        copies = copies_to_come(view, card, params.count)
        total += copies * max(0.0, _best_column(view, params, card, average)[1])
        cards += copies
    return total / max(cards, 1)


def exchange(view: View, params: ExchangeParams, average: float) -> Move:
    """Takes the open card if it saves more than a draw should, and places a drawn card if it saves at all."""
    holding = view.phase == HOLDING
    card = view.drawn_card if holding else view.open_card
    column, saving, any_fresh = _best_column(view, params, card, average)
    if holding:
        return place(column) if saving > 0 else throw()
    if params.weigh_draw:
        from_draw = average * params.take_at + _saving_of_draw(view, params, average)
    else:
        from_draw = average * (params.take_at + _curiosity(view, params) * any_fresh)
    return take(column) if saving >= from_draw else draw()


def level_is_done(view: View, params: PaceParams, average: float, tidy: float) -> bool:
    """Whether the level is explored and averages at most `tidy`, or has had all the turns it may."""
    if view.turns_on_level >= params.patience * view.columns:
        return True
    points = fresh = 0
    for column in range(view.columns):
        points += view.estimate(view.level, column, 0)
        fresh += is_fresh(view, column)
    if params.explore and fresh:
        return False
    return points + fresh * average <= tidy * average * view.columns


def highest_rival_level(view: View) -> int:
    highest = 0
    for seat in range(view.players):
        highest = max(highest, view.level_of(seat) * (seat != view.me))
    return highest


def wants_arriba(view: View, params: PaceParams, average: float) -> bool:
    if view.stopper != NOBODY:
        return not view.rules.arriba_costs_turn
    behind = max(0, highest_rival_level(view) - view.level) * params.keep_pace
    return level_is_done(view, params, average, params.tidy + params.hurry * behind)
