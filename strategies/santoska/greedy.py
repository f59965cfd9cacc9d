from simulator.santoska import (
    ENDING,
    HOLDING,
    NOBODY,
    UNKNOWN,
    Move,
    View,
    arriba,
    carry_on,
    draw,
    place,
    stop,
    strategy,
    take,
    throw,
)


def best_column(view: View, card: int) -> tuple[int, int]:
    """The leftmost column with the highest gain, and that gain."""
    best, most = 0, -1000
    for column in range(view.columns):
        gain = view.gain(card, column)
        best, most = (column if gain > most else best), max(gain, most)
    return best, most


def level_is_done(view: View) -> bool:
    total = unknown = 0
    for column in range(view.columns):
        total += view.estimate(view.level, column)
        unknown += view.card(view.level, column) == UNKNOWN
    return view.turns_on_level >= 3 * view.columns or (unknown == 0 and total <= 2 * view.columns)


def wants_to_stop(view: View) -> bool:
    return view.level == view.levels - 1 and level_is_done(view)


@strategy
def greedy(view: View) -> Move:
    """Makes the exchange that lowers its own estimate most. The fixed yardstick.

    It moves up, or stops, once its level averages 2 points a card or has had 3 turns a card.
    """
    if view.phase == HOLDING:
        column, gain = best_column(view, view.drawn_card)
        return place(column) if gain >= 1 else throw()
    if view.can_stop and wants_to_stop(view):
        return stop()
    if view.phase == ENDING:
        return carry_on()
    if view.can_arriba and (
        level_is_done(view) if view.stopper == NOBODY else not view.rules.arriba_costs_turn
    ):
        return arriba()
    column, gain = best_column(view, view.open_card)
    return take(column) if gain >= 3 else draw()
