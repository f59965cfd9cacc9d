from simulator.santoska import ENDING, Move, View, arriba, carry_on, strategy

from ._exchanging import exchange
from ._habits import PaceParams, average_card, wants_arriba


@strategy
def patient(view: View, params: PaceParams) -> Move:
    """Never stops, so it always gets a last turn and never pays the stopper's penalty.

    It exchanges and moves up as `counter` does. A table of patient players runs every round to `max_turns`.
    """
    if view.phase == ENDING:
        return carry_on()
    average = average_card(view, params.count)
    if view.can_arriba and wants_arriba(view, params, average):
        return arriba()
    return exchange(view, params, average)
