"""Tells a game from its events, turn by turn."""

from collections.abc import Iterable, Iterator, Sequence

from ....engine.core.game import Event
from . import drawing
from .drawing import faces, wrap
from .notation import WILD_NAME, Card

_KEY = (
    "W is a wild. A stock shows its top card and (size). A discard pile shows its top card last, "
    "and +N for cards further down."
)
_DISCARDS_SHOWN = 4
_LONGEST_LABEL = 16


def _spoken(card: Card) -> str:
    return "a wild" if card == WILD_NAME else str(card)


def _step(text: str, event: Event) -> list[str]:
    return wrap(text + (" (a slip)" if event.get("slip") else ""), "  - ")


class _Teller:
    """Follows the cards of one deal. Each `on_` method tells one kind of event."""

    def __init__(self, deal: Event, names: Sequence[str]) -> None:
        self.names = names
        self.stocks: list[list[Card]] = [stock[::-1] for stock in deal["stocks"]]
        self.hands: list[list[Card]] = [[] for _ in self.stocks]
        self.build: list[list[Card]] = [[] for _ in range(deal["build_piles"])]
        self.discards: list[list[list[Card]]] = [
            [[] for _ in range(deal["discard_piles"])] for _ in self.stocks
        ]

    def _who(self, seats: Iterable[int]) -> str:
        return " and ".join(f"{self.names[seat]} (seat {seat})" for seat in seats)

    def _hand(self, seat: int) -> str:
        return faces(sorted(self.hands[seat], key=lambda card: (card == WILD_NAME, card))) or "empty"

    def on_deal(self, event: Event) -> Iterator[str]:
        yield ""
        yield f"=== Round {event['round']} ===" if "totals" in event else "=== The deal ==="
        for team in event.get("teams", ()):
            yield from wrap(f"Partners: {self._who(team)}")
        for seat, stock in enumerate(event["stocks"]):
            yield from wrap(f"Stock of {self._who([seat])}, from the top: {faces(stock)}")

    def on_turn(self, event: Event) -> Iterator[str]:
        mover = event["seat"]
        yield ""
        yield from wrap(f"Turn {event['turn']}: {self._who([mover])}")
        yield from drawing.build_piles(self.build)
        width = min(max(map(len, self.names)), _LONGEST_LABEL)
        for seat, stock in enumerate(self.stocks):
            label = f"{'>' if seat == mover else ' '} {seat} {self.names[seat][:width]:<{width}}"
            top = stock[-1] if stock else ""
            yield from drawing.seat_row(label, top, len(stock), self.discards[seat], _DISCARDS_SHOWN)
        yield f"  Hand  {self._hand(mover)}"

    def on_draw(self, event: Event) -> list[str]:
        self.hands[event["seat"]] += event["cards"]
        return _step(f"draws {faces(event['cards'])}, and holds {self._hand(event['seat'])}", event)

    def on_play(self, event: Event) -> list[str]:
        card, owner, pile = event["card"], event["owner"], self.build[event["build_pile"]]
        partners, sequel = owner != event["seat"], ""
        if event["from"] == "hand":
            self.hands[owner].remove(card)
            source = "the hand"
        elif event["from"] == "stock":
            stock = self.stocks[owner]
            stock.pop()
            source = "the partner's STOCK" if partners else "the STOCK"
            sequel = f"; next is {_spoken(stock[-1])} ({len(stock)} left)" if stock else "; it was the last"
        else:
            self.discards[owner][event["discard_pile"]].pop()
            source = ("the partner's " if partners else "") + f"discard pile {event['discard_pile']}"
        pile.append(card)
        played = f"a wild as {len(pile)}" if card == WILD_NAME else card
        return _step(f"plays {played} from {source} on build pile {event['build_pile']}{sequel}", event)

    def on_discard(self, event: Event) -> list[str]:
        self.hands[event["seat"]].remove(event["card"])
        self.discards[event["seat"]][event["discard_pile"]].append(event["card"])
        return _step(f"discards {_spoken(event['card'])} on discard pile {event['discard_pile']}", event)

    def on_pass(self, event: Event) -> list[str]:
        return _step("passes, with no card to discard", event)

    def on_illegal(self, event: Event) -> list[str]:
        return _step(f"tries {event['move']}, which is illegal: {event['rule']}", event)

    def on_set_aside(self, event: Event) -> list[str]:
        self.build[event["build_pile"]].clear()
        return [f"  Build pile {event['build_pile']} is finished and set aside."]

    def on_reshuffle(self, event: Event) -> list[str]:
        return [f"  Finished piles are shuffled in. The draw pile now has {len(event['draw_pile'])} cards."]

    def on_round_end(self, event: Event) -> Iterator[str]:
        winners = self._who(event["winners"])
        on_stocks = f" Won on the smallest stock by {winners}." if winners else ""
        endings = {
            "won": f"Won by {winners}.",
            "stalled": f"Stalled: nobody played or discarded in their last turn.{on_stocks}",
            "capped": "Capped: the game reached max_turns, or a turn had over 1,000 plays.",
        }
        yield ""
        yield from wrap(endings[event["outcome"]])
        for seat, stock in enumerate(self.stocks):
            line = f"{self._who([seat])}: {len(stock)} left in the stock"
            if "scores" in event:
                line += f", scores {event['scores'][seat]}, total {event['totals'][seat]}"
            yield from wrap(line, "  ")


def tell(events: Iterable[Event], names: Sequence[str]) -> Iterator[str]:
    teller = None
    for event in events:
        if event["event"] == "deal":
            if teller is None:
                yield from wrap(_KEY, indent=0)
            teller = _Teller(event, names)
        if teller and event["event"] not in ("start", "result"):
            yield from getattr(teller, f"on_{event['event']}")(event)
