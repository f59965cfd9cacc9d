"""What a Santoska player can see and remembers."""

from ...core.primitives.bits import choose, count_bits, shift_right
from ...core.primitives.structs import address_of, read_only_at
from ...core.standings import has_seat
from ...core.view import GameView, checked_seat
from . import grids, knowledge, legality
from .boards import WIDTH, cell_at, count_on_level, only
from .state import EMPTY, GUESS, SANTOS, UNKNOWN, SantoskaRules, SantoskaState, Seat

_rules_at = read_only_at(SantoskaRules)


def _me(state: SantoskaState) -> Seat:
    return state.seats[state.seat]


def _column(state: SantoskaState, column: int) -> int:
    if not 0 <= column < state.rules.columns:
        raise IndexError("no such column: they count from 0 to view.columns - 1")
    return column


def checked_cell(state: SantoskaState, level: int, column: int) -> int:
    if not 0 <= level < state.rules.levels:
        raise IndexError("no such level: they count from 0 to view.levels - 1")
    return cell_at(level, _column(state, column))


def _card(state: SantoskaState, card: int) -> int:
    if not UNKNOWN < card < state.card_limit:
        raise IndexError("no such card: it must be one of view.cards(), which UNKNOWN is not")
    return card


class View(GameView[SantoskaState]):
    """The table as the player to move sees and remembers it. Seats, levels and columns count from 0."""

    __slots__ = ()
    STATE = SantoskaState

    @property
    def phase(self) -> int:
        """STARTING a turn, HOLDING a drawn card, or ENDING a turn with the choice to stop."""
        return self._state.phase

    @property
    def players_left(self) -> int:
        """How many are still in the match."""
        return count_bits(self._state.playing)

    def is_playing(self, seat: int) -> bool:
        """Whether a seat is still in the match."""
        return has_seat(self._state.playing, checked_seat(self._state, seat))

    @property
    def next_player(self) -> int:
        """The seat that plays after you."""
        return _me(self._state).next_seat

    def total(self, seat: int) -> int:
        """A seat's points before this round."""
        return self._state.totals[checked_seat(self._state, seat)]

    @property
    def stopper(self) -> int:
        """The seat that has stopped, which makes this your last turn, or NOBODY."""
        return self._state.stopper

    @property
    def rules(self) -> SantoskaRules:
        """The rule options: `view.rules.limit`. For `values`, see `cards` and `value`."""
        return _rules_at(address_of(self._state.rules))

    @property
    def levels(self) -> int:
        """The rows of a grid."""
        return self._state.rules.levels

    @property
    def columns(self) -> int:
        """The cards in a row."""
        return self._state.rules.columns

    @property
    def level(self) -> int:
        """Your level; 0 is the bottom row."""
        return _me(self._state).level

    @property
    def turns_on_level(self) -> int:
        """The exchanges that you have finished on your level."""
        return _me(self._state).turns_on_level

    def level_of(self, seat: int) -> int:
        """A seat's level."""
        return self._state.seats[checked_seat(self._state, seat)].level

    def turns_on_level_of(self, seat: int) -> int:
        """The turns that a seat has had on its level."""
        return self._state.seats[checked_seat(self._state, seat)].turns_on_level

    @property
    def can_arriba(self) -> bool:
        """Whether `arriba()` is legal now."""
        return legality.can_arriba(self._state, _me(self._state))

    @property
    def can_stop(self) -> bool:
        """Whether `stop()` is legal now."""
        return legality.can_stop(self._state, _me(self._state))

    @property
    def open_card(self) -> int:
        """The top card of the open pile."""
        return self._state.open_card

    @property
    def drawn_card(self) -> int:
        """The card that you hold, or UNKNOWN unless the phase is HOLDING."""
        return self._state.held

    @property
    def draw_pile_size(self) -> int:
        """How many cards the draw pile has."""
        return self._state.draw_size

    def cards(self) -> range:
        """Each different card: SANTOS, then the numbers by value. Two cards cancel when they are equal."""
        return range(SANTOS, self._state.card_limit)

    def value(self, card: int) -> int:
        """What a card scores alone: 5 for a Santos, and 0 for EMPTY."""
        return 0 if card == EMPTY else self._state.points[_card(self._state, card)]

    def copies(self, card: int) -> int:
        """How many of a card the deck has."""
        return self._state.copies[_card(self._state, card)]

    def unseen(self, card: int) -> int:
        """How many of a card you cannot place: never seen, forgotten, or shuffled back."""
        return knowledge.unseen(self._state, _card(self._state, card))

    @property
    def average_unseen(self) -> float:
        """The mean value of the cards that you cannot place; 0 if there are none."""
        return knowledge.average_unseen(self._state)

    def card(self, level: int, column: int) -> int:
        """A card of your grid, UNKNOWN, or EMPTY if a house rule has taken it away."""
        return _me(self._state).known[checked_cell(self._state, level, column)]

    def card_of(self, seat: int, level: int, column: int) -> int:
        """A card of any grid, or UNKNOWN. You know another's card if it came from the open pile."""
        state = self._state
        owner = state.seats[checked_seat(state, seat)]
        checked_cell(state, level, column)
        slot = knowledge.slot_of(state, owner, level, column)
        known = has_seat(state.witnesses[slot], state.seat) & has_seat(state.playing, seat)
        return choose(known, state.lying[slot], UNKNOWN)

    def was_exchanged(self, seat: int, level: int, column: int) -> bool:
        """Whether a seat has placed a card in a cell in this round."""
        state = self._state
        return state.seats[checked_seat(state, seat)].placed & only(checked_cell(state, level, column)) != 0

    @property
    def unknown_cells(self) -> int:
        """How many cells of your grid you do not know."""
        return count_bits(_me(self._state).boards[UNKNOWN])

    @property
    def unknown_on_level(self) -> int:
        """How many cells of your level you do not know."""
        me = _me(self._state)
        return count_on_level(me.boards[UNKNOWN], me.level)

    @property
    def fresh_on_level(self) -> int:
        """How many of those you have not exchanged in this round."""
        me = _me(self._state)
        return count_on_level(me.boards[UNKNOWN] & ~me.placed, me.level)

    @property
    def cards_above(self) -> int:
        """How many cards of your grid lie above your level."""
        me = _me(self._state)
        return count_bits(shift_right(self._state.grid_cells & ~me.boards[EMPTY], WIDTH) >> me.level * WIDTH)

    @property
    def known_score(self) -> int:
        """What your grid would score if its unknown cells were blank."""
        return grids.known_score(self._state, _me(self._state))

    def score_change(self, card: int, level: int, column: int) -> int:
        """How much `known_score` would rise with `card` in a cell, Santos groups included."""
        state = self._state
        cell = checked_cell(state, level, column)
        return grids.score_change(state, _me(state), _card(state, card), cell)

    def estimate(self, level: int, column: int, unknown: int = GUESS) -> int:
        """A cell's rough worth: `unknown` if it is, 0 if a known neighbour equals it, else its value."""
        state = self._state
        return grids.estimate(state, _me(state), checked_cell(state, level, column), unknown)

    def level_estimate(self, unknown: int = GUESS) -> int:
        """The sum of the estimates on your level."""
        me = _me(self._state)
        return me.level_points[me.level] + unknown * count_on_level(me.boards[UNKNOWN], me.level)

    def gain(self, card: int, column: int, unknown: int = GUESS) -> int:
        """How much the sum of your estimates would fall with `card` in a column of your level."""
        state = self._state
        cell = cell_at(_me(state).level, _column(state, column))
        return grids.gain(state, _me(state), _card(state, card), cell, unknown)
