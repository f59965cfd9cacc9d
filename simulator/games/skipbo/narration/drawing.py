"""Draws piles and hands as plain text."""

import textwrap
from collections.abc import Iterable, Sequence

from ....engine.core.harness import NOBODY
from ..cards import WILD
from ..state import Table
from ..view import View
from .notation import WILD_NAME, Card, card_name, hand_of

_WIDTH = 80
_GLUE = "\N{NO-BREAK SPACE}"


def wrap(text: str, head: str = "", indent: int = 4) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=head, subsequent_indent=" " * indent, break_on_hyphens=False
    )


def faces(cards: Iterable[Card]) -> str:
    return " ".join("W" if card == WILD_NAME else str(card) for card in cards)


def _row(head: str, items: Iterable[str]) -> list[str]:
    """Wraps between items, and lines them up under the first."""
    lines = wrap(" ".join(item.replace(" ", _GLUE) for item in items), head, len(head))
    return [line.replace(_GLUE, " ") for line in lines]


def _build_top(pile: Sequence[Card]) -> str:
    return f"W={len(pile)}" if pile and pile[-1] == WILD_NAME else faces(pile[-1:])


def build_piles(piles: Sequence[Sequence[Card]]) -> list[str]:
    tops = [f"{number}:[{_build_top(pile)}]" for number, pile in enumerate(piles)]
    return _row("  Build piles  ", [*tops, f" needing {faces(len(pile) + 1 for pile in piles)}"])


def _discard_pile(pile: Sequence[Card], most: int) -> str:
    return faces(pile) if len(pile) <= most else f"+{len(pile) - most} {faces(pile[-most:])}"


def seat_row(
    label: str, stock_top: Card, stock_size: int, discards: Sequence[Sequence[Card]], most: int
) -> list[str]:
    """At most `most` cards of each discard pile are shown, the top one last."""
    stock = f"{faces([stock_top]):>2} ({stock_size})" if stock_size else "gone"
    piles = [f"{number}:[{_discard_pile(pile, most)}]" for number, pile in enumerate(discards)]
    return _row(f"{label}  stock {stock:<7}  discards ", piles)


def _seen_build_pile(view: View, pile: int) -> list[Card]:
    """A view tells a wild from the rank that it stands for only where that matters."""
    ranks: list[Card] = list(range(1, view.needs(pile)))
    return ranks if view.fits(WILD, pile) else [*ranks[:-1], WILD_NAME]


def _seen_discards(view: View, seat: int, pile: int) -> list[Card]:
    depths = range(view.discard_size(seat, pile))
    return [card_name(view.discard_card(seat, pile, depth)) for depth in reversed(depths)]


def position(table: Table) -> list[str]:
    view = View(table)
    game = f" of round {view.round}" if view.rules.target_score else ""
    partner = f", with seat {view.partner} as partner" if view.partner != NOBODY else ""
    lines = [f"Turn {view.turn}{game}: seat {view.me} to move{partner}"]
    lines += build_piles([_seen_build_pile(view, pile) for pile in range(view.build_piles)])
    for seat in range(view.players):
        label = f"{'>' if seat == view.me else ' '} Seat {seat}"
        discards = [_seen_discards(view, seat, pile) for pile in range(view.discard_piles)]
        lines += seat_row(label, card_name(view.stock_top(seat)), view.stock_size(seat), discards, most=10)
    return [*lines, f"  Hand  {faces(hand_of(view)) or 'empty'}"]
