"""What a learner sees and may do in Santoska. Trained models rely on the order, so it never changes."""

from .moves import arriba, carry_on, draw, place, stop, take, throw
from .state import EMPTY
from .view import View


def axes(view: View) -> dict[str, range]:
    return {"card": view.cards(), "level": range(view.levels), "column": range(view.columns)}


def has_stopped(view: View, seat: int) -> bool:
    return view.stopper == seat


def offered_value(view: View) -> int:
    """The card on offer is the drawn one, or else the open one."""
    return view.value(view.drawn_card or view.open_card)


def offered_gain(view: View, column: int) -> int:
    is_empty = view.card(view.level, column) == EMPTY
    return 0 if is_empty else view.gain(view.drawn_card or view.open_card, column)


FEATURES = {
    "phase": "",
    "open_card": "",
    "drawn_card": "",
    offered_value: "",
    offered_gain: "column",
    "estimate": "level column",
    "known_score": "",
    "unknown_cells": "",
    "card_of": "seat level column",
    "was_exchanged": "seat level column",
    "level_of": "seat",
    "turns_on_level_of": "seat",
    "total": "seat",
    "is_playing": "seat",
    has_stopped: "seat",
    "unseen": "card",
    "draw_pile_size": "",
}

ACTIONS = {take: "column", draw: "", place: "column", throw: "", arriba: "", stop: "", carry_on: ""}
