"""Skip-Bo's rule options, and what follows from them."""

from collections.abc import Sequence

from ...core.game import Preset, Rules
from ...core.options import SLIP, Option, amount, few_to_draw, switch, worded
from . import state
from .piles import gather_deck

PLAYERS = Option("players", 2, "The number of players", 2, state.MAX_SEATS)

_OPTIONS = (
    Option("stock", 30, "The deal size", 1, 60, default_by_players={5: 20, 6: 20, 7: 15, 8: 12}),
    Option("hand", 5, "Cards in a full hand", 1, state.MAX_HAND),
    Option("build_piles", 4, "Shared build piles", 1, state.MAX_PILES),
    Option("discard_piles", 4, "Discard piles for each player", 1, state.MAX_PILES),
    Option("copies", 12, "Cards of each rank", 1, state.MAX_COPIES),
    Option("wilds", 18, "Wild cards", 0, state.MAX_WILDS),
    Option("top_rank", 12, "The rank that finishes a build pile", 3, state.MAX_RANK),
    Option("refill", True, "Playing the last hand card earns a new hand at once"),
    Option(
        "recycle",
        "when_empty",
        "When finished piles are shuffled into the draw pile",
        choices=("when_empty", "at_once"),
    ),
    Option("discard_wilds", True, "A wild may be discarded", met_by="random"),
    Option("wild_on_wild", True, "A wild may go on a build pile whose top card is a wild"),
    Option("forced_ones", False, "A turn may not end while a numbered 1 can be played", met_by="random"),
    Option(
        "stall_winner", "none", "Who wins a stalled game", choices=("none", "smallest_stock"), met_by="random"
    ),
    Option("teams", False, "Partners sit opposite and share stocks and discards; 4, 6 or 8 players"),
    Option("target_score", 0, "Above 0, a match to this many points; 500 is usual", 0, 5000),
    Option("max_turns", 500, "Turns for each player after which a game is capped", 1, 10_000),
)

OPTIONS = worded(
    _OPTIONS,
    stock=amount("cards in a stock", "{}-card stocks"),
    hand=amount("cards in a hand", "{}-card hands"),
    build_piles=amount("build piles", "{} build pile(s)"),
    discard_piles=amount("discard piles", "{} discard pile(s)"),
    copies=amount("cards of each rank", "{} card(s) of each rank"),
    wilds=amount("wild cards", "{} wild card(s)", "no wild cards"),
    top_rank=amount("top rank", "piles built up to {}"),
    refill=switch("an emptied hand refilled at once", "no refill of an emptied hand"),
    recycle={
        "title": "finished piles shuffled back",
        "when_empty": "finished piles set aside until needed",
        "at_once": "finished piles shuffled back at once",
    },
    discard_wilds=switch("wilds allowed as discards", "no discarding of wilds"),
    wild_on_wild=switch("a wild allowed on a wild", "no wild on a wild"),
    forced_ones=switch("forced 1s", "no forced 1s"),
    stall_winner={
        "title": "winner of a stalled game",
        "none": "no winner in a stalled game",
        "smallest_stock": "the smallest stock winning a stalled game",
    },
    teams=switch("partners", "no partners"),
    target_score=amount("points to win a match", "a match to {} points", "a single game"),
    max_turns=amount("most turns each", "at most {} turn(s) each"),
)

_TRAITS = (
    SLIP,
    Option("handicap", 0, "Extra stock cards; below 0, fewer", -59, 60),
    Option("extra_hand", 0, f"Extra cards in a full hand, up to {state.MAX_HAND} in all", 0, 5),
)

TRAITS = worded(
    _TRAITS,
    handicap=amount("extra stock cards", "{} extra stock card(s)", "no extra stock cards")
    | {"-": "{} stock card(s) fewer"},
    extra_hand=amount("extra cards in hand", "{} extra card(s) in hand", "no extra cards in hand"),
)

# All of it can be played with one ordinary deck.
DESIGN_SPACE = {
    "stock": (5, 8, 10, 12, 15, 20, 25, 30),
    "hand": range(3, 8),
    "discard_piles": range(2, 6),
    "wilds": (0, 6, 12, 18),
    "build_piles": range(3, 6),
    "refill": (True, False),
    "handicap": range(-18, 13),
}

PRESETS = {
    "short": Preset("A short game", {"stock": 10}),
    "partners": Preset("Two teams of two", {"teams": True, "players": 4}),
    "match": Preset("A match to 500 points", {"target_score": 500}),
    "strict": Preset(
        "Three common restrictions", {"discard_wilds": False, "wild_on_wild": False, "forced_ones": True}
    ),
    "no-refill": Preset("An emptied hand waits for the next turn", {"refill": False}),
}


def why_refused(rules: Rules, traits: Sequence[Rules]) -> str | None:
    handicaps = [seat["handicap"] for seat in traits]
    extra_hands = [seat["extra_hand"] for seat in traits]
    players, size = len(handicaps), rules["top_rank"] * rules["copies"] + rules["wilds"]
    if rules["teams"] and players not in (4, 6, 8):
        return f"partners need 4, 6 or 8 players, not {players}"
    if rules["stock"] + min(handicaps) < 1:
        return (
            f"a stock must keep at least 1 card, and a handicap takes {-min(handicaps)} of {rules['stock']}"
        )
    if (largest := rules["hand"] + max(extra_hands)) > state.MAX_HAND:
        return f"a hand holds at most {state.MAX_HAND} cards, and hand with extra_hand makes {largest}"
    given = sum(handicaps) + sum(extra_hands)
    needed = players * (rules["stock"] + rules["hand"]) + given
    if needed <= size:
        return None
    extra = f", and {given} handicap cards," if given else ""
    return (
        f"{players} players with stock {rules['stock']} and hand {rules['hand']}{extra} "
        f"need {needed} cards, but the deck has {size}"
    )


def why_extreme(rules: Rules, traits: Sequence[Rules]) -> str:
    """With too few cards left to finish two piles, games begin to stall."""
    dealt = sum(rules["stock"] + rules["hand"] + seat["handicap"] + seat["extra_hand"] for seat in traits)
    left = rules["top_rank"] * rules["copies"] + rules["wilds"] - dealt
    return few_to_draw(left) if left < 2 * rules["top_rank"] else ""


def sides(rules: Rules, players: int) -> tuple[int, ...]:
    return tuple(seat % (players // 2) if rules["teams"] else seat for seat in range(players))


def lay(blank: state.SkipBoState, rules: Rules) -> None:
    blank.rules.recycle_at_once = rules["recycle"] == "at_once"
    blank.rules.smallest_stock_wins = rules["stall_winner"] == "smallest_stock"
    blank.ranks[:] = range(1, state.MAX_RANK + 1)
    gather_deck(blank)
