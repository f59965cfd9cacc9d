"""A Santoska strategy to edit. If this file is mine.py:

    cardsim check santoska mine.py                 finds faults
    cardsim run santoska -s mine.py -s greedy      measures it
    cardsim replay latest --lost-by mine           shows a match that it lost

It is plain Python that numba compiles: numbers, tuples, loops, NumPy arrays and your own functions
all work. For print() and pdb, add --no-jit.
"""

from simulator import santoska
from simulator.santoska import ENDING, HOLDING, Move, Params, View, param, strategy

greedy = santoska.builtin("greedy")


class Settings(Params):
    # Set one with -s mine.py:picky=5, or let `cardsim tune` find the best value.
    picky: int = param(4, 0, 15, "Take the open card only if it saves this many points")


def best_column(view: View, card: int) -> int:
    """The column of your level in which a card saves the most points."""
    best = 0
    for column in range(view.columns):
        if view.gain(card, column) > view.gain(card, best):
            best = column
    return best


@strategy
def mine(view: View, params: Settings) -> Move:
    """Swaps cards for lower ones, and leaves Arriba and Stop to greedy."""
    # You are called at the start of a turn, again if you draw, and again if you may stop.
    if view.phase == HOLDING:
        column = best_column(view, view.drawn_card)
        return santoska.place(column) if view.gain(view.drawn_card, column) > 0 else santoska.throw()

    # Another strategy can make any decision for you, or suggest one.
    move = greedy(view)
    if view.phase == ENDING or move.kind == santoska.ARRIBA or move.kind == santoska.STOP:
        return move

    column = best_column(view, view.open_card)
    return santoska.take(column) if view.gain(view.open_card, column) >= params.picky else santoska.draw()
