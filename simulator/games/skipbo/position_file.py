"""A Skip-Bo position file."""

import re
from collections import Counter
from typing import Any

from ...core.errors import InputError
from ...core.position_files import Fields, Positions, has_rule_files, items_of, left_of, read_round
from . import piles, stocks
from .cards import NO_CARD, WILD, unit
from .match import MAX_GAMES, count_stocks
from .state import MAX_HAND, MAX_STOCK, Seat, SkipBoState
from .zones import BUILD, DISCARDS, HAND, SET_ASIDE

_WILD_NAMES = r"w|wild|sb|skip-?bo"
_LARGEST_HAND = 15
_STOCK_KEYS = ("stock_top", "stock_size")


def _card(state: SkipBoState, given: object, where: str) -> int:
    text, top = str(given).strip().lower(), state.rules.top_rank
    if re.fullmatch(_WILD_NAMES, text):
        return WILD
    if not re.fullmatch(r"[0-9]{1,2}", text) or not 1 <= int(text) <= top:
        raise InputError(f'{where} has {str(given)[:20]!r}, but a card is a rank from 1 to {top}, or "W".')
    return int(text)


def _build_pile(state: SkipBoState, given: object) -> tuple[int, bool]:
    """Its height, and whether a wild is said to lie on top."""
    found, top = (
        re.fullmatch(rf"({_WILD_NAMES})? ?=? ?([0-9]{{1,3}})", str(given).strip().lower()),
        state.rules.top_rank,
    )
    if not found:
        raise InputError(
            f"build has {str(given)[:20]!r}. Write the rank on top of each pile, 0 for an empty one, "
            'or "W7" for a wild that stands for 7.'
        )
    if int(found[2]) >= top:
        raise InputError(f"build has a pile at {found[2]}, but a pile is cleared at the top rank, {top}.")
    return int(found[2]), bool(found[1]) and int(found[2]) > 0


def _at_most(items: list[Any], most: int, where: str, what: str, option: str) -> list[Any]:
    if len(items) > most:
        raise InputError(
            f"{where} has {len(items)} {what}, but the rules allow {most}. See `{option}` in [rules]."
        )
    return items


def _most_held(state: SkipBoState, seat: int) -> int:
    return _LARGEST_HAND if has_rule_files(state) else state.seats[seat].full_hand


def _lay_stock_top(state: SkipBoState, seat: int, fields: Fields, seen: Counter[int]) -> None:
    player = state.seats[seat]
    player.stock_size = fields.whole("stock_size", 0 if state.rules.teams else 1, MAX_STOCK)
    if player.stock_size:
        player.stock_top = _card(state, fields.get("stock_top"), fields.named("stock_top"))
        seen[player.stock_top] += 1


def _lay_stock_tops(state: SkipBoState, table: Fields, players: list[Fields], seen: Counter[int]) -> bool:
    """Whether the table has a shared stock, which is laid as seat 0's."""
    is_shared = bool(table.given.keys() & _STOCK_KEYS)
    for player, fields in zip(state.seats, players, strict=False):
        player.stock_size, player.stock_top = 0, NO_CARD
        player.stock_played = fields.whole("stock_played", 0, MAX_STOCK * is_shared, 0)
        if is_shared and (fields.given.keys() & _STOCK_KEYS or not has_rule_files(state)):
            raise InputError(
                "Give stock_top and stock_size under each player, unless a rule shares the stock."
            )
    for seat, fields in enumerate([table] if is_shared else players):
        _lay_stock_top(state, seat, fields, seen)
    return is_shared


def _seat(state: SkipBoState, seat: int, fields: Fields, seen: Counter[int]) -> None:
    """Lays out a player's discards, and counts them."""
    where, cards = fields.named("discards"), []
    listed_piles = _at_most(
        fields.items("discards"), state.rules.discard_piles, where, "piles", "discard_piles"
    )
    for pile, given in enumerate(listed_piles):
        for item in items_of(given, where) if str(given) != "0" else ():
            cards.append((pile, _card(state, item, where)))
    state.scores[seat] = fields.whole("score", -(10**6), 10**6, 0)
    seen.update(card for _, card in cards)
    left_of(_deck(state), seen, _typed)  # before more are laid than there is room for
    for pile, card in cards:
        piles.put_on_discards(state, seat, pile, card)


