"""What the engine does for every user's game: it passes the turn, deals again and follows the lead."""

from collections.abc import Callable
from typing import Annotated, Any

from ..core.description import Description, Measure, margin_measure
from ..core.flow import announce, begin_round, begin_turn, follow_lead
from ..core.game import Game
from ..core.hook_files import Hook, RuleError
from ..core.moves import make_move
from ..core.options import SLIP, Option
from ..core.primitives.bits import choose, count_bits
from ..core.primitives.hints import out_of_line
from ..core.primitives.structs import Nothing, Struct, struct
from ..core.scene import Narrator, Told
from ..core.standings import all_seats, gap, highest_seats, lowest_seats, unless_level
from ..core.state import MAX_PLAYERS, LogRow, State
from ..core.steps import NOT_LISTED, Steps
from ..core.tabletop import HookPoints, Tabletop
from ..core.view import GameView

MOST_ROUNDS = 1000
MOST_STANDING = 1_000_000_000  # so that the gap between any two fits in the log
DEALT, ROUND_ENDED = range(2)


@struct
class TurnRules(Struct):
    max_turns: int


@struct
class TurnState(State):
    row: LogRow
    rules: TurnRules
    seats: Annotated[list[Nothing], MAX_PLAYERS]
    standings: Annotated[list[int], MAX_PLAYERS]

    @staticmethod
    def note_standings(state: Any) -> None:
        pass


class TurnTabletop(Tabletop[TurnState]):
    __slots__ = ()
    STATE = TurnState


def standings_noter(hook: Hook, standing_of: Callable[[Any, int], int]) -> Callable[[TurnState], None]:
    unfit = f"{hook.place}: {hook.name}() must return a whole number within ±{MOST_STANDING:,}."

    def note_standings(state: TurnState) -> None:
        everyone, standings, winners = all_seats(state.players), state.standings, state.row.winners
        for seat in range(state.players):
            standing = standing_of(state, seat) + 0
            if not (-MOST_STANDING <= standing <= MOST_STANDING and standing == int(standing)):
                raise RuleError(unfit)
            standings[seat] = int(standing)
        follow_lead(state, highest_seats(standings, everyone), 1)
        state.standing = unless_level(lowest_seats(standings, everyone), everyone)
        if count_bits(winners) == 1 and winners == highest_seats(standings, everyone):
            state.row.margin = gap(standings, winners, highest_seats(standings, everyone & ~winners))

    return note_standings


@out_of_line
def _start(state: TurnState) -> None:
    if begin_round(state, MOST_ROUNDS, state.rules.max_turns * state.players):
        state.is_match = state.round > 0
        first = state.after_deal(state, state.round % state.players)
        announce(state, DEALT)
        state.note_standings(state)
        begin_turn(state, first)


def _end_turn(state: TurnState) -> None:
    following = state.after_turn(state, choose(state.seat + 1 == state.players, 0, state.seat + 1))
    state.note_standings(state)
    begin_turn(state, following)


def _end_round(state: TurnState) -> None:
    state.after_round(state)
    announce(state, ROUND_ENDED)
    if not state.is_over:
        _start(state)


class TurnNarrator(Narrator[TurnState]):
    SHOWS_FACTS = True

    def notice(self, notice: int, *details: int) -> Told:
        if notice == DEALT:
            return {"event": "deal", "round": self.state.round}, ""
        return {"event": "round_end", "round": self.state.round}, f"Round {self.state.round} ends."


def measures_of(has_standings: bool) -> tuple[Measure, ...]:
    """A game that does not say who leads has no figures about that."""
    if has_standings:
        return (margin_measure("points", "How far behind the nearest loser stood"),)
    never = ("comeback", "lead_changes")
    return tuple(
        Measure(key, key, "", "share", lambda log: log["deal"] < 0, lambda log: log["deal"] < 0)
        for key in never
    )


def _do_nothing(state: TurnState, move: Any) -> None:
    pass


class TurnView(GameView[TurnState]):
    __slots__ = ()
    STATE = TurnState


MAX_TURNS = Option(
    "max_turns", 1000, "Turns for each player in a round, after which a game is capped", 1, 10_000
)
COMMON = Description(
    name="",
    title="",
    players=Option("players", 2, "The number of players", 2, MAX_PLAYERS),
    options=(MAX_TURNS,),
    traits=(SLIP,),
    good_strategy="random",
    seconds_per_turn=10,
)
# All the moves come from the hooks.
STEPS = Steps(
    start=_start,
    move_count=lambda state: 0,
    move_at=lambda state, number: make_move(0, 0, 0, 0),
    apply=_do_nothing,
    broken_rule=lambda state, move: NOT_LISTED,
)
HOOK_POINTS = HookPoints(
    TurnTabletop,
    _do_nothing,
    _do_nothing,
    _end_turn,
    _end_round,
    at_end=lambda state: state.note_standings(state),
)


def built_in_part(game: Game) -> Description:
    """All that no user's file has declared."""
    return COMMON if game.file else game.base
