"""Skip-Bo's packed state as zones of cards, which its scene, story, position files and learner all read."""

from ...core.cards.deck import Deck
from ...core.cards.reading import Cards, CountReader, ZoneReader, by_depth, zones_seen
from ...core.cards.storage import EVERYONE, eye_of
from ...core.cards.zones import ALL, OWNER, Hand, Pile
from ...core.scene import Layout, Scene
from ...core.state import NOBODY
from . import moves, piles
from .cards import WILD, highest, unit
from .match import cards_to_go
from .rows import card_at
from .state import MAX_RANK, SkipBoState

_FACES = Deck(range(1, MAX_RANK + 1), W=1).faces
_POINTS_A_CARD = 5  # that a loser has left in the stock


def _height(state: SkipBoState, owner: int, pile: int) -> int:
    return card_at(state.needs, pile) - 1


def _built(state: SkipBoState, owner: int, pile: int, depth: int) -> int:
    return state.build[pile][_height(state, owner, pile) - 1 - depth] | EVERYONE


def _in_stock(state: SkipBoState, owner: int, place: int, depth: int) -> int:
    player = state.seats[owner]
    return state.stocks[player.stock_base + player.stock_size - depth] | EVERYONE * (depth == 0)


def _read_hand(state: SkipBoState, owner: int, place: int, slots: list[int], most: int) -> int:
    tally, size = state.seats[owner].hand, 0
    while tally:
        slots[size] = highest(tally) | eye_of(owner)
        tally, size = tally - unit(highest(tally)), size + 1
    return size


_DRAW_PILE = by_depth(
    lambda state, owner, place: state.draw_end - state.drawn,
    lambda state, owner, place, depth: state.draw_pile[state.drawn + depth],
)
_SET_ASIDE = by_depth(
    lambda state, owner, place: state.aside_size,
    lambda state, owner, place, depth: state.aside[state.aside_size - 1 - depth] | EVERYONE,
)
_STOCK = by_depth(lambda state, owner, place: state.seats[owner].stock_size, _in_stock)
_DISCARDS = by_depth(
    lambda state, owner, pile: state.seats[owner].depth[pile],
    lambda state, owner, pile, depth: piles.discard_card(state, owner, pile, depth) | EVERYONE,
)
BUILD = ZoneReader(
    "build_piles",
    Pile(seen_by=ALL, places=1),
    by_depth(_height, _built),
    lambda state: state.rules.build_piles,
)
DISCARDS = ZoneReader(
    "discards", Pile(seen_by=ALL, per_seat=True, places=1), _DISCARDS, lambda state: state.rules.discard_piles
)
DRAW_PILE = ZoneReader("draw_pile", Pile(seen_by=NOBODY), _DRAW_PILE)
SET_ASIDE = ZoneReader("set_aside", Hand(seen_by=ALL), _SET_ASIDE)
STOCK = ZoneReader("stock", Pile(seen_by=NOBODY, top_seen_by=ALL, per_seat=True), _STOCK)
HAND = ZoneReader("hand", Hand(seen_by=OWNER, per_seat=True), _read_hand)
CARDS = Cards(
    lambda state: _FACES,
    (BUILD, DRAW_PILE, SET_ASIDE, STOCK, DISCARDS, HAND),
    (
        CountReader("score", True, lambda state, seat: state.scores[seat]),
        CountReader("stock_played", True, lambda state, seat: state.seats[seat].stock_played),
    ),
    standing=lambda state, seat: state.scores[seat] // _POINTS_A_CARD - cards_to_go(state, seat),
    places={
        moves.PLAY_HAND: ("", "build_piles"),
        moves.PLAY_STOCK: ("", "build_piles"),
        moves.PLAY_DISCARD: ("discards", "build_piles"),
        moves.PLAY_PARTNER_STOCK: ("", "build_piles"),
        moves.PLAY_PARTNER_DISCARD: ("", "build_piles"),
        moves.DISCARD: ("", "discards"),
    },
)


def scene(state: SkipBoState, seat: int) -> Scene:
    build, draw_pile, aside, *owned = zones_seen(CARDS, state, seat)
    for pile in build.groups:
        pile[:] = (
            card._replace(label=f"W={rank}") if card.face == _FACES[WILD].name else card
            for rank, card in enumerate(pile, 1)
        )
    needs = " ".join(str(len(pile) + 1) for pile in build.groups)
    zones = [build._replace(layout=Layout.STACKS, note=f"needing {needs}"), draw_pile]
    zones.append(aside._replace(layout=Layout.HEAP))
    for owner in range(state.players):
        stock, fans, hand = owned[3 * owner : 3 * owner + 3]
        score = f"score {state.scores[owner]}" * state.is_match
        if state.shares_stock:
            played = f"played {state.seats[owner].stock_played} of the stock{score and ', '}{score}"
            zones += [stock._replace(owner=NOBODY)] * (owner == 0) + [fans._replace(note=played), hand]
        else:
            zones += [stock._replace(note=score), fans, hand]
    partner = state.seats[seat].partner
    return Scene(zones, [f"The partner is seat {partner}."] if partner != NOBODY else [])
