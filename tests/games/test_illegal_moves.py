"""A kernel ends a game at a move exactly when the referee calls it illegal, and narration reports it."""

from dataclasses import replace
from itertools import product

import pytest

from simulator import santoska, skipbo
from simulator.core.steps import CHOSEN
from simulator.games import find_game

from .accessors import legal_moves
from .audit import KITS
from .refereeing import IllegalMove
from .tables import Table

APIS = {"skipbo": skipbo, "santoska": santoska}
RULES = {
    "skipbo": [
        (2, {"stock": 5, "wilds": 48, "discard_wilds": False, "wild_on_wild": False, "forced_ones": True}),
        (4, {"stock": 2, "teams": True}),
    ],
    "santoska": [
        (2, {}),
        (3, {"stop_costs_turn": True, "stop_anywhere": True}),
        (2, {"stop_costs_turn": True}),
    ],
}


EMPTY_CELL = "no card may go in an empty cell (view.card gives EMPTY)"  # which only a rule file can make


def chances_to_break_rules(game):
    """For each rule: a table of random players, a deal, a moment in it and a move that breaks it then."""
    found = {}
    for (seats, rules), deal in product(RULES[game], range(2)):
        table = Table(game, ["random"] * seats, rules | {"max_turns": 20})

        def watch(notice, state, table=table, deal=deal):
            view = table.game.view_type(state)
            if notice == CHOSEN and view.moves_made < 60:
                for move in set(KITS[game].truth.candidates(view)) - set(legal_moves(view)):
                    found.setdefault(
                        table.game.broken_rules[table.game.steps.fault_of(state, move)],
                        (table, deal, view.moves_made, move),
                    )

        table.record(deal, watch=watch)
    return found


def blunderer(game, moment, move):
    """Plays as `random` does, up to a moment."""

    @APIS[game].strategy
    def blunder(view, rng):
        return move if view.moves_made == moment else view.legal_move(rng.below(view.legal_move_count))

    return blunder


@pytest.mark.parametrize("game", APIS)
def test_every_rule_is_enforced_and_reported(game):
    chances = chances_to_break_rules(game)
    assert set(chances) == set(find_game(game).broken_rules.values()) - {EMPTY_CELL}
    for rule, (table, deal, moment, move) in chances.items():
        faulty = replace(table, seats=[blunderer(game, moment, move)] * len(table.seats))
        events, row = faulty.record(deal, jit=False)
        assert (row, events[-1]["rule"]) == (None, rule)
        check_ending(faulty, events, move, deal)


def test_a_card_for_an_empty_cell_is_refused_and_reported(tmp_path):
    rule = "@rule.after_deal\ndef gap(table, seat):\n    table.remove(seat, 0, 1)\n"
    (file := tmp_path / "gap.py").write_text(f"from simulator.santoska import rule\n{rule}")
    blunder = blunderer("santoska", 0, APIS["santoska"].take(1))
    events, row = Table("santoska", [blunder] * 2, files=(file,)).record(jit=False)
    assert (row, events[-1]["rule"]) == (None, EMPTY_CELL)


def check_ending(table, events, move, deal=0):
    kit = KITS[table.game_name]
    referee = kit.referee(table.rules, table.all_traits, events)
    with pytest.raises(IllegalMove):
        referee.judge()
    assert not referee.events
    assert move not in map(kit.truth.Truth(referee).api_move, referee.legal_moves())
    assert eval(events[-1]["move"], vars(APIS[table.game_name]).copy()) == move
    told = " ".join(" ".join(table.story(deal, jit=False).lines()).split())
    assert f"tries {events[-1]['move']}, which is illegal: {events[-1]['rule']}" in told


@pytest.mark.parametrize(
    ("game", "move", "rule"),
    [
        ("skipbo", skipbo.play_hand(2**62, 0), "not in the hand"),
        ("skipbo", skipbo.play_stock(-(2**63)), "no such build pile"),
        ("skipbo", skipbo.play_discard(2**32, 0), "no such discard pile"),
        ("skipbo", skipbo.play_discard(0, 0), "is empty"),
        ("skipbo", skipbo.play_stock(0, partner=True), "no partners"),
        ("skipbo", skipbo.pass_turn(), "nobody may pass"),
        ("skipbo", santoska.draw(), "not a Skip-Bo move"),
        ("santoska", santoska.take(2**32), "no such column"),
        ("santoska", santoska.place(0), "none has been drawn"),
        ("santoska", santoska.arriba(), "one earlier turn"),
        ("santoska", santoska.carry_on(), "no passing"),
        ("santoska", skipbo.pass_turn(), "not a Santoska move"),
    ],
)
def test_the_kernel_names_the_rule_that_a_first_move_breaks(game, move, rule):
    table = Table(game, [APIS[game].strategy(lambda view: move)] * 2)
    batch = table.batch(range(1), jit=False)
    assert not batch.play()
    assert rule in table.game.broken_rules[batch.harness.fault]
    events, _ = table.record(jit=False)
    assert rule in events[-1]["rule"]
    check_ending(table, events, move)