def _deck(state: SkipBoState) -> Counter[int]:
    return Counter(
        dict.fromkeys(range(1, state.rules.top_rank + 1), state.rules.copies) | {WILD: state.rules.wilds}
    )


def _covered_wilds(table: Fields, tops: list[tuple[int, bool]]) -> set[tuple[int, int]]:
    """The pile and the rank of each."""
    covered = {(pile, str(rank)) for pile, (height, _) in enumerate(tops) for rank in range(1, height)}
    listed_piles = enumerate(table.items("covered_wilds"))
    given = {(pile, str(rank)) for pile, ranks in listed_piles for rank in items_of(ranks, "covered_wilds")}
    for pile, rank in sorted(given - covered):
        raise InputError(f"covered_wilds has {rank[:20]!r}, but build pile {pile} covers no such rank.")
    return {(pile, int(rank)) for pile, rank in given}


def _lay_build_piles(state: SkipBoState, table: Fields, pool: Counter[int]) -> None:
    """Unless it says which of the covered cards are wild, wilds get their share of the deck."""
    build = _at_most(table.items("build"), state.rules.build_piles, "build", "piles", "build_piles")
    tops = [_build_pile(state, item) for item in build]
    places = [(pile, rank) for pile, (height, _) in enumerate(tops) for rank in range(1, height + 1)]
    wild = {(pile, height) for pile, (height, is_wild) in enumerate(tops) if is_wild}
    wild |= _covered_wilds(table, tops)
    for rank in range(1, state.rules.top_rank):
        numbered = [place for place in places if place[1] == rank and place not in wild]
        wild.update(sorted(numbered, key=lambda place: tops[place[0]][0])[pool[rank] :])
    if len(wild) > pool[WILD]:
        short = min(rank for _, rank in wild)
        raise InputError(f"Too few {short}s and wilds are out of sight to make up the build piles.")
    share = min(len(places) * state.rules.wilds // _deck(state).total(), pool[WILD])
    covered = [(pile, rank) for pile, rank in places if rank < tops[pile][0] and (pile, rank) not in wild]
    wild.update(_evenly(covered, 0 if "covered_wilds" in table.given else share - len(wild)))
    for pile, rank in places:
        card = WILD if (pile, rank) in wild else rank
        pool[card] -= 1
        piles.put_on_build(state, pile, card)


def _evenly(items: list[Any], count: int) -> list[Any]:
    count = min(count, len(items))
    return [items[(2 * number + 1) * len(items) // (2 * count)] for number in range(count)]


def _set_aside(state: SkipBoState, cards: list[int]) -> None:
    state.aside[state.aside_size : state.aside_size + len(cards)] = cards
    state.aside_size += len(cards)


def _deal_hidden(state: SkipBoState, table: Fields, players: list[Fields], pool: Counter[int]) -> None:
    seats = state.seats[: state.players]
    spare = pool.total() - sum(max(seat.stock_size - 1, 0) for seat in seats)
    hands, others = {}, [seat for seat in range(state.players) if seat != state.seat]
    for seat in sorted(others, key=lambda seat: "hand_size" not in players[seat].given):
        usual = max(min(seats[seat].full_hand - 1, spare), 0)
        hands[seat] = players[seat].whole("hand_size", 0, _most_held(state, seat), usual)
        spare -= hands[seat]
    if spare < 0:
        raise InputError(
            f"The stocks, hands and piles hold {-spare} more cards than the deck's {_deck(state).total()}."
        )
    aside = _evenly(sorted(pool.elements()), spare - table.whole("draw_pile", 0, spare, spare))
    _set_aside(state, aside)
    hidden, base = sorted((pool - Counter(aside)).elements()), 0
    for seat, player in enumerate(seats):
        stock = [NO_CARD, *(hidden.pop() for _ in range(player.stock_size - 1)), player.stock_top]
        state.stocks[base : base + len(stock)] = stock
        player.stock_base, base = base, base + player.stock_size + 1
        for _ in range(hands.get(seat, 0)):
            player.hand, player.held = player.hand + unit(hidden.pop()), player.held + 1
    state.draw_pile[: len(hidden)], state.drawn, state.draw_end = hidden, 0, len(hidden)


def _read(state: SkipBoState, table: Fields, players: list[Fields]) -> None:
    dealt = [player.full_hand for player in state.seats[: state.players]]
    piles.clear_table(state)
    for player, fields, full in zip(state.seats, players, dealt, strict=False):
        player.full_hand = fields.whole("full_hand", 0, max(MAX_HAND, full), full)
    me, most = state.seats[state.seat], _most_held(state, state.seat)
    given = _at_most(items_of(table.get("hand"), "hand"), most, "hand", "cards", "hand")
    hand = [_card(state, item, "hand") for item in given]
    me.hand, me.held = sum(map(unit, hand)), len(hand)
    if players[state.seat].whole("hand_size", 0, most, len(hand)) != len(hand):
        raise InputError("The first player is you, and that hand_size is not the size of your hand.")
    aside = [_card(state, item, "set_aside") for item in table.items("set_aside")]
    seen = Counter(hand + aside)
    is_shared = _lay_stock_tops(state, table, players, seen)
    for seat, fields in enumerate(players):
        _seat(state, seat, fields, seen)
    _set_aside(state, aside)
    pool = left_of(_deck(state), seen, _typed)
    _lay_build_piles(state, table, pool)
    _deal_hidden(state, table, players, pool)
    if is_shared:
        stocks.share(state)
    count_stocks(state)
    if not state.smallest_stock:
        raise InputError("Two partners have no stock left, so the game is over.")
    if max(state.scores) >= (state.rules.target_score or 1) and not has_rule_files(state):
        raise InputError("A score must be below the target_score in [rules], and needs one.")
    state.idle_turns = table.whole("passes", 0, state.players - 1, 0)
    read_round(state, table, MAX_GAMES if state.is_match else 1)


def _typed(card: int) -> int | str:
    return "W" if card == WILD else card


def _write(state: SkipBoState) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    def stock(owner: Seat) -> dict[str, Any]:
        return {"stock_top": _typed(owner.stock_top) or None, "stock_size": owner.stock_size}

    def player(seat: int) -> dict[str, Any]:
        owner = state.seats[seat]
        fans = [[*map(_typed, pile)] for pile in DISCARDS.cards(state, seat)]
        return {
            **({"stock_played": owner.stock_played} if state.shares_stock else stock(owner)),
            "hand_size": None if seat == state.seat else owner.held,
            "full_hand": owner.full_hand if has_rule_files(state) else None,
            "discards": fans,
            "score": state.scores[seat] if state.is_match or state.scores[seat] else None,
        }

    build = BUILD.cards(state)
    table = {
        "build": [f"W{len(pile)}" if pile[-1:] == [WILD] else len(pile) for pile in build],
        "covered_wilds": [[rank for rank, card in enumerate(pile[:-1], 1) if card == WILD] for pile in build],
        **(stock(state.seats[0]) if state.shares_stock else {}),
        "hand": [*map(_typed, HAND.cards(state, state.seat)[0])],
        "draw_pile": state.draw_end - state.drawn,
        "set_aside": [*map(_typed, SET_ASIDE.cards(state)[0])] or None,
        "passes": state.idle_turns or None,
        "rounds_played": state.round or None,
    }
    return table, [*map(player, range(state.players))]


POSITIONS = Positions(
    ("build", "covered_wilds", "hand", "draw_pile", "set_aside", "passes", "rounds_played", *_STOCK_KEYS),
    (*_STOCK_KEYS, "stock_played", "hand_size", "full_hand", "discards", "score"),
    _read,
    _write,
)
