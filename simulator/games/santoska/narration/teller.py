"""Tells a match from its events, turn by turn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ....engine.core.game import Event
from . import drawing
from .drawing import wrap
from .notation import Card, face, spoken

_KEY = (
    "S is a Santos; r and b are colours. A card in (brackets) lies there unknown to its owner. "
    "> marks a player's level. Each turn ends with the player's grid."
)


def _step(text: str, event: Event) -> list[str]:
    return wrap(text + (" (a slip)" if event.get("slip") else ""), "  - ")


def _cards(count: int) -> str:
    return "1 card" if count == 1 else f"{count} cards"


@dataclass
class _Grid:
    cards: list[list[Card]]
    known: set[tuple[int, int]]  # to its owner
    level: int = 0

    def _cell(self, level: int, column: int) -> str:
        shown = face(self.cards[level][column])
        return shown if (level, column) in self.known else f"({shown})"

    def draw(self) -> list[str]:
        levels, columns = range(len(self.cards)), range(len(self.cards[0]))
        return drawing.grid(
            [[self._cell(level, column) for column in columns] for level in levels], self.level
        )


class _Teller:
    """Follows the cards of one round. Each `on_` method tells one kind of event."""

    def __init__(self, deal: Event, names: Sequence[str]) -> None:
        self.names, self.open_card = names, deal["open_card"]
        self.mover: int | None = None
        self.stopped = False
        self.grids = {
            seat: _Grid([list(row) for row in rows], {(0, column) for column in range(len(rows[0]))})
            for seat, rows in enumerate(deal["grids"])
            if rows
        }

    def _who(self, seat: int) -> str:
        return f"{self.names[seat]} (seat {seat})"

    def _all_grids(self) -> list[str]:
        return drawing.side_by_side([[self._who(seat), *grid.draw()] for seat, grid in self.grids.items()])

    def _close_turn(self) -> list[str]:
        return (
            [] if self.mover is None else [f"    {line}".rstrip() for line in self.grids[self.mover].draw()]
        )

    def on_deal(self, event: Event) -> Iterator[str]:
        yield ""
        yield f"=== Round {event['round']} ==="
        totals = ", ".join(f"{self._who(seat)} {event['totals'][seat]}" for seat in self.grids)
        yield from wrap(f"Totals: {totals}")
        yield from self._all_grids()

    def on_turn(self, event: Event) -> Iterator[str]:
        yield from self._close_turn()
        self.mover = event["seat"]
        last = ", last turn" if self.stopped else ""
        yield ""
        yield from wrap(
            f"Turn {event['turn']}: {self._who(event['seat'])}{last}. Open card: {spoken(self.open_card)}"
        )

    def on_forget(self, event: Event) -> list[str]:
        grid = self.grids[event["seat"]]
        own = [(cell["level"], cell["column"]) for cell in event["cells"] if cell["owner"] == event["seat"]]
        grid.known -= set(own)
        lost = [
            f"{spoken(grid.cards[level][column])} at level {level}, column {column}" for level, column in own
        ]
        if len(event["cells"]) > len(own):
            lost.append(f"{_cards(len(event['cells']) - len(own))} of other grids")
        if event["open_pile"]:
            lost.append(f"{_cards(len(event['open_pile']))} of the open pile")
        return _step(f"forgets {'; '.join(lost)}", event)

    def on_arriba(self, event: Event) -> list[str]:
        self.grids[event["seat"]].level = event["level"]
        return _step(f"calls Arriba and moves up to level {event['level']}", event)

    def _exchange(self, event: Event) -> str:
        grid, level, column = self.grids[event["seat"]], event["level"], event["column"]
        known = "known" if (level, column) in grid.known else "unknown"
        grid.cards[level][column], self.open_card = event["card"], event["replaced"]
        grid.known.add((level, column))
        return f"column {column}, giving up {spoken(event['replaced'])} ({known})"

    def on_take(self, event: Event) -> list[str]:
        return _step(f"takes the open card for {self._exchange(event)}", event)

    def on_draw(self, event: Event) -> list[str]:
        return _step(f"draws {spoken(event['card'])}", event)

    def on_place(self, event: Event) -> list[str]:
        return _step(f"places it in {self._exchange(event)}", event)

    def on_throw(self, event: Event) -> list[str]:
        self.open_card = event["card"]
        return _step("throws it on the open pile", event)

    def on_stop(self, event: Event) -> list[str]:
        self.stopped = True
        return _step("calls STOP", event)

    def on_carry_on(self, event: Event) -> list[str]:
        return _step("does not stop", event)

    def on_illegal(self, event: Event) -> list[str]:
        return _step(f"tries {event['move']}, which is illegal: {event['rule']}", event) + self._close_turn()

    def on_reshuffle(self, event: Event) -> list[str]:
        return ["  The open pile, less its top card, is shuffled into a new draw pile."]

    def on_round_end(self, event: Event) -> Iterator[str]:
        yield from self._close_turn()
        yield ""
        stopper = event["stopper"]
        how = "at max_turns with no Stop" if stopper is None else f"on the Stop by {self._who(stopper)}"
        yield from wrap(f"Round {event['round']} ends {how}.")
        yield from self._all_grids()
        yield ""
        for seat in self.grids:
            penalty = f" with a penalty of {event['penalty']}" if seat == stopper and event["penalty"] else ""
            over = ": over the limit" if seat in event["over_limit"] else ""
            score, total = event["scores"][seat], event["totals"][seat]
            yield from wrap(f"{self._who(seat)} scores {score}{penalty}, total {total}{over}", "  ")


def tell(events: Iterable[Event], names: Sequence[str]) -> Iterator[str]:
    teller = None
    for event in events:
        if event["event"] == "deal":
            if teller is None:
                yield from wrap(_KEY, indent=0)
            teller = _Teller(event, names)
        if teller and event["event"] not in ("start", "result"):
            yield from getattr(teller, f"on_{event['event']}")(event)
