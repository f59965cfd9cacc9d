"""The first player offers a draw, which is taken, or fights, and then wins as often as the rules say."""

from simulator.kit import Game, Move, Options, Random, State, Tabletop, View, option


class Rules(Options):
    truces: bool = option(True, "Whether a draw may be offered")
    odds: int = option(25, 0, 100, "The percentage of fights that the attacker wins")


class Nothing(State):
    unused: int


game = Game("Truce", Nothing, Rules, players=(2, 10))


@game.move
def agree(table: Tabletop) -> None:
    table.tie()


@game.move
def fight(table: Tabletop, options: Rules, rng: Random) -> None:
    table.win(table.me if rng.below(100) < options.odds else table.players - 1)


@game.offer
def moves(table: Tabletop, options: Rules) -> None:
    if options.truces:
        table.offer(agree())
    table.offer(fight())


@game.strategy
def dove(view: View) -> Move:
    return view.legal_move(0)


@game.strategy
def hawk(view: View) -> Move:
    return fight()
