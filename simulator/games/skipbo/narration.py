"""Skip-Bo's events, as docs/reference/replay.md describes them."""

from collections.abc import Iterable
from functools import partial

from ...core.cards.reading import ZoneReader
from ...core.scene import Event, Narrator, Told, Verb, counted
from ...core.standings import seats_in
from ...core.state import CAPPED, NOBODY, STALLED, WON, Move
from . import moves, piles
from .cards import NO_CARD, WILD, count_in
from .play import card_in
from .rows import card_at
from .state import DEALT, DREW, PILE_FINISHED, RESHUFFLED, SkipBoState
from .zones import DRAW_PILE, HAND, STOCK

_ENDINGS = {
    WON: ("won", "Won by {}."),
    STALLED: ("stalled", "Stalled: nobody played or discarded in their last turn."),
    CAPPED: ("capped", "Capped: the game reached max_turns, or a turn had over 1,000 plays."),
}
_VERBS = {
    "h": Verb(moves.play_hand, ("card", "pile"), "build from the hand"),
    "s": Verb(moves.play_stock, ("pile",), "build from the stock"),
    "p": Verb(moves.play_discard, ("from", "pile"), "build from a discard pile"),
    "ts": Verb(partial(moves.play_stock, partner=True), ("pile",), "build from the partner's stock"),
    "tp": Verb(
        partial(moves.play_discard, partner=True), ("from", "pile"), "build from the partner's discards"
    ),
    "d": Verb(moves.discard, ("card", "pile"), "discard"),
    "x": Verb(moves.pass_turn, (), "pass"),
}


def _name(card: int) -> int | str:
    return "wild" if card == WILD else card


def _spoken(card: int) -> str:
    return "a wild" if card == WILD else str(card)


def _faces(cards: Iterable[int]) -> str:
    return " ".join("W" if card == WILD else str(card) for card in cards)


def _from_top(zone: ZoneReader, state: SkipBoState, owner: int = NOBODY) -> list[int]:
    return zone.cards(state, owner)[0][::-1]


