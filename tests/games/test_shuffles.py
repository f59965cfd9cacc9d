"""Shuffles and draws are uniform, and depend on the seed, the deal and the round alone."""

from collections import Counter
from itertools import pairwise, permutations, product

import pytest

from .chance import assert_proportional
from .santoska.referee import deck_of
from .tables import Table, of_kind


def events_of(table, deals, kind):
    return [event for deal in range(deals) for event in of_kind(table.record(deal)[0], kind)]


def skipbo_decks(changes, matches):
    # A match of one-turn games is a quick way to 200 deals.
    rules = {"stock": 1, "hand": 1, "max_turns": 1, "target_score": 5000} | changes
    deals = events_of(Table("skipbo", ["random"] * 2, rules), matches, "deal")
    return [(*deal["stocks"][0], *deal["stocks"][1], *deal["draw_pile"]) for deal in deals]


def test_every_order_of_a_small_deck_is_as_likely():
    # Five cards take more than one random word.
    decks = skipbo_decks({"top_rank": 5, "copies": 1, "wilds": 0}, matches=20)
    assert_proportional(Counter(decks), dict.fromkeys(permutations(range(1, 6)), 1))


def test_each_position_of_the_full_deck_holds_each_card_as_often():
    counts = Counter(pair for deck in skipbo_decks({}, matches=8) for pair in enumerate(deck))
    copies = dict.fromkeys(range(1, 13), 12) | {"wild": 18}
    # Every other position, since a whole deck always has its exact share of each card.
    assert_proportional(
        {key: count for key, count in counts.items() if key[0] % 2},
        {(position, card): copies[card] for position in range(1, 162, 2) for card in copies},
    )


def test_consecutive_deals_and_seeds_are_unrelated():
    def top_card(seed, deal):
        rules = {"top_rank": 4, "copies": 2, "wilds": 0, "stock": 1, "hand": 1, "max_turns": 1}
        return Table("skipbo", ["greedy"] * 2, rules, seed=seed).record(deal)[0][0]["stocks"][0][0]

    for cards in ([top_card(0, deal) for deal in range(600)], [top_card(seed, 0) for seed in range(600)]):
        assert_proportional(Counter(pairwise(cards)), dict.fromkeys(product(range(1, 5), repeat=2), 1))


def test_a_finished_pile_comes_back_in_any_order():
    rules = {"top_rank": 3, "copies": 3, "wilds": 0, "stock": 2, "hand": 2, "max_turns": 6}
    piles = [
        tuple(event["draw_pile"])
        for event in events_of(Table("skipbo", ["greedy"] * 2, rules), 600, "reshuffle")
    ]
    assert_proportional(Counter(p for p in piles if len(p) == 3), dict.fromkeys(permutations((1, 2, 3)), 1))


def test_santoska_deals_and_draws_each_card_as_often_as_the_deck_has_it():
    table = Table("santoska", ["random"] * 2, {"same_suit": True, "santos": 9, "max_turns": 2, "limit": 1000})
    counts = Counter()
    for event in (event for deal in range(60) for event in table.record(deal)[0]):
        if event["event"] == "deal":
            cards = [event["open_card"], *(card for grid in event["grids"] for row in grid for card in row)]
            counts.update(enumerate(cards))
        elif event["event"] == "draw":
            counts["drawn", event["card"]] += 1
    deck = deck_of(table.rules)
    for places in (range(13), ["drawn"]):
        chosen = {key: count for key, count in counts.items() if key[0] in places}
        assert_proportional(chosen, {(place, card): deck[card] for place in places for card in deck})


def _shuffles(table):
    """Each round's deal, and in Santoska its first draws."""
    rounds = []
    for event in table.record()[0]:
        if event["event"] == "deal":
            rounds.append([event.get(key) for key in ("stocks", "draw_pile", "grids", "open_card")])
        elif event["event"] == "draw" and "card" in event:
            rounds[-1].append(event["card"])
    return rounds


@pytest.mark.parametrize(
    ("game", "rules", "traits"),
    [
        ("skipbo", {"stock": 4, "target_score": 100}, {"slip": 0.3}),
        (
            "santoska",
            {"limit": 1000, "max_rounds": 3, "max_turns": 9},
            {"slip": 0.3, "forget": 0.2, "span": 4},
        ),
    ],
)
def test_dice_and_traits_never_change_the_cards(game, rules, traits):
    careful = _shuffles(Table(game, ["greedy"] * 2, rules))
    erratic = _shuffles(Table(game, ["random", "greedy"], rules, [traits, traits]))
    assert min(len(careful), len(erratic)) >= 3
    assert careful[0] != careful[1]
    for one, other in zip(careful, erratic, strict=False):
        assert one[: len(other)] == other[: len(one)]
