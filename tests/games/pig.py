"""The dice game Pig, written as a game from outside would be: on the core alone, with every default taken."""

from typing import Annotated

from simulator.core import streams
from simulator.core.game import Game
from simulator.core.options import Option
from simulator.core.primitives.structs import Struct, struct
from simulator.core.scene import Scene
from simulator.core.state import WON, LogRow, State, make_move
from simulator.core.steps import Steps, begin_round, begin_turn, finish
from simulator.core.view import GameView, checked_seat

CODE_ROLE = "kernel"  # it works on the bare state, as a built-in game does
ROLL, HOLD = 1, 2


@struct
class PigRules(Struct):
    target: int
    max_turns: int


@struct
class Seat(Struct):
    banked: int


@struct
class PigState(State):
    row: LogRow
    rules: PigRules
    pot: int
    seats: Annotated[list[Seat], 4]


class View(GameView):
    STATE = PigState

    @property
    def pot(self):
        return self._state.pot

    def banked(self, seat):
        return self._state.seats[checked_seat(self._state, seat)].banked


def start(state):
    begin_round(state, 1, state.rules.max_turns * state.players)
    begin_turn(state, 0)


def overflows(state, move):
    """A faulty `apply`, which only the engine's own kind of code can get past the compiler."""
    state.seats[state.seat].banked += (state.pot + 3) * 2**62 % 7
    apply(state, move)


def apply(state, move):
    me = state.seats[state.seat]
    if move.kind == HOLD:
        me.banked += state.pot
    else:
        die = streams.below(state.cards, 6) + 1
        if die > 1:
            state.pot += die
            return
    state.pot = 0
    if me.banked >= state.rules.target:
        finish(state, WON, 1 << state.seat)
    else:
        begin_turn(state, (state.seat + 1) % state.players)


PIG = Game(
    name="pig",
    title="Pig",
    players=Option("players", 2, "The number of players", 2, 4),
    options=(Option("target", 100, "Points to win", 1, 1000), Option("max_turns", 200, "The cap", 1, 1000)),
    state_type=PigState,
    view_type=View,
    steps=Steps(
        start, lambda state: 1 + (state.pot > 0), lambda state, n: make_move(ROLL + n, 0, 0, 0), apply
    ),
    scene=lambda state, seat: Scene([], [f"The pot is {state.pot}."]),
    good_strategy="hold",
    seconds_per_turn=5,
)
