"""Run folders of every released format open whole. The files in `old_runs` are never written again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator.runs.store.record import FORMAT

from .commands import games, lose_games, write

OLD_RUNS = Path(__file__).with_name("old_runs")


@pytest.fixture(params=sorted(path.name for path in OLD_RUNS.glob("format-*") if path.is_dir()))
def exported_then(request):
    """Copies an old run to `old`, and gives the games as its own version exported them."""
    shutil.copytree(OLD_RUNS / request.param, "old")
    return pd.read_csv(OLD_RUNS / f"{request.param}.csv.gz")


def test_every_format_has_a_run():
    assert all(any(OLD_RUNS.glob(f"format-{number}-*/")) for number in range(1, FORMAT + 1))


def test_it_exports_the_same_games(exported_then, cardsim):
    assert cardsim("export old now.csv").status == 0
    pd.testing.assert_frame_equal(pd.read_csv("now.csv")[exported_then.columns], exported_then)


@pytest.mark.usefixtures("no_pictures")
def test_it_reports_on_all_of_them(exported_then, cardsim):
    summary = cardsim("report old --json").json
    assert summary["complete"]
    assert Path("old/report.html").stat().st_size
    for table, (_, rows) in zip(summary["tables"], exported_then.groupby("table"), strict=True):
        assert table["games"] == len(rows)
        assert table["turns"]["mean"] == pytest.approx(rows["turns"].mean())
        winners = [names.split(" + ") for names in rows["winner"].fillna("")]
        for strategy in table["strategies"]:
            wins = sum(names.count(strategy["name"]) / len(names) for names in winners)
            assert strategy["win_rate"] == pytest.approx(wins / len(rows))


@pytest.mark.parametrize("name", ["format-2-pig", "format-2-skipbo", "format-3-pig", "format-4-kuhn"])
def test_the_saved_rules_and_games_still_play_as_logged(name):
    shutil.copytree(OLD_RUNS / name, "old")
    replayed = simulator.replay("old", table=1, longest=True, jit=False)
    assert replayed.fault is None


@pytest.mark.usefixtures("short_trials")
@pytest.mark.parametrize("name", ["format-2-pig", "format-3-pig", "format-4-kuhn"])
def test_it_resumes_with_the_same_games(cardsim, name):
    shutil.copytree(OLD_RUNS / name, "old")
    whole = games("old")
    lose_games("old", kept=5)
    assert cardsim("resume old").status == 0 and games("old").equals(whole)


@pytest.mark.slow
@pytest.mark.usefixtures("short_trials")
def test_an_unfinished_design_goes_on(cardsim):
    shutil.copytree(OLD_RUNS / "unfinished-design", "old")
    assert [cardsim("resume old --json").json["new_games"] > 0 for _ in range(2)] == [True, False]
    assert not Path("old/earlier").exists()


@pytest.mark.parametrize("edit", [{"game_words": 3}, {"source_words": {}}, {"aim": []}, {"budget": 5000}])
def test_a_design_of_another_shape_is_named(cardsim, edit):
    path = shutil.copytree(OLD_RUNS / "unfinished-design", Path("old")) / "design.json"
    write(path, json.dumps(json.loads(path.read_bytes()) | edit))
    outcome = cardsim("resume old")
    assert outcome.status == 2 and "design.json is damaged" in outcome.err


@pytest.mark.usefixtures("short_trials")
def test_a_strategy_that_uses_built_ins_resumes_though_their_code_has_changed(cardsim):
    shutil.copytree(OLD_RUNS / "format-1-delegating", "old")
    Path("old/games/part-00000.parquet").unlink()
    assert cardsim("resume old").status == 0
    now, then = simulator.load("old"), pd.read_csv(OLD_RUNS / "format-1-delegating.csv.gz")
    assert (
        now[["deal", "seating", "turns", "margin"]].values.tolist()
        == then[["deal", "seating", "turns", "margin"]].values.tolist()
    )


def test_a_built_in_whose_moves_have_changed_is_never_mixed_with_its_old_games(cardsim):
    shutil.copytree(OLD_RUNS / "format-1-champion", "old")
    lose_games("old", kept=5)
    kept = games("old")
    refused = cardsim("resume old")
    assert refused.status == 2 and "champion or planner no longer plays the games" in refused.err
    assert cardsim("run skipbo -s champion -s planner --rule stock=10 --games 40 --out old").status == 2
    assert games("old").equals(kept)


@pytest.mark.usefixtures("short_trials")
def test_the_same_command_extends_it_unless_a_file_has_changed(cardsim):
    shutil.copytree(OLD_RUNS / "format-2-pig", "old")
    for path in [*Path("old").rglob("*.py")]:
        shutil.copy(path, ".")
    line = "run pig.py --with limits.py -s shy.py -s hold:head_start=10 --vary most_pot=12,1000 --out old"
    shy = Path("shy.py").read_bytes()
    Path("shy.py").write_bytes(shy + b"RARE = 1\n")
    assert "the strategy shy (number 0) has changed" in cardsim(f"{line} --games 80").err
    Path("shy.py").write_bytes(shy)
    assert [cardsim(f"{line} --games {count} --json").json["new_games"] for count in (80, 100)] == [40, 40]
    assert len(simulator.load("old")) == 200 and not Path("old/earlier").exists()
