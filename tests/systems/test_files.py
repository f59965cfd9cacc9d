"""Paths, locks and open files, which each system treats in its own way."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import simulator
from simulator.system import files
from simulator.system.files import writing
from simulator.system.quoting import command_line

from ..product import commands
from ..product.commands import REPOSITORY, WINDOWS, games, skipbo_file, write

HOME = "Mes jeux d'été (Žofie & 太郎)"
only_windows = pytest.mark.skipif(not WINDOWS, reason="only Windows guards an open file")


@pytest.mark.slow
def test_a_game_a_rule_and_a_strategy_under_a_path_with_spaces_and_accents(cardsim):
    home = Path(HOME).absolute()
    game, rule, mine, out = (home / name for name in ("duel.py", "règle.py", "à moi.py", "première partie"))
    simulator.new("game", game)
    simulator.new(game, rule, "rule")
    simulator.new(game, mine)
    line, cache = (
        ["run", game, "--with", rule, "-s", mine, "--games", 20],
        {"CARDSIM_CACHE": str(home / "ça")},
    )
    first = commands.cardsim("", *line, "--out", out, "--json", env=cache)
    assert first.json["complete"] and first.json["out"] == str(out) and "Compiling" in first.err
    again = commands.cardsim("", *line, "--out", "again", env=cache)
    assert again.status == 0 and "Compiling" not in again.err
    assert games(out).equals(games("again"))

    assert cardsim("report", out).status == cardsim("export", out, home / "données.csv").status == 0
    assert "à moi" in (out / "report.html").read_text(encoding="utf-8")
    assert "à moi" in (home / "données.csv").read_text(encoding="utf-8")
    shutil.move(out, "moved")
    shutil.rmtree(home)
    assert cardsim("replay moved --deal 1 --no-jit").status == 0


def test_a_printed_command_can_be_pasted_into_the_shell():
    words = [HOME, "runs\\r", "my runs\\", "minutes<15", "a&b", "stock=15,20", "mine.py::a:slip=0.1", ""]
    write("echo.py", "import json, sys; print(json.dumps(sys.argv[1:]))")
    line = command_line([sys.executable, "echo.py", *words])
    assert json.loads(subprocess.run(line, shell=True, check=True, capture_output=True).stdout) == words


def test_a_run_names_its_saved_files_alike_on_every_system(cardsim):
    write("bot/data/n.txt", "2")
    write("common/m.txt", "2")
    skipbo_file("bot/mine.py", "pass", "open('bot/data/n.txt').close()\nopen('common/m.txt').close()")
    cardsim("run skipbo -s bot/mine.py --rule stock=1 --games 1 --no-jit --out r")
    origins = json.loads(Path("r/strategies/0-mine/data-origins").read_bytes())
    assert {ways[1]: ways[2] for ways in origins["ways"].values()} == {
        "bot/data/n.txt": "data/n.txt",
        "common/m.txt": "../common/m.txt",
    }
    assert "data/n.txt" in origins["ways"]


def test_data_may_lie_far_from_its_strategy_as_on_another_drive(cardsim):
    data = REPOSITORY / "pyproject.toml"
    skipbo_file("mine.py", "pass", f"open({str(data)!r}).close()")
    assert cardsim("run skipbo -s mine.py --rule stock=1 --games 1 --no-jit --out r").status == 0
    assert cardsim("replay r --deal 0 --no-jit").status == 0 and not [*Path("r").rglob(data.name)]


def test_the_script_of_a_program_that_a_strategy_starts_is_saved(cardsim):
    write(f"{HOME}/the script.txt", "")
    start = "subprocess.run([sys.executable, '-S', Path(__file__).with_name('the script.txt')])"
    skipbo_file(f"{HOME}/mine.py", "pass", f"import subprocess, sys\nfrom pathlib import Path\n{start}")
    outcome = cardsim("run skipbo --rule stock=1 --games 1 --no-jit --out r -s", f"{HOME}/mine.py")
    assert outcome.status == 0 and Path("r/strategies/0-mine/the script.txt").is_file()


def test_a_start_that_failed_leaves_a_folder_that_can_be_used(cardsim):
    with pytest.raises(KeyboardInterrupt), writing(Path("r")):
        write("r/study.toml", "")
        raise KeyboardInterrupt
    assert cardsim("run skipbo --rule stock=1 --games 1 --no-jit --out r").status == 0


def test_a_file_is_replaced_though_a_reader_has_it_for_a_moment():
    path = write("part", "old")
    with path.open("rb") as reader:
        threading.Timer(0.3, reader.close).start()
        files.write_whole(path, b"new")
    assert path.read_bytes() == b"new"


@only_windows
def test_a_file_that_stays_open_is_named_and_left_whole(cardsim, monkeypatch):
    monkeypatch.setattr(files, "_PATIENCE_SECONDS", 0.1)
    cardsim("run skipbo --games 2 --out r")
    with write("games.csv", "old").open("rb"):
        outcome = cardsim("export r games.csv")
    assert outcome.status == 1 and "games.csv cannot be written" in outcome.err and "Close" in outcome.err
    assert (
        sorted(path.name for path in Path().iterdir()) == ["games.csv", "r"]
        and Path("games.csv").read_bytes() == b"old"
    )
