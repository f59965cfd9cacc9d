"""Each player in turn must get across, by wading (3 in 4 do) or by jumping (1 in 4 do)."""

from simulator.kit import Game, State


class Bank(State):
    across: int


game = Game("Bridge", Bank, players=(1, 10), together=True)


def attempt(table, state, succeeds):
    state.across += succeeds
    if not succeeds:
        table.lose()
    elif state.across == table.players:
        table.win(table.me)
    table.end_turn()


@game.move
def wade(table, state, rng):
    attempt(table, state, rng.below(4) > 0)


@game.move
def jump(table, state, rng):
    attempt(table, state, rng.below(4) == 0)


@game.offer
def moves(table):
    table.offer(wade())
    table.offer(jump())


@game.strategy
def wader(view):
    return wade()


@game.strategy
def jumper(view):
    return jump()
