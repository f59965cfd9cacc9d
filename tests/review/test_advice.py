"""Advice and reviews say what the games show, and no more."""

import copy
import random
from pathlib import Path

import numpy as np
import pytest

import simulator
from benchmarks.calibration import forecasts
from simulator.core.harness import copy_of
from simulator.review import mistakes as reviewing
from simulator.review.advice import advice_on, strongest_evaluator
from simulator.review.evaluator import Evaluator, MoveBudget, with_good_players
from simulator.review.results import Results
from simulator.review.rollouts import WIN
from simulator.review.story import MoveMade
from simulator.santoska import take
from simulator.skipbo import discard
from tests.games.tables import EXAMPLES, Table

from .test_files import read, starter

QUICK = MoveBudget(300_000)


def skipbo(build, hand, top, discards="[]", rules="", size=1, top_of_file=""):
    return read(
        f'game = "skipbo"\n{top_of_file}\nbuild = {build}\nhand = "{hand}"\n[rules]\n{rules}\n'
        f"[[players]]\nstock_top = {top}\nstock_size = {size}\ndiscards = {discards}\n"
        "[[players]]\nstock_top = 1\nstock_size = 2"
    )


def advised(setup, state):
    return advice_on(Evaluator(setup, 2), state, QUICK)


def can_go_out(needs, hand, piles, top):
    """The slow and obvious way. It draws no card."""
    if top in needs:
        return True
    sources = [(card, hand[:at] + hand[at + 1 :], piles) for at, card in enumerate(hand)]
    sources += [
        (one[-1], hand, [*piles[:at], one[:-1], *piles[at + 1 :]]) for at, one in enumerate(piles) if one
    ]
    return any(
        can_go_out([*needs[:at], need % 12 + 1, *needs[at + 1 :]], rest, left, top)
        for card, rest, left in sources
        for at, need in enumerate(needs)
        if card in (need, "W")
    )


def test_the_search_finds_a_win_exactly_when_the_cards_in_sight_give_one():
    dice, found, evaluator = random.Random(0), [], None
    for _ in range(150):
        build, top = [dice.randrange(6) for _ in range(2)], dice.randint(7, 11)
        hand = dice.sample([*range(1, 11), "W"], dice.randint(1, 4))
        piles = [sorted(dice.sample(range(1, 11), 2), reverse=dice.random() < 0.8) for _ in range(4)]
        setup, state = skipbo(build, " ".join(map(str, hand)), top, piles, "build_piles = 2")
        evaluator = evaluator or Evaluator(setup, 1)
        lines, is_whole = evaluator.sure_lines(state, evaluator.legal_moves(state), WIN)
        assert is_whole
        assert bool(lines) == can_go_out([height + 1 for height in build], hand, piles, top)
        found.append(bool(lines))
    assert 20 < sum(found) < 130


def test_a_long_win_that_the_assumed_player_would_miss():
    Path("p.toml").write_text(
        'game = "skipbo"\nbuild = [0, 0, 0, 0]\nhand = "1 1 2 W 12"\n[[players]]\nstock_top = 9\n'
        "stock_size = 1\ndiscards = [[8, 2], [7, 3], [6, 1], [5]]\n"
        "[[players]]\nstock_top = 1\nstock_size = 1",
        encoding="utf-8",
    )
    advice = simulator.advise("p.toml", "greedy", precision=5)
    assert (advice.moves[0].win_rate, advice.moves[0].wins_this_turn) == (1, True)
    assert advice.line[-1]["move"].startswith("play_stock")
    assert advice.verdict[0].startswith("You can win in this turn: play 1")
    assert "everyone plays like greedy" in advice.verdict[-1]
    assert all(one.high - one.low <= 0.1 for one in advice.moves)


def test_a_hidden_card_is_no_sure_win():
    advice = advised(*skipbo([3, 0, 0, 0], "4", 5, size=2))
    assert not any(one.wins_this_turn for one in advice.moves)
    assert advice.line == advice.line[:1]
    assert advice.moves[0].move == "play_hand(4, 0)"


def test_it_goes_out_in_a_match_that_is_not_yet_won():
    setup, state = skipbo([0] * 4, "1 1 2 W 12", 9, "[[8, 2], [7, 3], [6, 1], [5]]", "target_score = 100", 1)
    advice = advice_on(Evaluator(setup, 2), state, MoveBudget(2_000_000))
    assert advice.line[-1]["move"].startswith("play_stock")
    assert not advice.moves[0].wins_this_turn


