"""A shared stock in Skip-Bo, and empty cells and swaps in Santoska."""

from collections import Counter
from itertools import accumulate, pairwise

import pytest

import simulator
from simulator.checks.conformance import conform
from simulator.core.harness import copy_of
from simulator.santoska import EMPTY, UNKNOWN, place, take

from .moments import among, moments_of
from .santoska.referee import score_of
from .tables import EXAMPLES, Table, of_kind

SHARING = (EXAMPLES / "rules/shared_stock.py",)
SWAPPING = (EXAMPLES / "rules/blind_swap.py",)
RESTOCKING = """
from simulator.skipbo import *

@rule.after_deal
@rule.before_turn
def meddle(table, rng):
    table.share_stock()
    if table.turn % 4 == 1:
        table.put_on_stock(table.me, table.take_from_draw_pile(), rng.below(2) == 1)
    if table.turn % 4 == 3:
        table.set_aside(table.take_from_stock(table.me))
"""
EMPTYING = """
from simulator.santoska import *

@rule.after_move
def meddle(table, rng):
    seat, level, column = rng.below(table.players), rng.below(table.levels), rng.below(table.columns)
    deed = rng.below(12) if table.is_playing(seat) else -1
    if deed == 0:
        table.remove_column(seat, column)
    if deed in (1, 2):
        table.remove(seat, level, column)
    if deed == 3:
        table.replace(seat, level, column)
    if deed == 4:
        table.swap(seat, level, column, table.me, table.level, 0)
    if deed == 5:
        table.hide(seat, level, column)
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    for name, text in {"restocking": RESTOCKING, "emptying": EMPTYING}.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
    return {path.stem: (path,) for path in folder.glob("*.py")}


def emptying(files, seats, **changes):
    rules = {"levels": 3, "copies": 4, "limit": 50, "max_turns": 15} | changes
    return Table("santoska", seats, rules, [{"forget": 0.1, "span": 4}], files=files["emptying"])


@pytest.mark.parametrize(("players", "teams"), [(2, False), (4, True)])
def test_the_side_that_plays_most_of_a_shared_stock_leads_and_wins(players, teams):
    table = Table(
        "skipbo", ["greedy"] * players, {"shared_stock": True, "stock": 7, "teams": teams}, files=SHARING
    )
    for deal in range(6):
        events, row = table.record(deal, jit=False)
        plays = [one["seat"] % 2 for one in of_kind(events, "play") if one["from"] == "stock"]
        leads = [*accumulate(1 - 2 * side for side in plays)]
        leaders = [lead > 0 for lead in leads if lead]
        assert len(plays) == 7 * players
        assert row["winners"] & 3 == (1 if leads[-1] > 0 else 2 if leads[-1] else 3)
        assert row["margin"] == abs(leads[-1])
        assert row["lead_changes"] == sum(one != two for one, two in pairwise(leaders))


def test_a_shared_stock_is_hidden_once_and_can_be_added_to(files):
    table = Table("skipbo", ["greedy"] * 3, {"stock": 3, "target_score": 40}, files=files["restocking"])
    conform(table.game, table.rules, table.all_traits, jit=False, enough=150)
    for turn in among(moments_of(table, 0, jit=False), "turn"):
        view, [[*covered, top]] = table.game.view_type(turn.state), turn.cards("stock")
        assert {(view.stock_size(seat), str(view.stock_top(seat))) for seat in range(3)} == {
            (len(covered) + 1, top.face.replace("W", "13"))
        }
        hands = sum(view.hand_size(seat) for seat in range(3) if seat != view.me)
        assert sum(map(view.unseen, range(1, 14))) == len(covered) + hands + view.draw_pile_size


def test_empty_cells_keep_a_games_promises(files):
    table = emptying(files, ["random"] * 3)
    conform(table.game, table.rules, table.all_traits, jit=False, enough=150)


def test_an_empty_cell_scores_nothing_takes_no_card_and_is_known_to_all(files):
    table, checked = emptying(files, ["random", "greedy"]), Counter()
    moments = [one for deal in range(3) for one in moments_of(table, deal, jit=False)]
    for end in among(moments, "round_end"):
        assert end.event["scores"] == [score_of(end.grid(seat)) for seat in range(2)]
    for moment in among(moments, "take", "place", "throw"):
        view = table.game.view_type(moment.state)
        grid = moment.grid(view.me)
        known = {cell: card for cell, card in grid.items() if view.card(*cell) != UNKNOWN}
        assert (view.known_score, view.unknown_cells) == (score_of(known), len(grid) - len(known))
        assert view.cards_above == sum(level > view.level for level, _ in grid)
        zones = table.game.scene(moment.state, view.me).zones
        hidden = sum(not card.up for zone in zones for group in zone.groups for card in group)
        assert sum(map(view.unseen, view.cards())) == hidden
        for column in range(3):
            is_empty = (view.level, column) not in grid
            move = take(column) if moment.kind == "take" else place(column)
            assert (view.card(view.level, column) == EMPTY) == is_empty
            assert bool(table.game.steps.fault_of(moment.state, move)) == is_empty
            assert (view.card_of(1 - view.me, 0, column) == EMPTY) == (
                (0, column) not in moment.grid(1 - view.me)
            )
            checked[is_empty] += 1
    assert min(checked[True], checked[False]) > 10


@pytest.mark.slow
def test_no_built_in_chooses_an_empty_cell(files):
    table = emptying(files, ["champion", "champion", "sniper", "counter", "greedy", "rusher"], copies=8)
    log = table.log(range(500))
    assert [log[f"overruled_{seat}"].sum() for seat in range(6)] == [0] * 6
    plain = table.batch(range(1), plain_rules=True)
    assert plain.play()
    assert all(log[name][0] == column[0] for name, column in plain.columns().items())


@pytest.mark.slow
def test_an_environment_masks_an_empty_cell(files):
    env, met = simulator.env("santoska", opponents="greedy", with_=files["emptying"][0]), 0
    observation, info = env.reset(seed=0)
    for _ in range(300):
        seen = dict(zip(env.feature_names, observation, strict=True))
        for column in range(3):
            if seen[f"card_of(0, {seen['level_of(0)']:.0f}, {column})"] == EMPTY:
                met += 1
                assert seen[f"offered_gain({column})"] == 0
                assert not any(
                    info["action_mask"][env.action_names.index(f"{verb}({column})")]
                    for verb in ("take", "place")
                )
        observation, _, is_over, _, info = env.step(info["action_mask"].argmax())
        if is_over:
            observation, info = env.reset()
    assert met > 10


def test_the_cards_and_the_empty_cells_must_fit(files):
    table = emptying(files, ["greedy"] * 2, values=tuple(range(16)), copies=16, santos=23)
    assert "at most 280 in all" in str(table.story(jit=False).batch.rules_error)


@pytest.mark.parametrize("asking", ["table.legal_move_count", "table.legal_move(0)"])
def test_a_hook_that_lists_the_moves_in_mid_move_changes_no_game(tmp_path, asking):
    text = f"from simulator.skipbo import rule\n@rule.before_move\ndef look(table):\n    {asking}\n"
    (path := tmp_path / "look.py").write_text(text)
    plain, ruled = (Table("skipbo", ["random"] * 2, {"stock": 3}, files=files) for files in ((), (path,)))
    assert ruled.log(range(3), False)["turns"].tolist() == plain.log(range(3), False)["turns"].tolist()


def test_a_swap_with_any_card_of_any_grid_is_one_move():
    rules = {"blind_swap": True, "levels": 3, "columns": 4, "max_rounds": 1, "max_turns": 12}
    table = Table("santoska", ["greedy"] * 5, rules, files=SWAPPING)
    state = next(one.state for one in table.story(jit=False).decisions if one.state.asker)
    state, steps = copy_of(state), table.game.steps
    moves = [steps.move_at(state, number) for number in range(steps.move_count(state))]
    assert len({*moves}) == 1 + 12 * 4 * 12
    last = 4 - (state.seat == 4)
    assert table.game.narrator.call(moves[-1]) == f"swap(2, 3, {last}, 2, 3)"
    assert not steps.fault_of(state, moves[-1])
    assert steps.fault_of(state, moves[-1]._replace(card=3))  # there is no such level


@pytest.mark.slow
def test_an_environment_numbers_the_swaps_of_its_own_grids():
    env = simulator.env("santoska", 3, with_=SWAPPING[0], rules={"blind_swap": True})
    assert sum(name.startswith("swap(") for name in env.action_names) == 6 * 3 * 6
