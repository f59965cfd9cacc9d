"""Turns the kernel's notifications into the events that docs/replay.md describes."""

from collections.abc import Iterator

from ....engine.core.game import Event
from ....engine.core.harness import NOBODY
from ....engine.core.moves import Move
from .. import moves, state
from ..view import View
from . import hidden
from .notation import Card, card_name, move_call


class Recorder:
    def __init__(self, table: state.Table) -> None:
        self._table, self._view = table, View(table)
        self._totals: list[int] = []  # before this round
        self._knowledge: hidden.Knowledge | None = None  # since a card last moved, if anyone forgets
        self._draw: Event | None = None  # chosen, and waiting for its card

    def __call__(self, notice: int) -> list[Event]:
        return list(self._events(notice))

    def _events(self, notice: int) -> Iterator[Event]:
        view = self._view
        if notice == state.DEALT:
            self._totals = [view.total(seat) for seat in range(view.players)]
            self._knowledge = hidden.Knowledge(self._table) if hidden.anyone_forgets(self._table) else None
            yield self._deal()
        elif notice == state.TURN_BEGAN:
            yield {"event": "turn", "turn": view.turn, "seat": view.me}
            yield from self._forgetting()
        elif notice == state.CHOSEN:
            if view.phase == state.ENDING:
                yield from self._forgetting()
            yield from self._choice()
        elif notice == state.RESHUFFLED:
            yield {"event": "reshuffle"}
        elif notice == state.MOVED:
            self._knowledge = self._knowledge and hidden.Knowledge(self._table)
            if self._draw:
                yield self._draw | {"card": card_name(view, view.drawn_card)}
                self._draw = None
        elif notice == state.SCORED:
            yield self._round_end()

    def _lying(self, seat: int, level: int, column: int) -> Card:
        return card_name(self._view, hidden.grid_card(self._table, seat, level, column))

    def _grid(self, seat: int) -> list[list[Card]]:
        levels, columns = range(self._view.levels), range(self._view.columns)
        return [[self._lying(seat, level, column) for column in columns] for level in levels]

    def _deal(self) -> Event:
        view = self._view
        return {
            "event": "deal",
            "round": view.round,
            "totals": self._totals,
            "grids": [self._grid(seat) if view.is_playing(seat) else None for seat in range(view.players)],
            "open_card": card_name(view, view.open_card),
        }

    def _forgetting(self) -> Iterator[Event]:
        if not self._knowledge:
            return
        earlier, self._knowledge = self._knowledge, hidden.Knowledge(self._table)
        cells, buried = self._knowledge.lost_since(earlier, self._view.me)
        if cells or buried:
            named = [{"owner": seat, "level": level, "column": column} for seat, level, column in cells]
            yield {"event": "forget", "seat": self._view.me, "cells": named, "open_pile": buried}

    def _choice(self) -> Iterator[Event]:
        move, slip = hidden.chosen_move(self._table)
        kind, details = self._describe(move)
        event = {"event": kind, "seat": self._view.me, **details, **({"slip": True} if slip else {})}
        if kind == "draw":
            self._draw = event
        else:
            yield event

    def _describe(self, move: Move) -> tuple[str, Event]:
        table, view = self._table, self._view
        if not view.is_legal(move):
            return "illegal", {"move": move_call(table, move), "rule": hidden.broken_rule(table, move)}
        if move.kind == moves.TAKE:
            return "take", self._exchange(view.open_card, move.target)
        if move.kind == moves.PLACE:
            return "place", self._exchange(view.drawn_card, move.target)
        if move.kind == moves.THROW:
            return "throw", {"card": card_name(view, view.drawn_card)}
        if move.kind == moves.ARRIBA:
            return "arriba", {"level": view.level + 1}
        return {moves.DRAW: "draw", moves.STOP: "stop", moves.CARRY_ON: "carry_on"}[move.kind], {}

    def _exchange(self, card: int, column: int) -> Event:
        view = self._view
        replaced = self._lying(view.me, view.level, column)
        return {"card": card_name(view, card), "level": view.level, "column": column, "replaced": replaced}

    def _round_end(self) -> Event:
        view, seats = self._view, range(self._view.players)
        totals, stopper = [view.total(seat) for seat in seats], view.stopper
        scores = {seat: totals[seat] - self._totals[seat] for seat in seats if view.is_playing(seat)}
        # A penalty never makes a score the lowest, so the final scores show whether one was due.
        beaten = stopper != NOBODY and sum(score <= scores[stopper] for score in scores.values()) > 1
        return {
            "event": "round_end",
            "round": view.round,
            "stopper": None if stopper == NOBODY else stopper,
            "penalty": view.rules.stopper_penalty if beaten else 0,
            "scores": [scores.get(seat) for seat in seats],
            "totals": totals,
            "over_limit": [seat for seat in scores if totals[seat] > view.rules.limit],
        }
