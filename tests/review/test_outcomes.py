"""Draws, payoffs, teams, play together or alone, and players who are out."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simulator
from simulator.cli.cards import show_advice
from simulator.review import mistakes, page
from simulator.review.advice import advice_on
from simulator.review.evaluator import Evaluator, MoveBudget
from simulator.review.results import Results
from simulator.review.story import result_of
from tests.games.tables import Table

pytestmark = pytest.mark.slow
GAMES = {path.stem: str(path) for path in (Path(__file__).parent / "endings").glob("*.py")}


@pytest.fixture(autouse=True)
def few_worlds(monkeypatch):
    monkeypatch.setattr(page, "_CURVE_MOVES", 100_000)
    monkeypatch.setattr(mistakes, "_SIFTING_MOVES", 100_000)
    monkeypatch.setattr(mistakes, "_JUDGING_MOVES", 100_000)


def advised(game, seats, marks=()):
    table = Table(GAMES[game], seats)
    evaluator, state = Evaluator(table.setup, 1), table.story(0, False).decisions[0].state
    for cell in marks:
        [move] = (one for one in evaluator.legal_moves(state) if one.target == cell)
        state = evaluator.after(state, move)
    return advice_on(evaluator, state, MoveBudget(1e9, 4000))


def played(game, strategies, games=20, **options):
    return simulator.run(GAMES[game], strategies, games=games, seats="fixed", **options)


def page_of(replay):
    text = replay.write_html("game.html").read_text("utf-8")
    return json.loads(re.search('type="application/json">(.*?)</script>', text)[1])


def test_advice_tells_a_draw_from_a_win(capsys):
    # X O X / X O . / O X . is drawn wherever O plays.
    advice = advised("noughts", ["random"] * 2, [0, 1, 2, 4, 3, 6, 7])
    assert [(one.win_rate, one.draw_rate, one.wins_this_turn) for one in advice.moves] == [
        (0.5, 1, False)
    ] * 2
    assert "You win 0% of games (100% drawn)." in advice.verdict[0]
    show_advice(advice)
    assert re.search(r"Drawn +Share of the win.*100% +50%", capsys.readouterr().out, re.DOTALL)


def test_partners_have_their_sides_chance():
    advice = advised("pairs", ["random"] * 10)
    assert [(one.move, one.win_rate, one.wins_this_turn) for one in advice.moves] == [
        ("claim()", 1, True),
        ("agree()", 0.5, False),
    ]


def test_advice_goes_by_the_payoff(capsys):
    advice = advised("wager", ["timid"] * 2)
    for move, (call, payoff) in zip(
        advice.summary["moves"], [("long_shot()", 2), ("safe()", -1)], strict=True
    ):
        assert (move["move"], "win_rate" in move) == (call, False)
        assert move["low"] < payoff < move["high"] < move["low"] + 1
    assert re.match(r"The best move is to long shot. You then expect a payoff of \+[12]\.", advice.verdict[0])
    show_advice(advice)
    assert "%" not in capsys.readouterr().out.replace("95% interval", "")


@pytest.mark.parametrize(("players", "words"), [(1, "You then win 7"), (2, "The table then wins 5")])
def test_advice_gives_the_whole_tables_chance(players, words):
    advice = advised("bridge", ["wader"] * players)
    assert advice.moves[0].low < 0.75**players < advice.moves[0].high
    assert words in advice.verdict[0]
    assert f"{'everyone plays' if players > 1 else 'you play'} like wader, over" in advice.verdict[-1]


def test_intervals_of_a_lopsided_payoff_cover_it():
    paid = np.where(np.random.default_rng(0).random((2000, 200)) < 0.03, 97.0, -3.0)
    means = [Results(one, np.zeros(200, bool), has_payoff=True).mean for one in paid]
    assert np.mean([not one.excludes_zero() for one in means]) > 0.93


def test_a_drawn_game_is_told_reviewed_and_drawn():
    replay = simulator.replay(played("chairs", ["dove", "roller"], players=4))
    assert replay.events[-1]["outcome"] == "drawn"
    assert result_of(replay._story) == "The game is drawn."
    assert page_of(replay)["curve"][-1][1] == [0, 0, 0, 0, 100, 0]

    [mistake] = simulator.replay(played("pairs", "random"), outcome="drawn").review("random").mistakes
    assert mistake.words["Chance"].startswith("0% to win (100% drawn) after the move played, 100% after")
    assert mistake.lost == 0.5


def test_payoffs_are_told_reviewed_and_drawn():
    replay = simulator.replay(played("wager", ["Ann=timid", "Ben=timid"]), lost_by="Ben")
    assert "Payoff: Ann (seat 0) gets +1 and Ben (seat 1) gets -1." in replay.story
    review = replay.review("Ann")
    assert review.mistakes[0].lost == pytest.approx(3, abs=0.3)  # three standard errors
    assert "%" not in review.text
    data = page_of(replay)
    assert (data["heading"], data["unit"], data["curve"][-1][1]) == ("Payoff to expect", "", [1, -1])
    assert data["curve"][0][1] == pytest.approx([-1, 1], abs=0.3)


def test_a_game_that_all_lose_is_lost_by_each():
    replay = simulator.replay(played("bridge", ["jumper", "wader"]), lost_by="wader")
    assert result_of(replay._story) == "The game is lost by the whole table."
    assert "for the table to win" in replay.review("jumper").text
    data = page_of(replay)
    assert (data["legend"], data["curve"][-1][1][0]) == (["The table"], 0)
    assert data["curve"][0][1][0] == pytest.approx(56, abs=3)


def test_ten_seats_have_their_chances_until_they_are_out():
    run = played("chairs", "roller", players=10, games=60)
    replay = simulator.replay(run, deal=int(simulator.load(run).query("winners == 512")["deal"].iloc[0]))
    outs = [seat for event in replay.events if event["event"] == "out" for seat in event["seats"]]
    assert sorted(outs) == [*range(9)]
    assert replay.story.count(") is out.") == 9
    data = page_of(replay)
    assert data["curve"][-1][1][:10] == [0] * 9 + [100]
    for frame, percents in data["curve"]:
        assert [seat for seat in range(10) if not percents[seat]] == data["frames"][frame]["out"]


def test_one_may_play_alone(cardsim, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: "w")
    assert re.search(r"The game is (won|lost) by me\.", cardsim("play", GAMES["bridge"], "--seed", 0).out)


def test_searcher_takes_a_draw_rather_than_a_loss_and_plays_for_chips():
    log = simulator.load(played("chairs", ["searcher:base=roller", "roller"], players=4))
    assert (log["outcome"] == "drawn").mean() > 0.5  # since the first to roll is the likeliest to go out
    log = simulator.load(played("wager", ["searcher:base=timid", "timid"]))
    assert set(log["payoff_0"]) == {-2, 22}


def test_a_world_gives_the_result_of_a_finished_game():
    Path("seer.py").write_text(
        "from pairs import agree, claim, game\n"
        "@game.strategy\n"
        "def seer(view, worlds):\n"
        "    world = worlds.get(0)\n"
        "    world.sample(view, 0)\n"
        "    world.make(agree())\n"
        "    return claim() if world.is_drawn and world.worth(3) == 0.25 else agree()\n",
        encoding="utf-8",
    )
    Path("pairs.py").write_bytes(Path(GAMES["pairs"]).read_bytes())
    assert set(simulator.load(simulator.run("pairs.py", "seer.py", games=2))["winners"]) == {0b101}


@pytest.mark.parametrize(
    ("game", "players", "action", "rewards"),
    [
        ("chairs", 10, "truce()", {(-0.8,) * 10}),
        ("pairs", 4, "agree()", {(0,) * 4}),
        ("pairs", 10, "claim()", {(1, -1) * 5}),
        ("wager", 2, "safe()", {(1, -1), (-11, 11)}),
        ("bridge", 1, "wade()", {(1,), (-1,)}),
    ],
)
def test_rewards(game, players, action, rewards):
    env = simulator.env(GAMES[game], players, batch=100)
    env.reset(seed=0)
    _, own, terminated, truncated, info = env.step(np.full(100, env.action_names.index(action)))
    assert (terminated & ~truncated).all()
    assert {*map(tuple, info["rewards"].astype(float).round(6))} == rewards
    assert own.tolist() == info["rewards"][:, 0].tolist()


def test_a_table_is_rewarded_together_and_one_player_needs_no_opponent():
    table, alone = simulator.env(GAMES["bridge"], 3), simulator.env(GAMES["bridge"], opponents=[])
    table.reset(seed=0)
    while not table.terminations["player_0"]:
        table.step(table.action_names.index("jump()"))
    assert [*table.rewards.values()] == [-1] * 3
    alone.reset(seed=0)
    assert alone.step(0)[1:3] in ((1, True), (-1, True))


@pytest.mark.parametrize(
    ("game", "results"), [("wager", {1, -11, -2, 22}), ("bridge", {1, -1}), ("pairs", {1, 0})]
)
def test_exported_results_are_the_rewards(game, results):
    simulator.export(played(game, "random", games=100), "rows.parquet", decisions=True)
    assert set(pd.read_parquet("rows.parquet")["result"]) == results
