"""What a Santoska house rule may see and do."""

from ...core import tabletop
from ...core.hook_files import RuleError
from ...core.primitives.hints import out_of_line
from ...core.standings import has_seat
from ...core.state import Move, make_move
from ...core.tabletop import HookPoints, acting
from ...core.view import checked_seat
from . import grids, knowledge, legality, match, moves, piles, play
from .boards import only
from .knowledge import EVERYONE, see
from .state import EMPTY, ENDING, HOLDING, MAX_DECK, UNKNOWN, SantoskaState
from .view import View, checked_cell


def _playing(state: SantoskaState, seat: int) -> int:
    if not has_seat(state.playing, checked_seat(state, seat)):
        raise IndexError("that seat is out of the match: ask table.is_playing(seat) first")
    return seat


def _slot(state: SantoskaState, seat: int, level: int, column: int) -> int:
    checked_cell(state, level, column)
    return knowledge.slot_of(state, state.seats[_playing(state, seat)], level, column)


def _remind_owner(state: SantoskaState, seat: int, level: int, column: int) -> None:
    slot = _slot(state, seat, level, column)
    card = state.lying[slot] if has_seat(state.witnesses[slot], seat) else UNKNOWN
    grids.remember_card_or_gap(state, state.seats[seat], checked_cell(state, level, column), card)


def _note_change(state: SantoskaState, seat: int, level: int, column: int) -> None:
    state.seats[seat].placed |= only(checked_cell(state, level, column))
    _remind_owner(state, seat, level, column)


@out_of_line
def _change_witnesses(state: SantoskaState, seat: int, level: int, column: int, after: int) -> None:
    slot = knowledge.slot_of(state, state.seats[seat], level, column)
    before, card = state.witnesses[slot], state.lying[slot]
    if card != EMPTY:
        see(state, before & ~after, card, -1)
        see(state, after & ~before, card, 1)
        state.witnesses[slot], state.seen_in_turn[slot] = after, state.turn
        if has_seat(before ^ after, seat):
            _remind_owner(state, seat, level, column)


def _witness(state: SantoskaState, seat: int, level: int, column: int, kept: int, added: int) -> None:
    if has_seat(acting(state).playing, checked_seat(state, seat)):
        before = state.witnesses[_slot(state, seat, level, column)]
        if before != before & kept | added:
            _change_witnesses(state, seat, level, column, before & kept | added)


@out_of_line
def _remove(state: SantoskaState, seat: int, level: int, column: int) -> None:
    if state.slot_count + state.draw_size + (state.held != UNKNOWN) + 1 >= MAX_DECK:
        raise RuleError("the cards and the empty cells may be at most 280 in all. Use a smaller deck")
    piles.remove(state, _slot(state, seat, level, column))
    _note_change(state, seat, level, column)


class Tabletop(View, tabletop.Tabletop[SantoskaState]):
    __slots__ = ()

    def true_card(self, seat: int, level: int, column: int) -> int:
        """A card of any grid, known or not, or EMPTY."""
        return self._state.lying[_slot(self._state, seat, level, column)]

    def round_score(self, seat: int) -> int:
        """A seat's score for the round, in `score` and `after_round`."""
        return self._state.round_scores[checked_seat(self._state, seat)]

    def show(self, seat: int, level: int, column: int, viewer: int) -> None:
        """Lets one player see a card."""
        _witness(self._state, seat, level, column, EVERYONE, 1 << checked_seat(self._state, viewer))

    def show_all(self, seat: int, level: int, column: int) -> None:
        """Lets everyone see a card."""
        _witness(self._state, seat, level, column, EVERYONE, EVERYONE)

    def hide(self, seat: int, level: int, column: int) -> None:
        """Makes a card unknown to everyone."""
        _witness(self._state, seat, level, column, 0, 0)

    def swap(
        self, seat: int, level: int, column: int, other: int, other_level: int, other_column: int
    ) -> None:
        """Two cards change places. Whoever knew one still does."""
        state = acting(self._state)
        one, two = _slot(state, seat, level, column), _slot(state, other, other_level, other_column)
        state.lying[one], state.lying[two] = state.lying[two], state.lying[one]
        state.witnesses[one], state.witnesses[two] = state.witnesses[two], state.witnesses[one]
        state.seen_in_turn[one], state.seen_in_turn[two] = state.seen_in_turn[two], state.seen_in_turn[one]
        _note_change(state, seat, level, column)
        _note_change(state, other, other_level, other_column)

    def replace(self, seat: int, level: int, column: int) -> None:
        """Puts a card on the open pile, and an unseen one from the draw pile in its place."""
        piles.replace(acting(self._state), _slot(self._state, seat, level, column))
        _remind_owner(self._state, seat, level, column)

    def remove(self, seat: int, level: int, column: int) -> None:
        """Puts a card on the open pile, and leaves its cell empty."""
        state = acting(self._state)
        if self.true_card(seat, level, column) != EMPTY:
            _remove(state, seat, level, column)

    def remove_column(self, seat: int, column: int) -> None:
        """Removes each of its cards, from the bottom up."""
        for level in range(self.levels):
            self.remove(seat, level, column)

    def turn_up(self) -> None:
        """Turns a card of the draw pile onto the open pile."""
        piles.turn_up_next(acting(self._state))

    def set_level(self, seat: int, level: int) -> None:
        """Puts a seat on a level. Its count of turns on the level stays."""
        checked_cell(self._state, level, 0)
        acting(self._state).seats[checked_seat(self._state, seat)].level = level

    def set_total(self, seat: int, points: int) -> None:
        """Sets a seat's points in the match."""
        acting(self._state).totals[checked_seat(self._state, seat)] = tabletop.checked_points(points)

    def set_next(self, seat: int) -> None:
        acting(self._state).pending_seat = _playing(self._state, seat) + 1


def _throw_any_held_card(state: SantoskaState) -> None:
    if state.phase == HOLDING:
        play.make(state, moves.throw())


def _end_turn(state: SantoskaState) -> None:
    _throw_any_held_card(state)
    play.end_turn(state, state.seats[state.seat])


def _end_round(state: SantoskaState) -> None:
    _throw_any_held_card(state)
    match.end_round(state)


def _card_in(state: SantoskaState, move: Move) -> int:
    if move.kind == moves.TAKE:
        return state.open_card
    return state.held if move.kind == moves.PLACE or move.kind == moves.THROW else UNKNOWN


def _second_choice(state: SantoskaState, wanted: Move) -> Move:
    """Whatever leaves the grid as it is."""
    move = moves.throw() if state.phase == HOLDING else moves.draw()
    move = moves.carry_on() if state.phase == ENDING else move
    return move if state.allows(state, move) else make_move(0, 0, 0, 0)


HOOK_POINTS = HookPoints(
    Tabletop,
    play.make,
    play.go_on,
    _end_turn,
    _end_round,
    card_in=_card_in,
    second_choice=_second_choice,
    steps={
        "broken_rule": legality.broken_rule_with_gaps,
        "move_count": legality.move_count_with_gaps,
        "move_at": legality.move_at_with_gaps,
    },
)
