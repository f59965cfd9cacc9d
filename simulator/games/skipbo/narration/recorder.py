"""Turns the kernel's notifications into the events that docs/replay.md describes."""

from collections import Counter
from collections.abc import Iterator

from ....engine.core.game import Event
from ....engine.core.harness import CAPPED, STALLED, WON
from ....engine.core.moves import Move
from ....engine.core.standings import has_seat
from .. import moves, state
from ..match import POINTS_FOR_WINNING, POINTS_PER_CARD
from ..view import View
from . import hidden
from .notation import Card, card_name, hand_of, move_call

_OUTCOMES = {WON: "won", STALLED: "stalled", CAPPED: "capped"}


class Recorder:
    def __init__(self, table: state.Table) -> None:
        self._table, self._view = table, View(table)
        self._hand: Counter[Card] = Counter()  # of the player to move, before any draw
        self._last_built = 0

    def __call__(self, notice: int) -> list[Event]:
        return list(self._events(notice))

    def _events(self, notice: int) -> Iterator[Event]:
        view = self._view
        if notice == state.DEALT:
            yield self._deal()
        elif notice == state.TURN_BEGAN:
            self._hand = Counter(hand_of(view))
            yield {"event": "turn", "turn": view.turn, "seat": view.me}
        elif notice == state.DREW:
            hand = Counter(hand_of(view))
            drawn, self._hand = list((hand - self._hand).elements()), hand
            if drawn:
                yield {"event": "draw", "seat": view.me, "cards": drawn}
        elif notice == state.CHOSEN:
            move, slip = hidden.chosen_move(self._table)
            kind, details = self._describe(move)
            yield {"event": kind, "seat": view.me, **details, **({"slip": True} if slip else {})}
        elif notice == state.PILE_FINISHED:
            yield {"event": "set_aside", "build_pile": self._last_built}
        elif notice == state.RESHUFFLED:
            yield {"event": "reshuffle", "draw_pile": self._draw_pile()}
        elif notice == state.GAME_ENDED:
            yield self._round_end()

    def _draw_pile(self) -> list[Card]:
        return [card_name(card) for card in hidden.draw_pile(self._table)]

    def _deal(self) -> Event:
        view, seats = self._view, range(self._view.players)
        event: Event = {
            "event": "deal",
            "round": view.round,
            "build_piles": view.build_piles,
            "discard_piles": view.discard_piles,
            "stocks": [[card_name(card) for card in hidden.stock(self._table, seat)] for seat in seats],
            "draw_pile": self._draw_pile(),
        }
        if view.rules.teams:
            half = view.players // 2
            event["teams"] = [[seat, seat + half] for seat in range(half)]
        if view.rules.target_score:
            event["totals"] = [view.score(seat) for seat in seats]
        return event

    def _describe(self, move: Move) -> tuple[str, Event]:
        table = self._table
        if not self._view.is_legal(move):
            return "illegal", {"move": move_call(table, move), "rule": hidden.broken_rule(table, move)}
        if move.kind == moves.PASS:
            return "pass", {}
        if move.kind == moves.DISCARD:
            return "discard", {"card": card_name(move.card), "discard_pile": move.target}
        self._last_built = move.target
        return "play", {**self._source(move), "build_pile": move.target}

    def _source(self, move: Move) -> Event:
        view = self._view
        if move.kind == moves.PLAY_HAND:
            self._hand[card_name(move.card)] -= 1
            return {"card": card_name(move.card), "from": "hand", "owner": view.me}
        owner = view.me if move.kind in (moves.PLAY_STOCK, moves.PLAY_DISCARD) else view.partner
        if move.kind in (moves.PLAY_STOCK, moves.PLAY_PARTNER_STOCK):
            return {"card": card_name(view.stock_top(owner)), "from": "stock", "owner": owner}
        card = card_name(view.discard_top(owner, move.source))
        return {"card": card, "from": "discards", "owner": owner, "discard_pile": move.source}

    def _round_end(self) -> Event:
        view, seats = self._view, range(self._view.players)
        outcome, winning = hidden.ending(self._table)
        winners = [seat for seat in seats if has_seat(winning, seat)]
        event = {"event": "round_end", "round": view.round, "outcome": _OUTCOMES[outcome], "winners": winners}
        if not view.rules.target_score:
            return event
        # The kernel adds the points only after this notice.
        left = sum(view.stock_size(seat) for seat in seats if seat not in winners)
        scores = [(POINTS_FOR_WINNING + POINTS_PER_CARD * left) * (seat in winners) for seat in seats]
        return event | {"scores": scores, "totals": [view.score(seat) + scores[seat] for seat in seats]}
