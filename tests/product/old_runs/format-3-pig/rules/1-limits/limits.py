from pig import Pig, game, roll
from simulator.kit import Options, Traits, option

class Limits(Options):
    most_pot: int = option(1000, 1, 1000, "The pot on which nobody may roll")

class Start(Traits):
    head_start: int = option(0, 0, 100, "Points at the start")

@game.forbid
def greed(move, state: Pig, options: Limits):
    """No roll on a large pot."""
    return move == roll() and state.pot >= options.most_pot

@game.after_deal
def start(seat, state: Pig, traits: Start):
    state.banked[seat] = traits.head_start

@game.measure
def points(seat, state: Pig) -> int:
    """Points banked"""
    return state.banked[seat]
