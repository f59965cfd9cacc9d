"""What the reports are told about real strategies and games."""

import shutil

import pytest

import simulator
from reports.render.terminal import printout


def test_files_of_one_name_are_the_same_strategy_only_if_code_and_settings_are(tmp_path):
    for folder in ("old", "new", "copy"):
        (tmp_path / folder).mkdir()
    old = simulator.new("skipbo", tmp_path / "old/bot.py")
    shutil.copy(old, tmp_path / "copy")
    (tmp_path / "new/bot.py").write_text(
        f"{old.read_text(encoding='utf-8')}\nVERSION = 2\n", encoding="utf-8"
    )

    def heading(number, rival):
        players = [f"a={old}", f"b={tmp_path / rival}"]
        run = simulator.run(
            "skipbo", players, rules={"stock": 2}, games=2, jit=False, out=tmp_path / str(number)
        )
        return printout(run._analysis).heading

    rivals = ["new/bot.py", "copy/bot.py", "copy/bot.py:slip=0", "copy/bot.py:slip=0.1"]
    assert ["against itself" in heading(*rival) for rival in enumerate(rivals)] == [False, True, True, False]


@pytest.mark.slow
def test_the_estimate_of_rounds_sat_out_is_near_the_count_in_replays(tmp_path):
    run = simulator.run("santoska", "counter", players=4, games=60, out=tmp_path / "run")
    games = simulator.load(run.folder)
    missed = 0
    for deal in range(60):
        events = simulator.replay(run.folder, deal=deal).events
        missed += sum(event["grids"].count(None) for event in events if event["event"] == "deal")
    estimate = run.summary["tables"][0]["measures"]["sat_out_rounds"]["value"]
    assert estimate == pytest.approx(missed / games["sat_out_players"].sum(), rel=0.05)
