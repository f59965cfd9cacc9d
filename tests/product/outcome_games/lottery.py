"""Each seat is paid the roll of a die, and a bonus if it asks for one. The last seat pays a fee."""

from simulator.kit import Game, Move, Options, Params, Random, State, Tabletop, View, ints, option, param


class Rules(Options):
    fee: int = option(0, 0, 4, "What the last seat pays")


class Purses(State):
    coins = ints(10)


game = Game("Lottery", Purses, Rules, players=(2, 10))


@game.move
def roll(table: Tabletop, state: Purses, options: Rules, rng: Random, bonus: int) -> None:
    state.coins[table.me] = 1 + rng.below(6) + bonus
    if table.me < table.players - 1:
        table.end_turn()
    else:
        state.coins[table.me] -= options.fee
        table.win(rng.below(table.players))


@game.offer
def moves(table: Tabletop) -> None:
    for bonus in range(10):
        table.offer(roll(bonus))


@game.payoff
def coins(state: Purses, seat: int) -> float:
    return state.coins[seat] / 3


class Wishes(Params):
    bonus: int = param(0, 0, 9, "What it asks for")


@game.strategy
def asker(view: View, params: Wishes) -> Move:
    return roll(params.bonus)
