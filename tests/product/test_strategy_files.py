import json
import shutil
import time
from pathlib import Path

import pytest

import simulator

from . import commands
from .commands import REPOSITORY, games, skipbo_file, write

USES_HELPER = "if helpers.lapses(view):\n    return view.legal_move(0)"


def with_helper(folder, every):
    write(f"{folder}/helpers.py", f"def lapses(view):\n    return view.turn % {every} == 0\n")
    return skipbo_file(f"{folder}/mine.py", USES_HELPER, "import helpers")


@pytest.mark.usefixtures("short_trials")
@pytest.mark.parametrize("game", ["skipbo", "santoska"])
def test_a_copy_of_greedy_plays_the_same_games_under_any_name(cardsim, game):
    copy = Path("my files, v=1/strategies.py")
    write(
        copy,
        "\ufeff"
        + (REPOSITORY / f"strategies/{game}/greedy.py").read_text(encoding="utf-8").replace("\n", "\r\n"),
    )
    assert cardsim(f"run {game} --games 300 --out copy -s", copy).status == 0
    cardsim(f"run {game} --games 300 --out original")
    assert games("copy").equals(games("original"))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["skipbo", "santoska"])
def test_the_starter_passes_check_and_is_never_overwritten(cardsim, game):
    assert cardsim(f"new {game} mine.py").status == 0
    assert "passed" in cardsim(f"check {game} mine.py").out
    write("mine.py", "my work")
    assert cardsim(f"new {game} mine.py").status == 2
    assert Path("mine.py").read_text(encoding="utf-8") == "my work"


@pytest.mark.usefixtures("short_trials")
def test_two_versions_with_helpers_of_one_name_share_nothing(cardsim):
    with_helper("v1", 1)
    with_helper("v2", 9999)
    cardsim("run skipbo -s old=v1/mine.py -s new=v2/mine.py --games 200 --out both")
    cardsim("run skipbo -s old=v1/mine.py -s new=greedy --games 200 --out one")
    cardsim("run skipbo -s old=greedy -s new=greedy --games 200 --out neither")
    assert games("both").equals(games("one")) and not games("both").equals(games("neither"))


@pytest.mark.slow
@pytest.mark.usefixtures("short_trials")
def test_a_second_run_compiles_nothing_and_an_edited_helper_takes_effect(cardsim):
    skipbo_file("mine.py", f"new_to_the_cache = {time.time_ns()}\n{USES_HELPER}", "import helpers")
    write("helpers.py", "def lapses(view):\n    return view.turn % 2 == 0\n")
    first = cardsim("run skipbo -s mine.py --games 100 --json")
    second = commands.cardsim("run skipbo -s mine.py --games 100 --seed 1 --rule hand=4 --players 3")
    write("helpers.py", "def lapses(view):\n    return view.turn % 3 == 0\n")
    edited = commands.cardsim("run skipbo -s mine.py --games 100 --json")
    assert "Compiling the strategy mine" in first.err
    assert (second.status, second.err) == (0, "")
    assert not games(edited.json["out"]).equals(games(first.json["out"]))


@pytest.mark.usefixtures("short_trials")
def test_packages_and_data_files_are_saved_with_the_run(cardsim):
    write("bot/lib/__init__.py", "from .limits import EVERY")
    write(
        "bot/lib/limits.py",
        "import pathlib\nEVERY = int((pathlib.Path(__file__).parent / 'n.txt').read_text())",
    )
    write("bot/lib/n.txt", "2")
    write("bot/unrelated.py", "")
    skipbo_file("bot/mine.py", "if view.turn % lib.EVERY == 0:\n    return view.legal_move(0)", "import lib")
    first = cardsim("run skipbo -s bot/mine.py --games 20 --json").json["out"]
    write("bot/lib/n.txt", "3")
    second = cardsim("run skipbo -s bot/mine.py --games 20 --json").json["out"]
    shutil.rmtree("bot")
    assert not games(first).equals(games(second))
    assert {path.name for path in Path(first).glob("strategies/**/*.*")} == {
        "mine.py",
        "__init__.py",
        "limits.py",
        "n.txt",
    }
    assert cardsim(f"replay {first} --longest").status == 0


STATEFUL = """
    from simulator.skipbo import *

    planner = builtin("planner")

    class Settings(Params):
        odds: float = param(0.1, 0, 1)
        after: int = param(3, 0, 9)
        on: bool = param(True)

    class Notes(Memory):
        moves: int
        mood: float = 0.5
        flag: bool
        seen = ints(14)

    @strategy
    def mine(view: View, rng: Random, memory: Notes, params: Settings) -> Move:
        if view.turn <= view.players and memory.moves > view.moves_made:
            raise ValueError("memory from another game")
        memory.moves += 1
        memory.mood *= 0.99
        memory.flag = not memory.flag
        memory.seen[view.stock_top(view.me)] += memory.flag + memory.flag
        if params.on and memory.seen.max() - 9 > -params.after and rng.chance(params.odds * memory.mood):
            return view.legal_move(rng.below(view.legal_move_count))
        return planner(view)
"""


@pytest.mark.slow
def test_plain_python_plays_the_same_games_with_parameters_memory_dice_and_a_delegate(cardsim):
    write("mine.py", STATEFUL)
    line = "run skipbo -s mine.py:odds=0.5 --rule stock=8 --vary mine.on=true,false --games 12 --out"
    assert cardsim(line, "compiled").status == cardsim(line, "plain", "--no-jit").status == 0
    cardsim("run skipbo -s planner --rule stock=8 --games 12 --out planner")
    log = games("compiled")
    assert log.equals(games("plain"))
    assert list(log.turns[12:]) == list(games("planner").turns) != list(log.turns[:12])


