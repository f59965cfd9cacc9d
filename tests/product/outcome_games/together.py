"""Each in turn crosses a bridge, and all lose if one falls. Those who rush fall twice as often."""

from simulator.kit import Game, Move, Options, Params, Random, State, Tabletop, View, option, param


class Rules(Options):
    risk: int = option(20, 0, 50, "The percentage of careful crossings that fail")


class Nothing(State):
    unused: int


game = Game("Bridge", Nothing, Rules, players=(1, 4), together=True)


@game.move
def cross(table: Tabletop, options: Rules, rng: Random, haste: int) -> None:
    if rng.below(100) < options.risk * haste:
        table.lose()
    elif table.me == table.players - 1:
        table.win(table.me)
    else:
        table.end_turn()


@game.offer
def moves(table: Tabletop) -> None:
    table.offer(cross(1))
    table.offer(cross(2))


class Nerves(Params):
    rush: float = param(0.0, 0, 1, "How often it rushes")


@game.strategy
def careful(view: View, params: Nerves, rng: Random) -> Move:
    return cross(2 if rng.uniform() < params.rush else 1)
