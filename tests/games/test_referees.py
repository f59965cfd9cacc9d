"""The kernels, their views and `greedy` agree with the referees, move by move."""

import pytest
from hypothesis import given, settings

from simulator import skipbo

from .audit import KITS, audit
from .drawn_tables import tables
from .tables import Table, of_kind

GREEDY, RANDOM = ["greedy"], ["random"]
TINY_DECK = {"copies": 2, "wilds": 1, "top_rank": 6, "stock": 3, "hand": 2}
BIGGEST_GRID = {"levels": 8, "columns": 8, "values": tuple(range(16)), "copies": 16, "santos": 24}


@pytest.mark.parametrize("count", [30, pytest.param(100, marks=pytest.mark.slow)])
@pytest.mark.parametrize("game", KITS)
def test_drawn_tables(game, count):
    @settings(max_examples=count)
    @given(tables(game))
    def agree(table):
        audit(table)

    agree()


def case(game, seats, changes, *happenings, traits=()):
    table = Table(game, seats, changes, list(traits))
    return pytest.param(table, set(happenings), id=f"{game}: {', '.join(happenings)}")


@pytest.mark.parametrize(
    ("table", "happenings"),
    [
        case("skipbo", GREEDY * 2, {}, "won", "reshuffle", "refill"),
        case("skipbo", GREEDY * 2, TINY_DECK, "stalled", "pass", "short hand"),
        case("skipbo", RANDOM * 2, TINY_DECK | {"stall_winner": "smallest_stock"}, "stall won", "shared win"),
        case("skipbo", RANDOM * 3, {"max_turns": 4, "forced_ones": True}, "capped", "forced one"),
        case("skipbo", RANDOM * 2, {"wilds": 48, "discard_wilds": False, "hand": 1, "stock": 3}, "pass"),
        case("skipbo", GREEDY * 2, {"recycle": "at_once", "stock": 8}, "reshuffle"),
        case("skipbo", GREEDY * 6, {"teams": True, "stock": 5}, "partner's stock", "partner's discards"),
        case("skipbo", GREEDY * 4, {"teams": True, "stock": 3, "target_score": 100}, "match won"),
        case(
            "skipbo", RANDOM * 4, {"teams": True, "forced_ones": True, "max_turns": 5}, "partner's forced one"
        ),
        case("skipbo", GREEDY * 2, {"target_score": 500, "max_turns": 1}, "match capped"),
        case(
            "skipbo",
            RANDOM * 2,
            TINY_DECK | {"stall_winner": "smallest_stock", "target_score": 20},
            "match won",
            "shared win",
        ),
        case(
            "skipbo",
            GREEDY * 2,
            {"copies": 24, "wilds": 48, "stock": 60, "hand": 10, "build_piles": 8, "discard_piles": 8},
            "won",
            traits=[{"handicap": 60}, {"handicap": 60}],
        ),
        case("skipbo", GREEDY * 8, {"teams": True}, "won", "partner's stock"),
        case(
            "skipbo",
            GREEDY * 8,
            {"copies": 24, "wilds": 48, "stock": 60, "max_turns": 5},
            "capped",
            "larger hand",
            traits=[{"handicap": -46, "extra_hand": 5}] * 7 + [{"handicap": 60}],
        ),
        case(
            "santoska",
            RANDOM * 3,
            {"fixed_rounds": 3, "limit": 10, "max_rounds": 1},
            "won",
            "played on over the limit",
        ),
        case(
            "santoska",
            GREEDY * 2,
            {"fixed_rounds": 1, "values": (-50, -2, 3), "counts": (2, 64, 6), "same_suit": True},
            "won",
            "negative score",
        ),
        case("santoska", GREEDY * 4, {"limit": 40}, "won", "sitting out"),
        case("santoska", RANDOM * 3, {"limit": 10}, "nobody left"),
        case("santoska", GREEDY * 4, {"limit": 25, "elimination": False}, "ended by the first over"),
        case("santoska", RANDOM * 3, {"limit": 10, "values": (0, 5), "columns": 2}, "exact", "shared win"),
        case("santoska", RANDOM * 2, {"max_rounds": 2, "max_turns": 1}, "capped", "unstopped"),
        case(
            "santoska",
            RANDOM * 3,
            {"max_turns": 3, "stopper_penalty": 9},
            "last turn beyond max_turns",
            "penalty",
        ),
        case("santoska", GREEDY * 2, {"santos": 24, "copies": 2, "max_rounds": 3}, "negative score"),
        case(
            "santoska", GREEDY * 2, {"values": (7, 8, 9), "copies": 4, "santos": 2, "limit": 30}, "reshuffle"
        ),
        case(
            "santoska", GREEDY * 2, {"limit": 30}, "forgetting", "span", traits=[{"forget": 0.2}, {"span": 5}]
        ),
        case("santoska", GREEDY * 2, BIGGEST_GRID | {"max_rounds": 1, "max_turns": 500}, "stopped"),
        case("santoska", RANDOM * 4, BIGGEST_GRID | {"same_suit": True}, "won", "reshuffle"),
        case("santoska", RANDOM * 8, {"limit": 60}, "sitting out", "span", traits=[{"span": 6}] * 8),
    ],
)
def test_rare_things_really_happen(table, happenings):
    assert any(happenings <= audit(table, deal) for deal in range(60))


@skipbo.strategy
def dawdler(view):
    for card in range(1, skipbo.WILD + 1):
        if view.in_hand(card) and view.pile_for(card) != skipbo.NO_PILE:
            return skipbo.play_hand(card, view.pile_for(card))
    return skipbo.discard(skipbo.highest(view.hand), 0)


def test_a_turn_of_over_1000_plays_caps_the_game():
    table = Table("skipbo", [dawdler] * 2, {"top_rank": 3, "copies": 1, "wilds": 48, "stock": 1, "hand": 10})
    assert "endless turn" in audit(table, jit=False, thorough=0)


@pytest.mark.parametrize(
    ("game", "kind", "field"),
    [
        ("skipbo", "play", "card"),
        ("skipbo", "discard", "seat"),
        ("santoska", "place", "replaced"),
        ("santoska", "arriba", "level"),
    ],
)
def test_a_referee_objects_to_a_doctored_record(game, kind, field):
    table = Table(game, GREEDY * 2)
    events, _ = table.record()
    of_kind(events, kind)[0][field] = 99
    with pytest.raises(AssertionError):
        KITS[game].referee(table.rules, table.all_traits, events).judge()