def test_print_works_in_plain_python_and_spares_the_json(cardsim):
    skipbo_file("mine.py", "print('turn', view.turn)")
    assert "turn 2\n" in cardsim("run skipbo -s mine.py --games 1 --no-jit").out
    assert cardsim("run skipbo -s mine.py --games 2 --no-jit --json").json["complete"]


def test_resuming_a_finished_run_in_plain_python_says_how_to_see_the_prints_again(cardsim):
    skipbo_file("mine.py", "print('turn', view.turn)")
    cardsim("run skipbo -s mine.py --games 1 --no-jit")
    again = cardsim("resume latest --no-jit")
    assert "turn 2\n" in cardsim(again.err.split("again: cardsim ")[1].splitlines()[0]).out


def test_pdb_works_in_plain_python():
    skipbo_file("mine.py", "if view.moves_made == 0:\n    breakpoint()")
    process = commands.start("run skipbo -s mine.py --games 1 --no-jit", stdin=-1)
    out, _ = process.communicate("p view.stock_size(view.me) + 1000\nc\n")
    assert (process.returncode, "1030" in out) == (0, True)


@pytest.mark.usefixtures("no_pictures")
def test_report_and_export_never_run_a_strategy(cardsim):
    skipbo_file("mine.py", "pass", f"open({str(Path('ran').absolute())!r}, 'w').close()")
    cardsim("run skipbo -s mine.py --games 2 --no-jit --out r")
    Path("ran").unlink()
    assert cardsim("report r").status == cardsim("export r r.csv").status == 0
    assert not Path("ran").exists()


def test_an_installed_package_adds_a_strategy():
    skipbo_file("site/their_bots.py", "pass")
    write("site/their_bots-1.dist-info/METADATA", "Name: their-bots\nVersion: 1\n")
    write("site/their_bots-1.dist-info/entry_points.txt", "[cardsim.skipbo]\ntheirs = their_bots:mine\n")
    summary = commands.cardsim(
        "run skipbo -s theirs --games 2 --no-jit --json", env={"PYTHONPATH": "site"}
    ).json
    assert summary["tables"][0]["strategies"][0]["name"] == "theirs"


def test_replay_finds_games_and_checks_them(cardsim):
    cardsim("run skipbo -s greedy -s random --vary players=2,4 --rule stock=30 --games 200 --out r")
    log = simulator.load("r")

    def found(flags):
        start, *_, result = map(json.loads, cardsim(f"replay r --jsonl {flags}").out.splitlines())
        [row] = log[
            (log.table == start["table"]) & (log.deal == start["deal"]) & (log.seating == start["seating"])
        ].index
        assert (result["turns"], result["winners"]) == (log.turns[row], log.winners[row])
        return row

    assert found("--table 1 --deal 7 --seating 3") == 200 + 7 * 4 + 3
    assert found("--longest") == log.turns.idxmax()
    assert found("--longest --table 0") == log.turns[:200].idxmax()
    assert found("--outcome stalled") == (log.outcome == "stalled").idxmax()
    assert found("--lost-by Random --table 1") == ((log.winner == "greedy") & (log.table == 1)).idxmax()
    assert "No game" in cardsim("replay r --outcome capped --table 0").err
    assert cardsim("replay r --deal 100").status == 2


def test_replay_uses_the_saved_copy_and_says_when_it_differs(cardsim):
    with_helper(".", 2)
    cardsim("run skipbo -s mine.py --games 5 --out r --no-jit")
    with_helper(".", 3)
    assert cardsim("replay r --deal 1 --no-jit").status == 0
    shutil.copy("helpers.py", "r/strategies/0-mine")
    outcome = cardsim("replay r --deal 1 --no-jit")
    assert outcome.status == 1
    assert "has changed" in outcome.err and "differs from the log" in outcome.err


TUNABLE = "class P(Params):\n    sloppy: float = param(0.6, 0, 1)\n    idle: int = param(2, 0, 5)"
SLOPPY = "if rng.chance(params.sloppy):\n    return view.legal_move(rng.below(view.legal_move_count))"


@pytest.mark.slow
@pytest.mark.usefixtures("short_trials")
def test_tune_finds_a_better_value_and_its_spec_can_be_pasted(cardsim):
    skipbo_file("mine.py", SLOPPY, TUNABLE, "view, params: P, rng")
    line = "tune skipbo mine.py --rule stock=10 --games 20k --test-games 2k --json --jobs"
    tuned = cardsim(line, 1).json["tuned"]
    assert tuned == cardsim(line, 3).json["tuned"]
    assert tuned["better"] and tuned["params"]["sloppy"] < 0.15 and tuned["search_games"] <= 20_000
    [table] = cardsim(f"run skipbo -s {tuned['spec']} -s greedy --rule stock=10 --games 2k --json").json[
        "tables"
    ]
    assert table["strategies"][0]["win_rate"] == pytest.approx(tuned["after"])


@pytest.mark.usefixtures("short_trials")
def test_tune_says_when_it_found_nothing_better(cardsim):
    skipbo_file("mine.py", SLOPPY, TUNABLE, "view, params: P, rng")
    said = cardsim("tune skipbo mine.py:sloppy=0 --only idle --games 500 --test-games 200").out
    assert "The search ended where it started" in said and "is better" not in said


def test_a_subclass_gives_a_parameter_a_new_default():
    top = """
        class Base(Params):
            depth: int = param(3, 0, 9, "How deep")
        class Deeper(Base):
            depth = 7
    """
    skipbo_file("mine.py", "assert params.depth == 7", top, "view, params: Deeper")
    assert simulator.run("skipbo", "mine.py", games=1, jit=False).complete
    with pytest.raises(simulator.InputError, match="from 0 to 9"):
        simulator.run("skipbo", "mine.py:depth=10", games=1, jit=False)
