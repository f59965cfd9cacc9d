"""Options and traits that came after the first release, and the runs that were made without them."""

import shutil
from pathlib import Path

from .commands import games
from .test_old_runs import OLD_RUNS

RELEASED = (
    "tournament santoska -s greedy -s random -s forgetful=greedy:forget=0.1 --rule values=[0..10,12] "
    "--until-decided --max-games 600"
)


def released_run(folder):
    return shutil.copytree(OLD_RUNS / "format-1-santoska", folder)


def test_a_released_command_keeps_the_name_of_its_folder(cardsim):
    cardsim("run skipbo -s greedy -s child=greedy:handicap=2 --vary players=2,6 --games 24")
    assert [path.parent.name for path in Path("runs").glob("*/study.json")] == ["skipbo-20e6d16bf7"]


def test_a_released_run_is_replayed_resumed_and_repeated(cardsim):
    released_run("runs/santoska-0475c1a999")
    assert cardsim("replay latest --deal 3").status == 0
    assert cardsim("resume latest --json").json["new_games"] == 0
    assert "santoska-0475c1a999 is already complete" in cardsim(RELEASED).err


def test_a_released_run_takes_a_higher_ceiling(cardsim):
    released_run("old")
    assert cardsim(f"{RELEASED}0 --out old").status == 0
    assert not Path("old/earlier").exists()


def test_a_larger_tournament_reuses_a_released_one(cardsim):
    held = len(games(released_run("runs/old")))
    assert f"Reused {held:,} games" in cardsim(f"{RELEASED} -s slow=greedy:slip=0.5").err
