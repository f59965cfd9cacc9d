from simulator.santoska import ENDING, Move, View, arriba, carry_on, param, stop, strategy

from ._habits import average_card
from ._low import play_low
from ._steering import SteeringParams, can_know_grid, is_within_reach, steer, steers_up, stops_aiming


class SniperParams(SteeringParams):
    reach: float = param(1.0, 0, 4, "Aim once the limit is within this many average cards for each cell")


@strategy
def sniper(view: View, params: SniperParams) -> Move:
    """Steers for exactly the limit once an average grid would reach it, and plays as `counter` until then.

    It learns one card a turn, choosing those that keep its total on course, then swaps top cards for
    whatever comes closest and stops on a hit. It ignores the others, so an early Stop catches it high.
    """
    average = average_card(view, params.count)
    in_range = view.rules.exact_win and is_within_reach(view, params.reach, average_card(view, False))
    if not (in_range and can_know_grid(view)):
        return play_low(view, params, average)
    if view.can_stop and stops_aiming(view, params):
        return stop()
    if view.phase == ENDING:
        return carry_on()
    if view.can_arriba and steers_up(view, params, average):
        return arriba()
    return steer(view, params, average)
