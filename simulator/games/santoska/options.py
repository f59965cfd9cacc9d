"""Santoska's rule options, and what follows from them."""

from collections.abc import Sequence

from ...core.game import Preset, Rules
from ...core.options import SLIP, Option, Reordered, amount, few_to_draw, show, switch, worded
from . import state
from .boards import CELLS, LONE_SANTOS, WIDTH, beside, cell_at, only

PLAYERS = Option("players", 2, "The number of players", 2, state.MAX_SEATS)
_VALUES = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 15)
_NO_LIMIT = 10**9
_NEIGHBOURS = [beside(only(cell)) for cell in range(CELLS)]

_OPTIONS = (
    Option("levels", 2, "Rows of a grid", 2, WIDTH),
    Option("columns", 3, "Cards in a row", 2, WIDTH),
    Option("same_suit", False, "Number cards cancel only if value and colour agree"),
    Option("santos", 4, "Santos cards", 0, state.MAX_SANTOS),
    Option("values", _VALUES, "The values of the number cards", -50, 50, sizes=(2, state.MAX_VALUES)),
    Option("copies", 8, "Cards of each value, half in each colour", 2, state.MAX_COPIES, even=True),
    Option(
        "counts",
        (),
        "In place of copies: the cards of each value, from the lowest value up",
        1,
        64,
        sizes=(0, state.MAX_VALUES),
        as_given=True,
    ),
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
    Option("fixed_rounds", 0, "Above 0, the lowest total after this many rounds wins, with no limit", 0, 200),
)

OPTIONS = worded(
    _OPTIONS,
    levels=amount("levels", "{} levels"),
    columns=amount("cards in a row", "rows of {} cards"),
    same_suit=switch("pairs matched by colour", "pairs of any colour"),
    santos=amount("Santos cards", "{} Santos card(s)", "no Santos cards"),
    values=amount("card values", "the card values {}"),
    copies=amount("cards of each value", "{} cards of each value"),
    counts=amount("cards of each value, lowest first", "card counts of {}")
    | {"[]": "equal counts of each value"},
    limit=amount("limit in points", "a limit of {} points"),
    exact_win=switch("a win on exactly the limit", "no win on exactly the limit"),
    elimination=switch("players dropping out one by one", "an end once anyone is over the limit"),
    arriba_costs_turn=switch("Arriba taking a turn", "Arriba taking no turn"),
    stop_costs_turn=switch("Stop taking a turn", "Stop taking no turn"),
    stop_anywhere=switch("Stop allowed on any level", "Stop only on the top level"),
    last_turn=switch("a last turn after Stop", "no last turn after Stop"),
    stopper_penalty=amount(
        "penalty for a wrong Stop", "{} point(s) for a wrong Stop", "no penalty for a wrong Stop"
    ),
    max_turns=amount("most turns each in a round", "at most {} turn(s) each in a round"),
    max_rounds=amount("most rounds", "at most {} round(s)"),
    fixed_rounds=amount("fixed rounds", "exactly {} round(s)", "play to the limit"),
)

