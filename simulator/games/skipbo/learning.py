"""What a learner sees and may do in Skip-Bo. Trained models rely on the order, so it never changes."""

from .cards import WILD
from .moves import discard, pass_turn, play_discard, play_hand, play_stock
from .view import View

DISCARDS_SHOWN = 4


def axes(view: View) -> dict[str, range]:
    return {
        "card": range(1, WILD + 1),
        "build": range(view.build_piles),
        "discard": range(view.discard_piles),
        "depth": range(DISCARDS_SHOWN),
        "partner": range(2 if view.rules.teams else 1),
    }


FEATURES = {
    "in_hand": "card",
    "needs": "build",
    "stock_top": "seat",
    "stock_size": "seat",
    "steps_to_stock": "seat",
    "hand_size": "seat",
    "score": "seat",
    "discard_size": "seat discard",
    "discard_card": "seat discard depth",
    "draw_pile_size": "",
    "set_aside_size": "",
}

ACTIONS = {
    play_stock: "build partner",
    play_discard: "discard build partner",
    play_hand: "card build",
    discard: "card discard",
    pass_turn: "",
}
