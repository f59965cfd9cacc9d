"""What the engine does for every user's game: it passes the turn, deals again and follows the lead."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from ..core.cards.worlds import deal_again
from ..core.game import Description, Game, Measure, Rules, margin_measure
from ..core.hook_files import Hook, RuleError
from ..core.options import SLIP, Option
from ..core.primitives.bits import choose, count_bits
from ..core.primitives.hints import out_of_line
from ..core.primitives.structs import Nothing, Short, Struct, fixed, struct
from ..core.scene import Narrator, Told
from ..core.standings import all_seats, gap, has_seat, highest_seats, lowest_seats, unless_level
from ..core.state import DRAWN, LOST, MAX_PLAYERS, NOBODY, WON, LogRow, Move, State, make_move
from ..core.steps import NOT_LISTED, Steps, announce, begin_round, begin_turn, follow_lead
from ..core.tabletop import END_GAME, END_TURN, HookPoints, Tabletop, acting, end_game
from ..core.view import GameView, checked_seat
from .moves import card_argument, kind_of

MOST_ROUNDS = 1000
MOST_STANDING = 1_000_000_000  # so that the gap between any two fits in the log
DEALT, ROUND_ENDED = range(2)


@fixed()
@struct
class TurnRules(Struct):
    max_turns: int


@struct
class TurnState(State):
    row: LogRow
    rules: TurnRules
    seats: Annotated[list[Nothing], MAX_PLAYERS]
    standings: Annotated[list[int], MAX_PLAYERS]
    sides: Annotated[list[Short], MAX_PLAYERS]  # each seat's, as a set of seats

    @staticmethod
    def gather_cards(state: Any) -> None:
        pass

    @staticmethod
    def note_standings(state: Any) -> None:
        pass


class TurnView(GameView[TurnState]):
    __slots__ = ()
    STATE = TurnState

    def is_out(self, seat: int) -> bool:
        """Whether a seat has been knocked out of this round."""
        return has_seat(self._state.out, checked_seat(self._state, seat))

    @property
    def players_in(self) -> int:
        """How many seats have not been knocked out."""
        return self._state.players - count_bits(self._state.out)


class TurnTabletop(TurnView, Tabletop[TurnState]):
    __slots__ = ()

    def win(self, seat: int) -> None:
        state = acting(self._state)
        state.pending_end |= END_GAME
        if seat != NOBODY:
            state.pending_winners |= state.sides[checked_seat(state, seat)]

    def lose(self) -> None:
        """Ends a game that is played together, with a loss for all."""
        if self._state.sides[0] != all_seats(self._state.players):
            raise RuleError("only a Game(..., together=True) is lost by all. Call `win` or `tie`")
        end_game(self._state, LOST)

    def tie(self) -> None:
        if self._state.sides[0] == all_seats(self._state.players):
            raise RuleError("a game that is played together cannot be drawn. Call `win` or `lose`")
        end_game(self._state, DRAWN)

    def knock_out(self, seat: int) -> None:
        """The seat has no more turns in this round."""
        state = acting(self._state)
        state.out |= 1 << checked_seat(state, seat)
        state.pending_end |= END_TURN if seat == state.seat else 0


def sides_of(teams: int, rules: Rules, players: int) -> tuple[int, ...]:
    """Partners sit alternately. With no teams, each seat is a side."""
    return tuple(seat % (teams or players) for seat in range(players))


def _lay(game: Game, state: TurnState, rules: Rules) -> None:
    if game.zones:
        game.zones.lay(state)
    sides = game.sides(rules, state.players)
    for seat, own in enumerate(sides):
        state.sides[seat] = sum(1 << other for other, side in enumerate(sides) if side == own)


def standings_noter(hook: Hook, standing_of: Callable[[Any, int], int]) -> Callable[[TurnState], None]:
    unfit = f"{hook.place}: {hook.name}() must return a whole number within ±{MOST_STANDING:,}."

    def note_standings(state: TurnState) -> None:
        everyone, standings, winners = all_seats(state.players), state.standings, state.row.winners
        for seat in range(state.players):
            standing = standing_of(state, seat)
            if abs(standing) > MOST_STANDING:
                raise RuleError(unfit)
            standings[seat] = standing
        side_size = count_bits(state.sides[0])
        follow_lead(state, highest_seats(standings, everyone), side_size)
        state.standing = unless_level(lowest_seats(standings, everyone), everyone)
        if count_bits(winners) == side_size and winners == highest_seats(standings, everyone):
            state.row.margin = gap(standings, winners, highest_seats(standings, everyone & ~winners))

    return note_standings


def _first_in(state: TurnState, seat: int) -> int:
    """From this seat on, round the table."""
    if not state.out or state.turn >= state.turn_limit:
        return seat
    if state.out == all_seats(state.players):
        raise RuleError("Every player is out, so nobody can move. Call table.end_round(), or end the game.")
    while has_seat(state.out, seat):
        seat = (seat + 1) % state.players
    return seat


@out_of_line
def _start(state: TurnState) -> None:
    if begin_round(state, MOST_ROUNDS, state.rules.max_turns * state.players):
        state.is_match, state.out = state.round > 0, 0
        state.gather_cards(state)
        first = state.after_deal(state, state.round % state.players)
        announce(state, DEALT)
        state.note_standings(state)
        state.pending_end &= ~END_TURN if state.out else -1
        begin_turn(state, _first_in(state, first))


def _end_turn(state: TurnState) -> None:
    following = state.after_turn(state, choose(state.seat + 1 == state.players, 0, state.seat + 1))
    state.note_standings(state)
    begin_turn(state, _first_in(state, following))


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


def _refuse_making(state: TurnState, move: Move) -> None:
    if move.kind:
        raise RuleError("`make` serves only a built-in game. Call a function that both moves share")


def _card_of_kind(kind: int, otherwise: Callable[[Any, Move], int]) -> Callable[[Any, Move], int]:
    return lambda state, move: move.card if move.kind == kind else otherwise(state, move)


def take_turns(game: Game) -> None:
    """Gives a user's game the steps round which its hooks are put."""
    steps = replace(STEPS, resample=deal_again) if game.zones else STEPS
    if game.together:
        steps = replace(steps, worth=lambda state, seat: 1.0 if state.row.outcome == WON else 0.0)
    points = HookPoints(
        TurnTabletop,
        _refuse_making,
        _do_nothing,
        _end_turn,
        _end_round,
        at_end=lambda state: state.note_standings(state),
    )
    for hook in filter(card_argument, game.hooks("move")):
        points = replace(points, card_in=_card_of_kind(kind_of(hook.name), points.card_in))
    game.steps, game.hook_points, game.narrator, game.lay = steps, points, TurnNarrator, partial(_lay, game)


def built_in_part(game: Game) -> Description:
    """All that no user's file has declared."""
    return COMMON if game.file else game.base
