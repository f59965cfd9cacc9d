"""What a Santoska player can see and remembers."""

from ...engine.core.harness import LEGAL
from ...engine.core.moves import Move, load_move
from ...engine.core.standings import has_seat
from ...engine.primitives.bits import choose, count_bits
from ...engine.primitives.structs import Facade, address_of, read_only_at
from . import legality
from .boards import cell_at, lonely, more_lonely, only
from .knowledge import share_of
from .scoring import known_score, score_of_card
from .state import SANTOS, UNKNOWN, Player, Rules, Table

_rules_at = read_only_at(Rules)


def _seat(table: Table, seat: int) -> int:
    if not 0 <= seat < table.players:
        raise IndexError("no such seat: seats count from 0 to view.players - 1")
    return seat


def _me(table: Table) -> Player:
    return table.seats[table.seat]


def _column(table: Table, column: int) -> int:
    if not 0 <= column < table.rules.columns:
        raise IndexError("no such column: they count from 0 to view.columns - 1")
    return column


def _cell(table: Table, level: int, column: int) -> int:
    if not 0 <= level < table.rules.levels:
        raise IndexError("no such level: they count from 0 to view.levels - 1")
    return cell_at(level, _column(table, column))


def _cell_on_my_level(table: Table, column: int) -> int:
    return cell_at(_me(table).level, _column(table, column))


def _card(table: Table, card: int) -> int:
    if not UNKNOWN < card < table.card_limit:
        raise IndexError("no such card: it must be one of view.cards(), which UNKNOWN is not")
    return card


class View(Facade[Table]):
    """The table as the player to move sees and remembers it. Seats, levels and columns count from 0."""

    __slots__ = ()
    STATE = Table

    @property
    def phase(self) -> int:
        """STARTING a turn, HOLDING a drawn card, or ENDING a turn with the choice to stop."""
        return self._state.phase

    @property
    def players(self) -> int:
        """The number of seats, those who are out included."""
        return self._state.players

    @property
    def players_left(self) -> int:
        """How many are still in the match."""
        return count_bits(self._state.playing)

    def is_playing(self, seat: int) -> bool:
        """Whether a seat is still in the match."""
        return has_seat(self._state.playing, _seat(self._state, seat))

    @property
    def me(self) -> int:
        """Your seat."""
        return self._state.seat

    @property
    def next_player(self) -> int:
        """The seat that plays after you."""
        return _me(self._state).next_seat

    @property
    def round(self) -> int:
        """The number of this round, from 0."""
        return self._state.round

    @property
    def turn(self) -> int:
        """The number of this turn in this round, from 1, counting every player's."""
        return self._state.turn

    @property
    def moves_made(self) -> int:
        """How many moves everyone has made in this match."""
        return self._state.moves_made

    @property
    def last_move(self) -> Move:
        """The latest move by anyone. Under `slip`, it may not be what the strategy would have chosen."""
        return load_move(self._state.move)

    def total(self, seat: int) -> int:
        """A seat's points before this round."""
        return self._state.totals[_seat(self._state, seat)]

    @property
    def stopper(self) -> int:
        """The seat that has stopped, which makes this your last turn, or NOBODY."""
        return self._state.stopper

    @property
    def rules(self) -> Rules:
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
        return self._state.seats[_seat(self._state, seat)].level

    def turns_on_level_of(self, seat: int) -> int:
        """The turns that a seat has had on its level."""
        return self._state.seats[_seat(self._state, seat)].turns_on_level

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
        """What a card scores alone: 5 for a Santos."""
        return self._state.points[_card(self._state, card)]

    def copies(self, card: int) -> int:
        """How many of a card the deck has."""
        return self._state.copies[_card(self._state, card)]

    def unseen(self, card: int) -> int:
        """How many of a card you cannot place: never seen, forgotten, or shuffled back."""
        table = self._state
        return table.copies[_card(table, card)] - share_of(table.seen[card], table.seat)

    def card(self, level: int, column: int) -> int:
        """A card of your grid, or UNKNOWN."""
        return _me(self._state).known[_cell(self._state, level, column)]

    def card_of(self, seat: int, level: int, column: int) -> int:
        """A card of any grid, or UNKNOWN. You know another's card if it came from the open pile."""
        table = self._state
        owner, cell = table.seats[_seat(table, seat)], _cell(table, level, column)
        known = share_of(owner.sightings[cell].witnesses, table.seat) & table.playing >> seat
        return choose(known != 0, owner.grid[cell], UNKNOWN)

    def was_exchanged(self, seat: int, level: int, column: int) -> bool:
        """Whether a seat has placed a card in a cell in this round."""
        table = self._state
        return table.seats[_seat(table, seat)].placed & only(_cell(table, level, column)) != 0

    @property
    def unknown_cells(self) -> int:
        """How many cells of your grid you do not know."""
        return count_bits(_me(self._state).boards[UNKNOWN])

    @property
    def known_score(self) -> int:
        """What your grid would score if its unknown cells were blank."""
        return known_score(self._state, _me(self._state))

    def score_change(self, card: int, level: int, column: int) -> int:
        """How much `known_score` would rise with `card` in a cell, Santos groups included."""
        table, me = self._state, _me(self._state)
        cell = _cell(table, level, column)
        old = me.known[cell]
        if old == _card(table, card):
            return 0
        before = score_of_card(table, old, me.boards[old]) + score_of_card(table, card, me.boards[card])
        without = score_of_card(table, old, me.boards[old] ^ only(cell))
        return without + score_of_card(table, card, me.boards[card] | only(cell)) - before

    def estimate(self, level: int, column: int, unknown: int = 6) -> int:
        """A cell's rough worth: `unknown` if it is, 0 if a known neighbour equals it, else its value."""
        table, me = self._state, _me(self._state)
        cell = _cell(table, level, column)
        card = me.known[cell]
        alone = me.boards[card] & table.neighbours[cell] == 0
        return choose(card == UNKNOWN, unknown, table.points[card] * alone)

    def gain(self, card: int, column: int, unknown: int = 6) -> int:
        """How much the sum of your estimates would fall with `card` in a column of your level."""
        table, me = self._state, _me(self._state)
        cell = _cell_on_my_level(table, column)
        old, near = me.known[cell], table.neighbours[cell]
        removed = table.points[old] * more_lonely(me.boards[old] & near, me.tips)
        equals = me.boards[_card(table, card)]
        added = table.points[card] * more_lonely(equals & near, lonely(equals))
        return choose(old == card, 0, choose(old == UNKNOWN, unknown, removed) - added)

    def is_legal(self, move: Move) -> bool:
        """Whether the rules allow a move now."""
        return legality.fault_of(self._state, _me(self._state), self._state.phase, move) == LEGAL

    @property
    def legal_move_count(self) -> int:
        """How many moves the rules allow now."""
        return legality.count_choices(self._state)

    def legal_move(self, number: int) -> Move:
        """One of the legal moves, from 0 to `legal_move_count` - 1."""
        if not 0 <= number < legality.count_choices(self._state):
            raise IndexError("no such move: they count from 0 to view.legal_move_count - 1")
        return legality.choice(self._state, number)