@pytest.mark.slow
def test_a_rule_file_can_take_the_win_away():
    rule = f'with = "{(EXAMPLES / "rules/late_wilds.py").as_posix()}"'
    for wild_from, wins in ((1, True), (4, False)):
        advice = advised(*skipbo([0] * 4, "1 W 9", 3, rules=f"wild_from = {wild_from}", top_of_file=rule))
        assert advice.moves[0].wins_this_turn == wins
        assert len([one for one in advice.moves if one.move.startswith("play_hand(1,")]) == 1


def test_a_santoska_win_on_the_exact_limit():
    setup, state = read(
        'game = "santoska"\nopen = 8\n[rules]\nlast_turn = false\n'
        "[[players]]\ngrid = [[1, 2, 3], [4, 5, 0]]\ntotal = 77\n[[players]]\ntotal = 5"
    )
    assert [step["move"] for step in advised(setup, state).line] == ["take(2)", "stop()"]


AIM = """game = "santoska"
open = 7
{rules}
[[players]]
grid = [[15, 15, 10], [6, 6, 10]]
total = 87
[[players]]
grid = [[5, "kept", "?"], [5, 1, "?"]]
total = 45
"""


@pytest.mark.parametrize("player", [None, "counter"])
def test_a_win_on_the_exact_limit_after_the_others_last_turn(player):
    Path("aim.toml").write_text(AIM.format(rules=""), encoding="utf-8")
    advice = simulator.advise("aim.toml", player, precision=5)
    assert [step["move"] for step in advice.line] == ["take(0)", "stop()"]
    assert (advice.moves[0].win_rate, advice.moves[0].wins_this_turn) == (1, False)
    assert advice.assumed == [player or "champion"] * 2
    assert f"everyone plays like {player or 'champion'}" in advice.verdict[-1]


@pytest.mark.usefixtures("quick_reviews")
def test_a_review_finds_a_missed_win_on_the_exact_limit():
    setup, state = read(AIM.format(rules=""))
    decisions = [MoveMade(copy.copy(state), take(2), 0)]
    found = reviewing.review(Evaluator(with_good_players(setup), 2), decisions, 0, "me")
    [mistake] = found.mistakes
    assert (mistake.better[-1]["move"], mistake.before) == ("stop()", 1)
    assert "champion" in found.assumed


def test_a_game_too_long_for_the_expert_is_left_to_the_good_player():
    setup, state = skipbo([0] * 4, "3 5 7 9", 11, size=30)
    for moves, player in ((35_000_000, "champion"), (100_000, "planner")):
        assert strongest_evaluator(setup, state, MoveBudget(moves), 1).labels == [player] * 2


def test_the_first_strategy_is_the_one_of_the_seat_to_move():
    Path("aim.toml").write_text(AIM.format(rules="seat = 1"), encoding="utf-8")
    advice = simulator.advise("aim.toml", ["counter", "greedy"], precision=20)
    assert advice.assumed == ["greedy", "counter"]
    assert "you play like counter, and the other like greedy" in advice.verdict[-1]
    assert advice.moves[0].win_rate == 1


def test_equivalent_moves_are_shown_once_and_none_is_lost():
    setup, state = skipbo([0, 0, 4, 4], "1 5 9 9", 11, "[[], [7], [7], []]", size=9)
    advice = advised(setup, state)
    same = {one.move: one.same_as for one in advice.moves}
    assert len(same) == 2 + 3 * 2
    assert same["play_hand(5, 2)"] == ["play_hand(5, 3)"]
    assert same["discard(9, 1)"] == ["discard(9, 2)"]
    assert len(same) + sum(map(len, same.values())) == len(Evaluator(setup, 1).legal_moves(state))


def test_the_answer_owes_nothing_to_the_threads_or_the_true_hidden_cards():
    setup, state = read(starter("santoska"))
    other = copy_of(state)
    setup.game.steps.imagine(other, 0, 99)
    assert bytes(other) != bytes(state)
    assert advice_on(Evaluator(setup, 1), state, QUICK) == advice_on(Evaluator(setup, 3), other, QUICK)


