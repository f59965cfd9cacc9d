"""Pig, the dice game. Roll as often as you dare: a 1 loses the turn's points, and holding banks them."""

from simulator.kit import Game, Move, Options, Params, Random, State, Tabletop, View, ints, option, param


class Rules(Options):
    target: int = option(100, 1, 1000, "The points that win")


class Pig(State):
    banked = ints(8)
    pot: int  # the points of this turn


game = Game("Pig", Pig, Rules, players=(2, 8), seconds_per_turn=10)


@game.move
def roll(table: Tabletop, state: Pig, rng: Random) -> None:
    die = 1 + rng.below(6)
    state.pot = 0 if die == 1 else state.pot + die
    table.say(f"The die shows {die}, and the pot is {state.pot}.")
    if die == 1:
        table.end_turn()


@game.move
def bank(table: Tabletop, state: Pig, options: Rules) -> None:
    state.banked[table.me] += state.pot
    state.pot = 0
    if state.banked[table.me] >= options.target:
        table.win(table.me)
    table.end_turn()


@game.offer
def moves(table: Tabletop, state: Pig) -> None:
    table.offer(roll())
    if state.pot:
        table.offer(bank())


def to_go(table: Tabletop, state: Pig, options: Rules, seat: int) -> int:
    """Having the turn is worth 4 points, and 40 more stand for the luck of the last few turns."""
    return options.target - state.banked[seat] - 4 * (seat == table.me) + 40


@game.value
def chance(table: Tabletop, state: Pig, options: Rules, seat: int) -> float:
    """A rough guess, for `searcher`."""
    odds = 0.0
    for other in range(table.players):
        odds += (to_go(table, state, options, seat) / to_go(table, state, options, other)) ** 5
    return 1 / odds


@game.view
def pot(state: Pig) -> int:
    return state.pot


@game.view
def banked(state: Pig, seat: int) -> int:
    return state.banked[seat]


class Nerve(Params):
    at: int = param(20, 1, 100, "The points of a turn at which it holds")


@game.strategy
def hold(view: View, params: Nerve) -> Move:
    """Holds once the turn's points reach `at`, or would win."""
    return bank() if view.pot >= min(params.at, view.rules.target - view.banked(view.me)) else roll()
