"""Open dice, with no view and no scene."""

from simulator.kit import Game, State, ints


class Track(State):
    places = ints(2)
    goal: int = 30


game = Game("Race", Track, players=(2, 2))


@game.move
def go(table, state, rng, risk: int):
    state.places[table.me] += rng.below(6 + risk)
    if state.places[table.me] >= state.goal:
        table.win(table.me)
    table.end_turn()


@game.offer
def moves(table):
    table.offer(go(0))
    table.offer(go(1))
