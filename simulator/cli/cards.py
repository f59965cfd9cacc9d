"""Draws a scene as cards in the terminal, and advice as a table."""

from collections.abc import Sequence

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table as Grid
from rich.text import Text

from reports.stats.intervals import Estimate
from reports.words.text import bounds, decimals_for, number

from ..core.game import PAYOFF
from ..core.scene import Card, Layout, Zone
from ..core.state import NOBODY
from ..review.advice import Advice, RatedMove
from ..review.results import CHANCE, TABLES_CHANCE, percent
from .output import plain, render, say, say_table, say_wrapped

_CARD_WIDTH = 6
_COVERED_SHOWN = 6
_HEADINGS = {CHANCE: "You win", TABLES_CHANCE: "The table wins", PAYOFF: "Payoff"}


def _card(card: Card | None) -> RenderableType:
    text = "" if card is None else (card.label or card.face) if card.up else "####"
    style = "bold" if card and card.up else "dim"
    return Panel(
        Text(plain(text), justify="center"), width=max(_CARD_WIDTH, len(text) + 2), padding=0, style=style
    )


def _abreast(*rows: Sequence[RenderableType], gap: int = 0) -> Grid:
    grid = Grid.grid(padding=(0, gap))
    for row in rows:
        grid.add_row(*row)
    return grid


def _under(text: object) -> Text:
    return Text(plain(str(text)), justify="center")


def _covered(cards: Sequence[Card]) -> Text:
    """From just under the top card down."""
    faces = [(card.label or card.face) if card.up else "?" for card in cards[-2::-1]]
    more = [f"+{len(faces) - _COVERED_SHOWN}"] * (len(faces) > _COVERED_SHOWN)
    return _under("\n".join([*faces[:_COVERED_SHOWN], *more]))


def _cards_of(zone: Zone) -> RenderableType:
    first, tops = zone.groups[0], [_card(group[-1] if group else None) for group in zone.groups]
    if zone.layout is Layout.HAND:
        if len(first) > 1 and not any(card.up for card in first):
            return _abreast([_under(len(first))], [_card(first[0])])
        return _abreast([""], [*map(_card, first)] or [_card(None)])
    if zone.layout is Layout.STACK:
        return _abreast([_under(f"{len(first)} left" if zone.owner != NOBODY else len(first))], tops)
    if zone.layout is Layout.GRID:
        rows = [
            [Text("\n>" * (level == zone.marked)), *map(_card, row)] for level, row in enumerate(zone.groups)
        ]
        return _abreast(*rows[::-1], ["", *(_under(f"#{column}") for column in range(len(first)))])
    numbers = [_under(f"#{number}" if tops[1:] else "") for number in range(len(tops))]
    has_covered = zone.layout is Layout.FANS and any(group[1:] for group in zone.groups)
    return _abreast(numbers, tops, *[[*map(_covered, zone.groups)]] * has_covered)


def _area(title: str, zones: Sequence[Zone]) -> RenderableType:
    names = (Text(plain(zone.name + f", {zone.note}" * bool(zone.note)), "dim") for zone in zones)
    row = _abreast([*map(Group, names, map(_cards_of, zones))], gap=2)
    return Group(Text(plain(title), "bold"), row) if title else row


def show_table(zones: Sequence[Zone], names: Sequence[str], me: int) -> None:
    """The others, what is shared, and then the player's own."""

    def area(owner: int) -> list[RenderableType]:
        own = [zone for zone in zones if zone.owner == owner and zone.layout is not Layout.HEAP]
        return [_area("" if owner == NOBODY else names[owner], own)] if own else []

    others = [one for step in range(1, len(names)) for one in area((me + step) % len(names))]
    for row in (others, [*area(NOBODY), *area(me)]):
        if row:
            render(Columns(row, padding=(0, 4)))


def _figures(advice: Advice, move: RatedMove) -> dict[str, str]:
    """By their headings."""
    heading = _HEADINGS[advice.measure]
    if move.payoff is not None:
        mean = Estimate(move.payoff, move.low, move.high)
        payoff = number(mean.value, decimals_for(mean), signed=True)
        return {heading: payoff, "95% interval": bounds(mean, signed=True)}
    share = percent(move.win_rate or 0, advice.games)
    interval = {"95% interval": f"{min(100 * move.low, 99.9):.1f} to {max(move.high, 0.001):.1%}"}
    if any(one.draw_rate for one in advice.moves):
        return {"Drawn": percent(move.draw_rate, advice.games), "Share of the win": share, **interval}
    return {heading: share, **interval}


def show_advice(advice: Advice, most: int = 8) -> None:
    rows = [
        [
            one.text,
            "wins now" if one.wins_this_turn else "too close" * one.too_close,
            *_figures(advice, one).values(),
        ]
        for one in advice.moves[:most]
    ]
    say_table("", ["Move", "", *_figures(advice, advice.moves[0])], rows, 2)
    if advice.moves[most:]:
        say(f"and {len(advice.moves) - most} more")
    say()
    say_wrapped(*advice.verdict)
