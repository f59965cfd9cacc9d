"""Santoska's rule options, and what follows from them."""

from collections.abc import Sequence

from ...engine.core.game import Preset, Rules
from ...engine.core.state import MAX_PLAYERS
from ...engine.options import SLIP, Option
from . import state
from .boards import CELLS, LONE_SANTOS, WIDTH, beside, cell_at, only

PLAYERS = Option("players", 2, "The number of players", 2, MAX_PLAYERS)
_VALUES = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 15)
_NEIGHBOURS = [beside(only(cell)) for cell in range(CELLS)]

OPTIONS = (
    Option("levels", 2, "Rows of a grid", 2, WIDTH),
    Option("columns", 3, "Cards in a row", 2, WIDTH),
    Option("same_suit", False, "Number cards cancel only if value and colour agree"),
    Option("santos", 4, "Santos cards", 0, state.MAX_SANTOS),
    Option("values", _VALUES, "The values of the number cards", 0, 50, sizes=(2, state.MAX_VALUES)),
    Option("copies", 8, "Cards of each value, half in each colour", 2, state.MAX_COPIES, even=True),
    Option("limit", 100, "The total above which a player is out", 10, 1000),
    Option("exact_win", True, "A total of exactly the limit wins the match"),
    Option("elimination", True, "Play goes on without those over the limit; else the match ends there"),
    Option("arriba_costs_turn", False, "Arriba takes the whole turn"),
    Option("stop_costs_turn", False, "Stop takes the whole turn"),
    Option("stop_anywhere", False, "Stop is allowed on any level", met_by="rusher"),
    Option("last_turn", True, "After a Stop, everyone else gets one more turn"),
    Option("stopper_penalty", 0, "Points added to a stopper whose round is not strictly the lowest", 0, 100),
    Option("max_turns", 100, "Turns for each player after which a round is scored as it lies", 1, 10_000),
    Option("max_rounds", 200, "Rounds after which a match is capped", 1, 10_000),
)

TRAITS = (
    SLIP,
    Option("forget", 0.0, "The chance of losing each remembered card, at the start of each own turn", 0, 1),
    Option(
        "span",
        state.PERFECT_SPAN,
        "The most cards remembered: the latest, own cards first",
        0,
        state.PERFECT_SPAN,
    ),
    Option("handicap", 0, "Starting points", 0, 1000),
)

PRESETS = {
    "short": Preset("A match to 50 points", {"limit": 50}),
    "deck-108": Preset(
        "The draft's 108 cards: with 9s and 12s", {"values": tuple(sorted((*_VALUES, 9, 12)))}
    ),
    "advanced": Preset("The draft's advanced rule", {"same_suit": True}),
    "slow-calls": Preset(
        "Arriba and Stop each take a turn", {"arriba_costs_turn": True, "stop_costs_turn": True}
    ),
    "plain-finish": Preset(
        "The lowest total wins once anyone is over the limit", {"exact_win": False, "elimination": False}
    ),
}


def misfit(rules: Rules, handicaps: Sequence[int]) -> str | None:
    if max(handicaps) >= rules["limit"]:
        return f"a handicap of {max(handicaps)} points is not below the limit of {rules['limit']}"
    needed = len(handicaps) * rules["levels"] * rules["columns"] + 2
    size = len(rules["values"]) * rules["copies"] + rules["santos"]
    if needed <= size:
        return None
    return (
        f"{len(handicaps)} players with {rules['levels']}×{rules['columns']} grids "
        f"need {needed} cards, but the deck has {size}"
    )


def lay(blank: state.SantoskaState, rules: Rules) -> None:
    colours = 2 if rules["same_suit"] else 1
    numbers = [(value, rules["copies"] // colours) for value in rules["values"] for _ in range(colours)]
    deck: list[int] = []
    for card, (points, copies) in enumerate([(LONE_SANTOS, rules["santos"]), *numbers], state.SANTOS):
        blank.points[card], blank.copies[card] = points, copies
        deck += [card] * copies
    blank.card_limit = state.FIRST_NUMBER + len(numbers)
    blank.deck_size = len(deck)
    blank.deck[: len(deck)] = deck
    blank.neighbours[:] = _NEIGHBOURS
    for level in range(rules["levels"]):
        for column in range(rules["columns"]):
            blank.grid_cells |= only(cell_at(level, column))
