"""Each command tells draws, payoffs, teams and co-operative play truly. The games' true values are known."""

import shutil
from pathlib import Path

import pytest

import simulator

from .commands import REPOSITORY, write


@pytest.fixture(autouse=True)
def games(in_empty_folder):
    shutil.copytree(Path(__file__).with_name("outcome_games"), ".", dirs_exist_ok=True)


@pytest.fixture
def summary(cardsim):
    return lambda line: cardsim(f"{line} --no-jit --json").json


def holds(figure, truth):
    return figure["low"] <= truth <= figure["high"]


def test_kuhns_first_seat_loses_an_eighteenth(cardsim):
    found = cardsim("run kuhn.py --games 1M --json").json
    (table,) = found["tables"]
    for figure in (table["seats"][0]["payoff"], table["measures"]["first_seat"]):
        assert holds(figure, -1 / 18) and figure["high"] - figure["low"] < 0.006
    assert any(one.startswith("Going first is a handicap: it costs 0.05") for one in found["answer"])


def test_a_tournament_goes_by_payoffs_and_not_by_wins(cardsim):
    found = cardsim("tournament kuhn.py --games 40k --json").json
    (tournament,) = found["tournaments"]
    assert [one["name"] for one in tournament["ratings"]] == ["nash", "maniac", "random"]
    against_maniac = tournament["matrix"][0][1]
    assert holds(against_maniac["payoff"], 1 / 9) and against_maniac["high"] < 0.5
    assert found["answer"][0].startswith("nash is the best and beats every other strategy")


@pytest.mark.slow
def test_tuning_raises_the_payoff():
    """The best reply to one who always bets gets a third of a chip."""
    tuned = simulator.tune("kuhn.py", "nash", "maniac", games="100k", progress=False)
    assert tuned.better and tuned.before == pytest.approx(1 / 9, abs=0.02)
    assert tuned.after == pytest.approx(1 / 3, abs=0.03)


def test_a_precision_is_in_payoffs(cardsim):
    (table,) = cardsim("run kuhn.py --precision 0.02 --json").json["tables"]
    payoff = table["seats"][0]["payoff"]
    assert table["stopped"] == "precise" and 0.016 < payoff["high"] - payoff["value"] <= 0.02


def test_a_draw_is_a_finished_game_that_all_share(summary):
    found = summary("run truce.py -s dove --players 10 --games 50")
    (table,) = found["tables"]
    assert table["outcomes"] == {"won": 0, "stalled": 0, "capped": 0, "drawn": 50, "lost": 0}
    assert [seat["win_rate"] for seat in table["seats"]] == pytest.approx([0.1] * 10)
    assert table["turns"]["mean"] == 1 and table["measures"]["stalls"]["value"] == 0
    assert found["answer"][0].startswith("Every game was drawn") and not found["warnings"]


def test_draws_count_in_a_contest(summary):
    found = summary("run truce.py -s dove -s hawk --rule odds=0 --games 200")
    assert [one["win_rate"] for one in found["tables"][0]["strategies"]] == [0.75, 0.25]
    assert "with draws shared" in found["answer"][1]


def test_a_chart_of_wins_says_that_draws_are_shared(cardsim):
    cardsim("run truce.py -s dove -s hawk --rule odds=0 --games 200 --no-jit --report --out run")
    for chart in ("strategies", "seats"):
        assert "with draws shared" in Path(f"run/figures/{chart}-1.svg").read_text(encoding="utf-8")
    cardsim("tournament truce.py -s dove -s hawk --rule odds=0 --games 200 --no-jit --report --out pairs")
    assert "draws shared" in Path("pairs/figures/matrix-1.svg").read_text(encoding="utf-8")


