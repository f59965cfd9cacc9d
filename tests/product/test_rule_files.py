"""Users' games and rule files work in every command."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import simulator
from simulator.studies.games import open_game

from . import commands
from .commands import REPOSITORY, games, write
from .pig_files import LIMITS, LINE, edit, write_pig_files

RULES = REPOSITORY / "examples/rules"
RUN = f"run {LINE} --vary most_pot=12,1000 --games 200"
PLAIN_RUN = f"run {LINE} --vary most_pot=12,1000 --games 6 --no-jit"
WILDS = "skipbo --with late_wilds.py --with wilds_spent.py"


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    write_pig_files()
    for name in ("late_wilds.py", "wilds_spent.py"):
        shutil.copy(RULES / name, ".")


def remove_files():
    for path in Path().glob("*.py"):
        path.unlink()


def lose_games(folder):
    for part in Path(folder, "games").iterdir():
        part.unlink()


@pytest.mark.slow
@pytest.mark.usefixtures("short_trials")
def test_a_varied_option_overrules_only_the_built_in_and_only_where_it_bites(cardsim):
    tight, loose = cardsim(f"{RUN} --json").json["tables"]
    assert [tight["varied"], loose["varied"]] == [{"most_pot": 12}, {"most_pot": 1000}]
    overruled = [[one["overruled"] > 0 for one in table["strategies"]] for table in (tight, loose)]
    assert overruled == [[False, True], [False, False]]


@pytest.mark.usefixtures("short_trials")
def test_a_trait_follows_its_player_from_seat_to_seat(cardsim):
    cardsim("run pig.py --with limits.py -s hold -s ahead=hold:head_start=99 --games 100 --out r")
    log = simulator.load("r")
    for seat in range(2):
        assert log[log[f"seat_{seat}"] == "ahead"][f"points_{seat}"].min() >= 99
        assert log[log[f"seat_{seat}"] == "hold"][f"points_{seat}"].min() == 0


@pytest.mark.usefixtures("short_trials")
def test_plain_python_plays_the_same_games(cardsim):
    line = f"run {LINE} --rule most_pot=12 --games 20"
    assert cardsim(f"{line} --out compiled").status == cardsim(f"{line} --no-jit --out plain").status == 0
    assert games("compiled").equals(games("plain"))


def test_it_runs_from_another_folder(cardsim, monkeypatch):
    cardsim(f"{PLAIN_RUN} --out here")
    write_pig_files("a b/c")
    remove_files()
    Path("d").mkdir()
    monkeypatch.chdir("d")
    asked = {"with_": "../a b/c/limits.py", "vary": {"most_pot": [12, 1000]}, "games": 6, "jit": False}
    simulator.run("../a b/c/pig.py", ["../a b/c/shy.py", "hold"], **asked, out="there")
    assert games("there").equals(games("../here"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "flags", "words"),
    [
        (f"{LINE} --rule most_pot=12", "", ["The die shows", "may not roll(): No roll on a large pot"]),
        (f"{WILDS} --rule wild_from=6 --rule stock=5", "--no-jit", ["is overruled", "A wild may not stand"]),
    ],
)
@pytest.mark.usefixtures("short_trials")
def test_a_run_replays_and_resumes_from_its_own_copies(cardsim, line, flags, words):
    assert cardsim(f"run {line} --games 4 --out first {flags}").status == 0
    played = games("first")
    edit("pig.py", "rng.below(6)", "rng.below(3)")
    edit("late_wilds.py", "< options", "> options")
    Path("first").rename("r")
    for _ in ("edited", "deleted"):
        story = cardsim(f"replay r --longest {flags}")
        assert (story.status, story.err.strip()) == (0, "")
        assert all(word in " ".join(story.out.split()) for word in words)
        start, *_, result = map(json.loads, cardsim(f"replay r --deal 1 --jsonl {flags}").out.splitlines())
        row = played[played.deal == 1].iloc[0].drop(["table", "deal", "seating"])
        assert {name: result[name] for name in row.index} == row.to_dict()
        assert {"most_pot", "wild_from"} & {*start["rules"]}
        lose_games("r")
        assert cardsim(f"resume r --json {flags}").json["new_games"] == 4
        assert games("r").equals(played)
        remove_files()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("limits.py", "= traits.head_start", "= 50"), ("pig.py", "1 + rng.below(6)", "1 + rng.below(12)")],
)
@pytest.mark.parametrize("flags", ["--no-jit", pytest.param("", marks=pytest.mark.slow)])
@pytest.mark.usefixtures("short_trials")
def test_an_edit_takes_effect(cardsim, file, old, new, flags):
    line = f"run {LINE} --games 20 --json {flags}"
    before = cardsim(line).json
    edit(file, old, new)
    after = cardsim(line).json
    assert after["out"] != before["out"]
    assert after["tables"][0]["turns"]["mean"] < 0.7 * before["tables"][0]["turns"]["mean"]


@pytest.mark.usefixtures("short_trials")
def test_an_edited_copy_is_not_resumed(cardsim):
    cardsim(f"{RUN} --out r")
    lose_games("r")
    edit(next(Path("r").rglob("limits.py")), ">=", ">")
    outcome = cardsim("resume r")
    assert outcome.status == 2
    assert "limits.py" in outcome.err


def test_machine_code_is_not_shared_between_logs_of_different_widths():
    write("table.py", "MOST = 8\n")
    edit("pig.py", "game = Game", "from table import MOST\ngame = Game")
    edit("pig.py", "players=(2, 8)", "players=(2, MOST)")
    wide = open_game("pig.py", "limits.py").fingerprint()
    write("table.py", "MOST = 3\n")
    assert open_game("pig.py", "limits.py").fingerprint() != wide


@pytest.mark.usefixtures("no_pictures", "short_trials")
def test_export_and_report_run_none_of_the_users_code(cardsim):
    summary = cardsim(f"{RUN} --out r --json").json
    for path in Path().rglob("*.py"):
        path.write_text("raise SystemExit", encoding="utf-8")
    assert cardsim("export r games.csv").status == 0
    exported = pd.read_csv("games.csv").query("most_pot == 12")
    mean = exported[["points_0", "points_1"]].to_numpy().mean()
    assert summary["tables"][0]["measures"]["points"]["value"] == pytest.approx(mean)
    assert cardsim("report r --json").json["tables"] == summary["tables"]
    assert "Points banked" in Path("r/report.html").read_text(encoding="utf-8")


def test_a_study_file_finds_its_files_beside_it(cardsim):
    cardsim(f"{PLAIN_RUN} --out flags")
    write_pig_files("study")
    remove_files()
    study = """
        game = "pig.py"
        with = ["limits.py"]
        games = 6
        [[lineups]]
        strategies = ["shy.py", "hold"]
        vary = { most_pot = [12, 1000] }
    """
    simulator.study(write("study/mine.toml", study), out="file", report=False, jit=False)
    simulator.study("flags/study.toml", out="saved", report=False, jit=False)
    assert games("file").equals(games("flags")) and games("saved").equals(games("flags"))


@pytest.mark.usefixtures("short_trials")
def test_compare_has_a_place_for_a_measure(cardsim):
    [found] = cardsim(f"compare {LINE} --variant most_pot=12 --games 2000 --json").json["comparisons"]
    assert found["effects"]["turns"]["low"] > 0
    assert found["effects"]["points"]["low"] > 0


def test_the_listings(cardsim):
    rows = {row["name"]: row["kind"] for row in cardsim("rules pig.py --with limits.py --json").json}
    assert {"target": "option", "most_pot": "option", "head_start": "trait", "points": "measure"}.items() <= (
        rows.items()
    )
    assert "-s hold:slip" in (text := cardsim("rules pig.py").out) and "preset" not in text
    assert [row["name"] for row in cardsim("strategies pig.py --json").json] == [
        "hold",
        "learner",
        "random",
        "searcher",
    ]
    assert {"wild_from", "wilds_spent", "stock"} <= {
        row["name"] for row in cardsim(f"rules {WILDS} --json").json
    }


@pytest.mark.slow
@pytest.mark.usefixtures("short_trials")
def test_a_tournament_and_tune(cardsim):
    [field] = cardsim(f"tournament {LINE} -s random --games 400 --json").json["tournaments"]
    assert [one["name"] for one in field["ratings"]] == ["hold", "shy", "random"]
    budget = {"games": 20_000, "test_games": 2000, "rules": {"most_pot": 70}}
    tuned = simulator.tune("pig.py", "hold:at=50", "hold", with_="limits.py", **budget)
    assert tuned.better and 14 <= tuned.params["at"] <= 35
    assert tuned.run.summary["tables"][0]["rules"]["most_pot"] == 70


@pytest.mark.slow
def test_an_installed_game(cardsim):
    Path("site").mkdir()
    Path("pig.py").rename("site/pig.py")
    write("site/their_games-1.dist-info/METADATA", "Name: their-games\nVersion: 1\n")
    write("site/their_games.py", "from pig import game as PIG\n")
    write("site/their_games-1.dist-info/entry_points.txt", "[cardsim.games]\nswine = their_games:PIG\n")
    line, env = (
        "run swine --with limits.py -s hold --vary most_pot=5,1000 --games 6",
        {"PYTHONPATH": f"site{os.pathsep}{REPOSITORY}"},
    )
    assert commands.cardsim("new swine mine.py", env=env).status == 0
    assert "from their_games import PIG" in Path("mine.py").read_text(encoding="utf-8")
    for command in (f"{line} -s mine.py --out r", "replay r --deal 1"):
        outcome = commands.cardsim(f"{command} --no-jit", env=env)
        assert outcome.status == 0, outcome.err
    assert "may not roll()" in outcome.out
    assert len(simulator.load("r")) == 12
    assert "swine" in cardsim("replay r --deal 1").err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "asked"),
    [
        ("pig.py", {"strategies": ["shy.py", "hold"], "with_": "limits.py", "rules": {"most_pot": 12}}),
        ("skipbo", {"with_": ["late_wilds.py", "wilds_spent.py"], "rules": {"wild_from": 4}}),
    ],
)
@pytest.mark.usefixtures("short_trials")
def test_a_cluster_that_has_none_of_the_files_plays_the_same_games(game, asked):
    simulator.run(game, **asked, games=2000, out="threads")
    remove_files()
    local = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    shutil.copytree("threads", "dask")
    lose_games("dask")
    with LocalCluster(**local) as cluster, Client(cluster, set_as_default=False) as client:
        simulator.resume("dask", cluster=client)
    assert games("dask").equals(games("threads"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    ["pig.py", "pig.py --with limits.py --no-jit", "games/golf.py", WILDS, "santoska --with rules/peek.py"],
)
def test_the_examples_pass_check(cardsim, line):
    shutil.copytree(REPOSITORY / "examples", ".", dirs_exist_ok=True)
    outcome = cardsim(f"check {line}")
    assert outcome.status == 0, outcome.err


@pytest.mark.slow
def test_check_finds_a_default_that_changes_the_game(cardsim):
    write("limits.py", LIMITS.replace("option(1000,", "option(12,"))
    outcome = cardsim("check pig.py --with limits.py")
    assert outcome.status == 2
    assert "does not play as Pig alone does" in outcome.err


def test_a_scene_may_label_its_cards(cardsim):
    scene = """
from simulator.kit import Card, Layout, Zone
@game.scene
def scene():
    yield Zone("die", Layout.STACK, [[Card("6", True, "six")]])
"""
    write("pig.py", Path("pig.py").read_text(encoding="utf-8") + scene)
    cardsim("run pig.py --games 1 --no-jit --out r")
    assert "six" in cardsim("replay r --deal 0 --no-jit").out