def test_few_games_are_too_close_to_call_and_a_plain_blunder_is_not():
    setup, state = skipbo([3, 0, 0, 0], "9 10", 4, size=3)
    assert "too close to call" in advice_on(Evaluator(setup, 1), state, MoveBudget(0)).verdict[0]
    assert advised(setup, state).verdict[0].startswith("The best move is to play 4 from the stock")


def test_intervals_cover_even_rare_wins():
    dice = np.random.default_rng(0)
    for share in (0.002, 0.03, 0.5):
        wins = (dice.random((2, 2000, 200)) < share).astype(float)
        one, other = ([Results(row, np.zeros(200, bool), has_payoff=False) for row in rows] for rows in wins)
        assert np.mean([found.mean.low <= share <= found.mean.high for found in one]) > 0.92
        assert np.mean([not found.excludes_zero() for found in map(Results.gain_on, one, other)]) > 0.93


@pytest.mark.slow
@pytest.mark.parametrize("game", ["skipbo", "santoska"])
def test_chances_given_to_real_positions_come_true(game):
    given, won = forecasts(game, {}, 800).T
    for band in (given < 0.4, given > 0.6):
        assert won[band].mean() == pytest.approx(given[band].mean(), abs=0.06)


@pytest.fixture
def quick_reviews(monkeypatch):
    monkeypatch.setattr(reviewing, "_SIFTING_MOVES", 1_000_000)
    monkeypatch.setattr(reviewing, "_JUDGING_MOVES", 2_000_000)


@pytest.mark.usefixtures("quick_reviews")
def test_a_review_finds_a_planted_blunder_whatever_the_hidden_cards_were():
    setup, state = skipbo([3, 0, 0, 0], "9 10", 4, size=2)
    other = copy_of(state)
    setup.game.steps.imagine(other, 0, 99)
    blunder = discard(9, 0)
    found, again = (
        reviewing.review(Evaluator(setup, 2), [MoveMade(copy.copy(one), blunder, 0)], 0, "me")
        for one in (state, other)
    )
    [mistake] = found.mistakes
    assert mistake.better[0]["move"] == "play_stock(0)"
    assert 0 < mistake.low < mistake.lost < mistake.high
    assert again == found


@pytest.mark.slow
@pytest.mark.usefixtures("quick_reviews")
def test_a_review_finds_no_blunder_in_a_game_of_pure_luck():
    Path("luck.py").write_text(
        """
from simulator.kit import Game, State, ints

class Tosses(State):
    points = ints(2)

game = Game("Luck", Tosses, players=2)

@game.move
def toss(table, state, rng, coin):
    state.points[table.me] += (rng.below(1 << 20) >> coin) & 1
    if state.points[table.me] == 8:
        table.win(table.me)
    table.end_turn()

@game.offer
def coins(table):
    for coin in range(6):
        table.offer(toss(coin))
""",
        encoding="utf-8",
    )
    table = Table(str(Path("luck.py").resolve()), ["random"] * 2)
    evaluator = Evaluator(with_good_players(table.setup), 2)
    reviews = [reviewing.review(evaluator, table.story(deal).decisions, 0, "me") for deal in range(12)]
    assert sum(len(one.mistakes) for one in reviews) <= 1
    assert min(one.decisions for one in reviews) >= 8


@pytest.mark.usefixtures("quick_reviews")
def test_the_commands(cardsim):
    assert cardsim("run skipbo -s random -s greedy --rule stock=5 --games 10 --out run").status == 0
    review = cardsim("replay run --review random --json").json
    assert review["label"] == "random"
    assert 1 <= len(review["mistakes"]) <= 3
    assert "  Better: " in cardsim("replay run --review random").out
    Path("p.toml").write_text(cardsim("replay run --deal 1 --position 3").out, encoding="utf-8")
    moves = cardsim("advise p.toml --precision 5 --json -s planner -s greedy").json["moves"]
    assert [one["win_rate"] for one in moves] == sorted((one["win_rate"] for one in moves), reverse=True)
    assert (
        "you play like planner, and the other like greedy"
        in cardsim("advise p.toml --precision 9 -s planner -s greedy").out
    )
    assert "The turn" in cardsim("replay run --deal 1 --position 9999").err
