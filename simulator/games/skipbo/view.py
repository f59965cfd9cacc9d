"""What a Skip-Bo player can see."""

from ...core.primitives.structs import address_of, read_only_at
from ...core.view import GameView, checked_seat
from . import legality, piles
from .cards import CardSet, cards_in, check_card, count_in
from .play import next_seat
from .rows import card_at, has_pile, leftmost, piles_with
from .state import Seat, SkipBoRules, SkipBoState

_rules_at = read_only_at(SkipBoRules)


def _player(state: SkipBoState, seat: int) -> Seat:
    return state.seats[checked_seat(state, seat)]


def _me(state: SkipBoState) -> Seat:
    return state.seats[state.seat]


def checked_build_pile(state: SkipBoState, pile: int) -> int:
    if not 0 <= pile < state.rules.build_piles:
        raise IndexError("no such build pile: they count from 0 to view.build_piles - 1")
    return pile


def checked_discard_pile(state: SkipBoState, pile: int) -> int:
    if not 0 <= pile < state.rules.discard_piles:
        raise IndexError("no such discard pile: they count from 0 to view.discard_piles - 1")
    return pile


class View(GameView[SkipBoState]):
    """The table as the player to move sees it. Seats and piles count from 0."""

    __slots__ = ()
    STATE = SkipBoState

    @property
    def next_player(self) -> int:
        """The seat that plays after you."""
        return next_seat(self._state)

    @property
    def partner(self) -> int:
        """Your partner's seat, or NOBODY."""
        return _me(self._state).partner

    def score(self, seat: int) -> int:
        """A seat's points in a match."""
        return self._state.scores[checked_seat(self._state, seat)]

    @property
    def rules(self) -> SkipBoRules:
        """The rule options: `view.rules.top_rank`. The two choices are `recycle_at_once` and
        `smallest_stock_wins`.
        """
        return _rules_at(address_of(self._state.rules))

    @property
    def build_piles(self) -> int:
        """The number of build piles."""
        return self._state.rules.build_piles

    @property
    def discard_piles(self) -> int:
        """The number of discard piles that each player has."""
        return self._state.rules.discard_piles

    @property
    def hand(self) -> CardSet:
        """The set of cards in your hand."""
        return cards_in(_me(self._state).hand)

    def in_hand(self, card: int) -> int:
        """How many of a card you hold."""
        return count_in(_me(self._state).hand, check_card(card))

    def hand_size(self, seat: int) -> int:
        """How many cards a seat holds."""
        return _player(self._state, seat).held

    @property
    def discardable(self) -> CardSet:
        """The set of hand cards that may be discarded. If it is empty, the turn ends with a pass."""
        return legality.discardable(self._state, _me(self._state))

    @property
    def must_play_one(self) -> bool:
        """Whether `forced_ones` forbids ending the turn now."""
        return legality.must_play_one(self._state, _me(self._state))

    def stock_top(self, seat: int) -> int:
        """A seat's stock card, or NO_CARD once a partner's stock is gone."""
        return _player(self._state, seat).stock_top

    def stock_size(self, seat: int) -> int:
        """How many cards a seat's stock has left."""
        return _player(self._state, seat).stock_size

    def stock_played(self, seat: int) -> int:
        """How many cards a seat has played from a stock that a house rule has shared."""
        return _player(self._state, seat).stock_played

    def steps_to_stock(self, seat: int) -> int:
        """The fewest cards to play before a seat's stock card fits, counting on through the top rank to 1."""
        return piles.steps_to(self._state, _player(self._state, seat).stock_top)

    def discard_tops(self, seat: int) -> CardSet:
        """The set of cards on top of a seat's discard piles."""
        return cards_in(_player(self._state, seat).tops)

    def discard_top(self, seat: int, pile: int) -> int:
        """The top card of a discard pile, or NO_CARD."""
        return piles.discard_top(_player(self._state, seat), checked_discard_pile(self._state, pile))

    def discard_size(self, seat: int, pile: int) -> int:
        """How many cards a discard pile has."""
        return _player(self._state, seat).depth[checked_discard_pile(self._state, pile)]

    def discard_card(self, seat: int, pile: int, depth: int) -> int:
        """The card `depth` places under the top of a discard pile; NO_CARD past the bottom."""
        state, seat = self._state, checked_seat(self._state, seat)
        if depth < 0:
            raise IndexError("a depth counts from 0, the top card")
        return piles.discard_card(state, seat, checked_discard_pile(state, pile), depth)

    def discard_pile_showing(self, seat: int, card: int) -> int:
        """A seat's leftmost discard pile topped by `card`, or NO_PILE. NO_CARD finds an empty pile."""
        return leftmost(piles_with(_player(self._state, seat).showing, check_card(card)))

    @property
    def needed(self) -> CardSet:
        """The set of ranks that the build piles need next."""
        return cards_in(self._state.needed)

    @property
    def wild_ranks(self) -> CardSet:
        """The set of ranks that a wild could stand for now. Only `wild_on_wild` makes it not `needed`."""
        return cards_in(self._state.needed - self._state.barred)

    def needs(self, pile: int) -> int:
        """The rank that a build pile needs next: 1 if it is empty."""
        return card_at(self._state.needs, checked_build_pile(self._state, pile))

    def fits(self, card: int, pile: int) -> bool:
        """Whether a build pile takes a card."""
        return has_pile(
            piles.piles_taking(self._state, check_card(card)), checked_build_pile(self._state, pile)
        )

    def pile_for(self, card: int) -> int:
        """The leftmost build pile that takes a card, or NO_PILE."""
        return leftmost(piles.piles_taking(self._state, check_card(card)))

    def pile_for_wild(self, rank: int) -> int:
        """The leftmost build pile that takes a wild standing for `rank`, or NO_PILE."""
        return leftmost(piles.piles_taking(self._state, check_card(rank)) & self._state.taking_wilds)

    @property
    def draw_pile_size(self) -> int:
        """How many cards the draw pile has."""
        return self._state.draw_end - self._state.drawn

    @property
    def set_aside_size(self) -> int:
        """How many cards of finished piles wait to be shuffled into a new draw pile."""
        return self._state.aside_size

    def unseen(self, card: int) -> int:
        """How many of a card are hidden from you: in the draw pile, in other hands or under stock cards."""
        return piles.unseen(self._state, check_card(card))
