"""Options and traits that came after the first release, and the runs that were made without them."""

import shutil
from pathlib import Path

import pytest

import simulator

from .commands import games, write
from .test_old_runs import OLD_RUNS

RELEASED = (
    "tournament santoska -s greedy -s random -s forgetful=greedy:forget=0.1 --rule values=[0..10,12] "
    "--until-decided --max-games 600"
)


def released_run(folder):
    return shutil.copytree(OLD_RUNS / "format-1-santoska", folder)


def test_a_released_run_is_replayed_resumed_and_repeated(cardsim):
    released_run("runs/santoska-0475c1a999")
    assert cardsim("replay latest --deal 3").status == 0
    assert cardsim("resume latest --json").json["new_games"] == 0
    assert cardsim(f"{RELEASED} --json").json["new_games"] == 0


def test_a_released_run_takes_a_higher_ceiling(cardsim):
    released_run("old")
    assert cardsim(f"{RELEASED}0 --out old").status == 0
    assert not Path("old/earlier").exists()


def test_a_larger_tournament_reuses_a_released_one(cardsim):
    held = len(games(released_run("runs/old")))
    assert f"Reused {held:,} games" in cardsim(f"{RELEASED} -s slow=greedy:slip=0.5").err


@pytest.mark.parametrize(("rule", "status"), [("fixed_rounds=0", 0), ("counts=[]", 0), ("fixed_rounds=3", 2)])
def test_an_added_option_makes_another_study_unless_at_its_default(cardsim, rule, status):
    released_run("old")
    outcome = cardsim(f"{RELEASED} --rule {rule} --out old")
    assert outcome.status == status
    assert ("has changed" if status else "already complete") in outcome.err


def test_an_added_trait_makes_another_study(cardsim):
    assert cardsim("run skipbo -s child=greedy --games 4 --out r").status == 0
    assert "trait has changed" in cardsim("run skipbo -s child=greedy:extra_hand=1 --games 4 --out r").err


@pytest.mark.usefixtures("bare_reports")
def test_a_study_file_varies_counts_and_rounds(cardsim):
    write(
        "deck.toml",
        """
        game = "santoska"
        strategies = ["greedy", "random"]
        games = 10
        rules = { values = [-2, 0, 7] }
        vary = { counts = [[9, 4, 9], [4, 9, 9], []], fixed_rounds = [1, 3] }
        """,
    )
    assert cardsim("study deck.toml --out r").status == 0
    log = simulator.load("r")
    assert list(log["counts"].unique()) == ["[9,4,9]", "[4,9,9]", "[]"]
    assert list(log["rounds"]) == list(log["fixed_rounds"]) == ([1] * 10 + [3] * 10) * 3
    assert set(log["outcome"]) == {"won"}
    assert "(-2)" in cardsim("replay r --table 1 --deal 0").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("skipbo -s greedy:handicap=-30", "at least 1 card, and a handicap takes 30 of 30"),
        (
            "skipbo -s greedy:extra_hand=3 --rule hand=8",
            "at most 10 cards, and hand with extra_hand makes 11",
        ),
        ("skipbo -s greedy:extra_hand=4 --players 8", "need 168 cards"),
        ("skipbo --players 7 --rule teams=true", "4, 6 or 8 players, not 7"),
        ("santoska --rule counts=[8,8]", "each of the 11 values"),
        ("santoska --rule values=[5,-2] --rule counts=[20,4]", "rising order, as [-2,5]"),
        ("santoska --rule values=[-2,5] --rule counts=[3,20] --rule same_suit=true", "value -2 has 3"),
        ("santoska --rule values=[1..5] --rule counts=[64,64,64,64,1]", "257 number cards"),
        ("santoska --rule values=[1,2] --rule counts=[4,4]", "need 14 cards, but the deck has 12"),
        ("santoska --rule values=[-5..5] --rule santos=0", "set fixed_rounds"),
    ],
)
def test_a_table_that_cannot_be_played_says_why(cardsim, line, cause):
    outcome = cardsim(f"run {line}")
    assert outcome.status == 2
    assert cause in outcome.err
