"""A Santoska strategy that uses parameters, memory and dice."""

from simulator import santoska
from simulator.santoska import Memory, Move, Params, Random, View, param, strategy

counter = santoska.builtin("counter")


class Settings(Params):
    haste: float = param(0.2, 0, 1, "The chance of an early Stop, for each round lost in a row")


class Notes(Memory):
    round: int
    lead: int  # over the next player, when the round began
    rounds_lost: int


@strategy
def restless(view: View, params: Settings, memory: Notes, rng: Random) -> Move:
    """Plays as counter, but the longer it has been losing, the sooner it stops."""
    if view.round != memory.round:
        lead = view.total(view.next_player) - view.total(view.me)
        memory.rounds_lost = memory.rounds_lost + 1 if lead < memory.lead else 0
        memory.round, memory.lead = view.round, lead
    if view.can_stop and rng.chance(params.haste * memory.rounds_lost):
        return santoska.stop()
    return counter(view)