class SkipBoNarrator(Narrator[SkipBoState]):
    FACES = "W is a wild, and W=2 one that stands for a 2."
    KEY = (
        "A stock shows its top card and (size). A discard pile shows its top card last, "
        "and +N for cards further down."
    )
    VERBS = _VERBS
    NAMED_NUMBERS = dict.fromkeys(("w", "wild", "sb"), WILD)

    @staticmethod
    def call(move: Move) -> str:
        card = {WILD: "WILD", NO_CARD: "NO_CARD"}.get(move.card, move.card)
        calls = {
            moves.PLAY_HAND: f"play_hand({card}, {move.target})",
            moves.PLAY_STOCK: f"play_stock({move.target})",
            moves.PLAY_DISCARD: f"play_discard({move.source}, {move.target})",
            moves.PLAY_PARTNER_STOCK: f"play_stock({move.target}, partner=True)",
            moves.PLAY_PARTNER_DISCARD: f"play_discard({move.source}, {move.target}, partner=True)",
            moves.DISCARD: f"discard({card}, {move.target})",
            moves.PASS: "pass_turn()",
        }
        return calls.get(move.kind, repr(move))

    def _played(self, move: Move) -> tuple[int, Event, str]:
        """The card of a move onto a build pile, where it comes from, and all that in words."""
        state = self.state
        partners = move.kind in (moves.PLAY_PARTNER_STOCK, moves.PLAY_PARTNER_DISCARD)
        owner = state.seats[state.seat].partner if partners else state.seat
        origin: Event = {"from": "hand", "owner": owner}
        card, source = card_in(state, move), "the hand"
        if moves.is_from_stock(move.kind):
            origin["from"], source = "stock", "the partner's STOCK" if partners else "the STOCK"
        elif move.kind != moves.PLAY_HAND:
            origin |= {"from": "discards", "discard_pile": move.source}
            source = "the partner's " * partners + f"discard pile {move.source}"
        played = f"a wild as {card_at(state.needs, move.target)}" if card == WILD else card
        return card, origin, f"{played} from {source} on build pile {move.target}"

    def proposal(self, move: Move) -> str:
        if move.kind == moves.PASS:
            return "pass"
        if move.kind != moves.DISCARD:
            return f"play {self._played(move)[2].replace('STOCK', 'stock')}"
        top = piles.discard_top(self.state.seats[self.state.seat], move.target)
        onto = "empty" if top == NO_CARD else "on the wild" if top == WILD else f"on the {top}"
        return f"discard {_spoken(move.card)} on discard pile {move.target} ({onto})"

    def move(self, move: Move) -> Told:
        seat, sequel = self.state.seat, ""
        if move.kind == moves.PASS:
            return {"event": "pass", "seat": seat}, "passes, with no card to discard"
        if move.kind == moves.DISCARD:
            event = {"event": "discard", "seat": seat, "card": _name(move.card), "discard_pile": move.target}
            return event, f"discards {_spoken(move.card)} on discard pile {move.target}"
        card, origin, words = self._played(move)
        if origin["from"] == "stock":
            rest = _from_top(STOCK, self.state, origin["owner"])[1:]
            sequel = f"; next is {_spoken(rest[0])} ({len(rest)} left)" if rest else "; it was the last"
        event = {"event": "play", "seat": seat, "card": _name(card), **origin, "build_pile": move.target}
        return event, f"plays {words}{sequel}"

    def notice(self, notice: int, *details: int) -> Told | None:
        state = self.state
        if notice == DREW:
            cards = [card for card in range(1, WILD + 1) for _ in range(count_in(details[0], card))]
            [hand] = HAND.cards(state, state.seat)
            event = {"event": "draw", "seat": state.seat, "cards": [*map(_name, cards)]}
            return (event, f"draws {_faces(cards)}, and holds {_faces(hand)}") if cards else None
        if notice == PILE_FINISHED:
            pile = state.move.target
            return {"event": "set_aside", "build_pile": pile}, f"Build pile {pile} is finished and set aside."
        if notice == RESHUFFLED:
            cards = _from_top(DRAW_PILE, state)
            words = f"Finished piles are shuffled in. The draw pile now has {len(cards)} cards."
            return {"event": "reshuffle", "draw_pile": [*map(_name, cards)]}, words
        return self._deal() if notice == DEALT else self._end(*details[:2])

    def seen(self, event: Event, words: str, seat: int) -> str:
        kind = event["event"]
        if kind == "draw":
            return words if seat == event["seat"] else f"draws {counted(len(event['cards']))}"
        if kind == "play":
            return words.partition(";")[0]  # a rule may move the stock's next card before it shows
        return words * (kind in ("discard", "pass", "set_aside", "reshuffle", "round_end"))

    def reason(self) -> str:
        state = self.state
        if not state.is_match:
            return ""
        if state.row.outcome != WON:
            return super().reason()
        best = max(state.scores[: state.players])
        return f"The target of {state.rules.target_score} has been reached, and {best} is the highest total."

    def _deal(self) -> Told:
        state, rules, half = self.state, self.state.rules, self.state.players // 2
        stocks = [_from_top(STOCK, state, seat) for seat in range(state.players)]
        teams = [[seat, seat + half] for seat in range(half) if rules.teams]
        event = {
            "event": "deal",
            "round": state.round,
            "build_piles": rules.build_piles,
            "discard_piles": rules.discard_piles,
            "stocks": [[*map(_name, stock)] for stock in stocks],
            "draw_pile": [*map(_name, _from_top(DRAW_PILE, state))],
            **({"teams": teams} if teams else {}),
            **({"totals": state.scores[: state.players]} if state.is_match else {}),
        }
        lines = [f"Partners: {self.who(team)}" for team in teams]
        lines += [
            f"Stock of {self.who([seat])}, from the top: {_faces(one)}" for seat, one in enumerate(stocks)
        ]
        return event, "\n".join(lines)

    def _end(self, outcome: int, winning: int) -> Told:
        state, seats, winners = self.state, range(self.state.players), seats_in(winning)
        name, ending = _ENDINGS[outcome]
        if outcome == STALLED and winners:
            ending += " Won by {}." if state.shares_stock else " Won on the smallest stock by {}."
        event: Event = {"event": "round_end", "round": state.round, "outcome": name, "winners": winners}
        what = "played from the stock" if state.shares_stock else "left in the stocks"
        players = state.seats[: state.players]
        counts = (one.stock_played if state.shares_stock else one.stock_size for one in players)
        lines = [f"  Cards {what}, seat by seat: {', '.join(map(str, counts))}"]
        if state.is_match:
            scores, totals = state.round_scores[: state.players], state.scores[: state.players]
            event |= {"scores": scores, "totals": totals}
            lines += [f"  {self.who([seat])} scores {scores[seat]}, total {totals[seat]}" for seat in seats]
        return event, "\n".join([ending.format(self.who(winners)), *lines])