def test_a_measure_that_only_changes_hands_is_not_called_rare(cardsim):
    lead = "def lead(state, seat) -> int:\n    return state.banked[seat] - state.banked[1 - seat]\n"
    pig = (REPOSITORY / "examples/games/pig.py").read_text(encoding="utf-8")
    write("pig.py", f"{pig}\n@game.measure\n{lead}")
    said = cardsim("run pig.py --games 100 --no-jit --full").out
    assert "0 (gains and losses cancel)" in said and "rare" not in said


def test_a_table_that_wins_half_its_games_shows_a_half(summary):
    found = summary("run together.py --players 4 --rule risk=16 --games 1000")
    (table,) = found["tables"]
    won, lost = table["outcomes"]["won"], table["outcomes"]["lost"]
    assert won + lost == 1000 and not found["warnings"]
    assert {one["win_rate"] for one in table["seats"] + table["strategies"]} == {won / 1000}
    assert won / 1000 == pytest.approx(0.84**4, abs=0.05) and table["measures"]["first_seat"]["value"] is None
    assert found["answer"][0].startswith(f"A team of careful players wins {won / 1000:.0%}")


def test_a_mixed_team_says_how_many_of_each_play(summary):
    found = summary("run together.py -s careful -s random --players 3 --games 30")
    assert found["answer"][0].startswith("A team of careful and random ×2 wins")


def test_one_may_play_alone_and_never_win(summary):
    found = summary("run together.py -s careful:rush=1 --rule risk=50 --games 100")
    assert found["tables"][0]["outcomes"]["lost"] == 100
    assert found["answer"][0].startswith("careful playing solo wins 0%")


def test_a_change_to_one_player_is_told_of_the_table(summary):
    found = summary("compare together.py -s careful --players 2 --variant careful.rush=1 --games 500")
    assert holds(found["comparisons"][0]["effects"]["win_rate"], 0.6**2 - 0.8**2)
    assert "the table's win rate falls" in found["answer"][0]


def test_a_tournament_of_those_who_play_together_ranks_their_teams(summary, cardsim):
    found = summary(
        "tournament together.py -s random -s careful --rule careful.rush=0 --players 3 --games 500"
    )
    assert [[one["name"] for one in table["strategies"]] for table in found["tables"]] == [
        ["random"],
        ["careful"],
    ]
    assert found["answer"][0].startswith(
        "A team of careful players does better than a team of random players"
    )
    assert summary(f"resume {found['out']}")["tables"] == found["tables"]


def test_a_design_finds_the_tables_win_rate(summary):
    found = summary("design together.py --want win_rate=55..75 --vary risk=5,35,50 --budget 4k")
    assert [(one["settings"], one["meets"]) for one in found["recommended"]] == [({"risk": 35}, True)]


@pytest.mark.parametrize("order", ["high high low low", "high low high low"])
def test_an_unbeatable_pair_stays_together(summary, order):
    found = summary(f"run pairs.py -s {order.replace(' ', ' -s ')} --games 100")
    assert [one["win_rate"] for one in found["tables"][0]["strategies"]] == [0.5, 0]
    assert "as partners split each win" in found["answer"][0]


def test_a_large_team_has_a_short_name(summary):
    found = summary("run pairs.py -s high -s low --players 10 --games 100")
    assert found["answer"][0].startswith("high with low ×4 beats low ×5, winning 100%")


def test_ten_seats_are_balanced_and_paid_apart(summary):
    line = "run lottery.py -s rich=asker:bonus=6 -s asker --players 10 --rule fee=3 --games 500"
    (table,) = summary(line)["tables"]
    rich, others = (one["payoff"] for one in table["strategies"])
    assert holds(rich, (9.5 - 0.3) / 3) and holds(others, (3.5 - 0.3) / 3) and rich["low"] > others["high"]
    first, *_, last = (seat["payoff"] for seat in table["seats"])
    assert holds(first, 4.1 / 3) and holds(last, 1.1 / 3) and last["high"] < first["value"]


def test_the_searcher_builds_on_the_first_strategy_and_says_so(summary):
    assert "searcher builds on dove." in summary("run truce.py -s searcher -s hawk --games 2")["verdict"]