_TRAITS = (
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

TRAITS = worded(
    _TRAITS,
    forget=amount(
        "chance of forgetting a card each turn", "{%} of cards forgotten each turn", "no forgetting"
    ),
    span=amount("cards remembered", "a memory of {} card(s)", "no memory")
    | {str(state.PERFECT_SPAN): "a memory for every card"},
    handicap=amount("starting points", "{} starting point(s)", "no starting points"),
)

DESIGN_SPACE = {
    "levels": range(2, 5),
    "columns": range(2, 6),
    "limit": (30, 40, 50, 60, 70, 80, 100, 125, 150),
    "same_suit": (False, True),
    "exact_win": (True, False),
    "santos": (0, 4, 8),
    "stopper_penalty": (0, 10),
    "handicap": range(0, 91, 3),
}

PRESETS = {
    "short": Preset("A match to 50 points", {"limit": 50}),
    "deck-108": Preset(
        "The draft's 108 cards: with 9s and 12s", {"values": tuple(sorted((*_VALUES, 9, 12)))}
    ),
    "uneven-deck": Preset(
        "150 number cards from -2 to 12, with few -2s and many 0s",
        {"values": tuple(range(-2, 13)), "counts": (5, 10, 15, *[10] * 12)},
    ),
    "advanced": Preset("The draft's advanced rule", {"same_suit": True}),
    "slow-calls": Preset(
        "Arriba and Stop each take a turn", {"arriba_costs_turn": True, "stop_costs_turn": True}
    ),
    "plain-finish": Preset(
        "The lowest total wins once anyone is over the limit", {"exact_win": False, "elimination": False}
    ),
}


def _counts(rules: Rules) -> Sequence[int]:
    return rules["counts"] or [rules["copies"]] * len(rules["values"])


def _why_deck_is_refused(rules: Rules) -> str | None:
    values, counts = rules["values"], _counts(rules)
    if len(counts) != len(values):
        return f"counts needs a number for each of the {len(values)} values {show(values)}, not {len(counts)}"
    if rules["counts"] and isinstance(values, Reordered):
        return f"with counts, write values in rising order, as {show(values)}, and counts in that same order"
    if sum(counts) > state.MAX_NUMBERS:
        return f"counts adds up to {sum(counts)} number cards, and the most is {state.MAX_NUMBERS}"
    points = LONE_SANTOS * rules["santos"]
    for value, count in zip(values, counts, strict=True):
        points += value * count
        if count % 2 and rules["same_suit"]:
            return f"same_suit needs even counts, half in each colour, but the value {value} has {count}"
    if points <= 0 and not rules["fixed_rounds"]:
        return f"the deck adds up to {points} points, so totals would not rise to the limit: set fixed_rounds"
    return None


def why_refused(rules: Rules, traits: Sequence[Rules]) -> str | None:
    handicaps = [seat["handicap"] for seat in traits]
    if why := _why_deck_is_refused(rules):
        return why
    if max(handicaps) >= rules["limit"] and not rules["fixed_rounds"]:
        return f"a handicap of {max(handicaps)} points is not below the limit of {rules['limit']}"
    needed = len(handicaps) * rules["levels"] * rules["columns"] + 2
    size = sum(_counts(rules)) + rules["santos"]
    if needed <= size:
        return None
    return (
        f"{len(handicaps)} players with {rules['levels']}×{rules['columns']} grids "
        f"need {needed} cards, but the deck has {size}"
    )


def why_extreme(rules: Rules, traits: Sequence[Rules]) -> str:
    """A round draws about as many cards as were dealt. What is reshuffled is what nobody wanted."""
    dealt = len(traits) * rules["levels"] * rules["columns"]
    left = sum(_counts(rules)) + rules["santos"] - dealt - 1
    return few_to_draw(left) if left < 0.6 * dealt else ""


def _lay_rules(shown: state.SantoskaRules, rules: Rules) -> None:
    """Options that others replace take the values in force, so that a strategy that reads them plays well."""
    shown.copies = sum(_counts(rules)) // len(rules["values"])
    if rules["fixed_rounds"]:
        shown.limit, shown.exact_win, shown.max_rounds = _NO_LIMIT, False, rules["fixed_rounds"]


def lay(blank: state.SantoskaState, rules: Rules) -> None:
    _lay_rules(blank.rules, rules)
    colours = 2 if rules["same_suit"] else 1
    counted = zip(rules["values"], _counts(rules), strict=True)
    numbers = [(value, count // colours) for value, count in counted for _ in range(colours)]
    deck: list[int] = []
    for card, (points, copies) in enumerate([(LONE_SANTOS, rules["santos"]), *numbers], state.SANTOS):
        blank.points[card], blank.copies[card] = points, copies
        deck += [card] * copies
    blank.card_limit = state.FIRST_NUMBER + len(numbers)
    blank.deck_size, blank.deck_points = len(deck), sum(blank.points[card] for card in deck)
    blank.deck[: len(deck)] = deck
    blank.neighbours[:CELLS] = _NEIGHBOURS
    for level in range(rules["levels"]):
        for column in range(rules["columns"]):
            blank.grid_cells |= only(cell_at(level, column))
