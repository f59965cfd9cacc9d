"""What a Skip-Bo house rule may see and do."""

from ...core import tabletop
from ...core.hook_files import RuleError
from ...core.state import NOBODY, WON, Move
from ...core.tabletop import END_GAME, HookPoints, acting, lift, put_down
from ...core.view import checked_seat
from . import match, moves, piles, play, stocks
from .cards import NO_CARD, check_card, count_in, unit
from .legality import second_choice
from .state import SkipBoState
from .view import View, checked_build_pile, checked_discard_pile

_MOST_IN_HAND = 15


class Tabletop(View, tabletop.Tabletop[SkipBoState]):
    """A card that is taken must be put down before the hook ends. An empty place gives NO_CARD."""

    __slots__ = ()

    def holds(self, seat: int, card: int) -> int:
        """How many of a card a seat has in hand."""
        return count_in(self._state.seats[checked_seat(self._state, seat)].hand, check_card(card))

    def build_top(self, pile: int) -> int:
        """The top card of a build pile: its rank, WILD or NO_CARD."""
        return piles.build_top(self._state, checked_build_pile(self._state, pile))

    def fill_hand(self, seat: int) -> None:
        """Draws until the hand is full."""
        piles.fill_hand(acting(self._state), self._state.seats[checked_seat(self._state, seat)])

    def set_hand_limit(self, seat: int, cards: int) -> None:
        """How many cards, from 0 to 10, make a seat's hand full in this game."""
        if not 0 <= cards <= 10:
            raise RuleError("a full hand has from 0 to 10 cards")
        acting(self._state).seats[checked_seat(self._state, seat)].full_hand = cards

    def set_score(self, seat: int, points: int) -> None:
        """Sets a seat's points in a match."""
        acting(self._state).scores[checked_seat(self._state, seat)] = tabletop.checked_points(points)

    def share_stock(self) -> None:
        """Makes all the stocks one until the next deal. Whoever plays most of it wins."""
        stocks.share(acting(self._state))

    def win(self, seat: int) -> None:
        state = acting(self._state)
        state.pending_end |= END_GAME
        if seat != NOBODY:
            state.pending_winners |= state.seats[checked_seat(state, seat)].side

    def take_from_hand(self, seat: int, card: int) -> int:
        if not self.holds(seat, card):
            return NO_CARD
        piles.take_from_hand(acting(self._state).seats[seat], card)
        return lift(self._state, card)

    def take_from_stock(self, seat: int) -> int:
        state, card = acting(self._state), self.stock_top(seat)
        stocks.resize(state, seat, max(self.stock_size(seat) - 1, 0))
        return lift(state, card)

    def take_from_discards(self, seat: int, pile: int) -> int:
        state = acting(self._state)
        return (
            lift(state, piles.take_from_discards(state, seat, pile))
            if self.discard_size(seat, pile)
            else NO_CARD
        )

    def take_from_build(self, pile: int) -> int:
        state = acting(self._state)
        return lift(state, piles.take_from_build(state, checked_build_pile(state, pile)))

    def take_from_draw_pile(self) -> int:
        return lift(self._state, piles.take_from_draw_pile(acting(self._state)))

    def put_in_hand(self, seat: int, card: int) -> None:
        if self.hand_size(seat) == _MOST_IN_HAND and card:
            raise RuleError("a hand holds at most 15 cards")
        if put_down(self._state, card):
            self._state.seats[seat].hand += unit(card)
            self._state.seats[seat].held += 1

    def put_on_stock(self, seat: int, card: int, under: bool = False) -> None:
        size = self.stock_size(seat)
        if put_down(self._state, card):
            stocks.insert(self._state, seat, card, 0 if under else size)

    def put_on_discards(self, seat: int, pile: int, card: int) -> None:
        state = self._state
        if put_down(state, card):
            piles.put_on_discards(state, checked_seat(state, seat), checked_discard_pile(state, pile), card)

    def put_on_build(self, pile: int, card: int) -> None:
        if put_down(self._state, card):
            if not self.fits(card, pile):
                raise RuleError("that card does not fit that build pile")
            piles.put_on_build(self._state, pile, card)

    def set_aside(self, card: int) -> None:
        state = self._state
        if put_down(state, card):
            state.aside[state.aside_size], state.aside_size = card, state.aside_size + 1


def _make(state: SkipBoState, move: Move) -> None:
    if state.shares_stock and moves.is_from_stock(move.kind):
        stocks.play_shared(state, move.target)
    else:
        play.make(state, move)


HOOK_POINTS = HookPoints(
    Tabletop,
    make=_make,
    go_on=play.go_on,
    end_turn=lambda state: play.go_on(state, moves.DISCARD),
    end_round=lambda state: match.end_game(state, WON),
    is_decided=lambda state: state.smallest_stock == 0,
    card_in=play.card_in,
    second_choice=second_choice,
)
