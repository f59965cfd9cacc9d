"""A result belongs to the command and the files that it is shown for."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import simulator
from reports.render.files import ReportFiles
from simulator.checks.before_run import RunTrials

from .commands import REPOSITORY, games, logged, lose_games, skipbo_file, write
from .test_old_runs import OLD_RUNS


@pytest.mark.usefixtures("bare_reports")
def test_a_kept_warning_is_shown_once_wherever_the_run_is(cardsim, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(RunTrials, "repeats", lambda _: [(0, lambda: "Mind <this>.")])
        for count in (10, 20):
            assert cardsim(f"run skipbo --games {count} --out r").err.count("Mind <this>.") == 1
    for line in ("run skipbo --games 30 --out r", "resume r", "report r"):
        assert cardsim(f"{line} --json").json["warnings"].count("Mind <this>.") == 1
    assert "Mind &lt;this&gt;." in simulator.report("r").read_text(encoding="utf-8")


def test_a_run_stands_for_its_folder():
    run = simulator.run("skipbo", games=10)
    assert len(simulator.load(run)) == simulator.export(run, "games.csv") == 10
    assert simulator.open_run(run).folder == simulator.resume(run).folder == run.folder
    assert simulator.replay(run, deal=3).events[-1]["event"] == "result"
    with pytest.raises(simulator.InputError, match="Give a Run"):
        simulator.load(run.summary)


def every_file(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def edit_record(folder, old, new):
    path = Path(folder) / "study.json"
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")


OLD_EDITS = [
    ('"seed": 0', '"seed": 1'),
    ('"rules": {"stock": 30}', '"rules": {"stock": 20}'),  # in the study section
    ('"stock": 30, "hand"', '"stock": 20, "hand"'),  # at a table
    ('"short": {"stock": 10}', '"short": {"stock": 11}'),
    ('"players": [2, 6]', '"players": [3, 6]'),
    ('"label": "child", "strategy"', '"label": "mum", "strategy"'),
    ('"label": "child", "spec"', '"label": "mum", "spec"'),
    ("[[0, 1], [1, 0]]", "[[1, 0], [0, 1]]"),
    ('"deals": 30', '"deals": 20'),
    ('"game_version": 1', '"game_version": 2'),
]
NEW_EDITS = [
    ('"spec": "greedy:slip=0.1"', '"spec": "planner"'),
    ('"changes": {"stock": 10}', '"changes": {}'),
]
SHORT = "compare skipbo -s greedy -s child=greedy:slip=0.1 --variant short --vary players=2,6 --rule stock=30"


@pytest.mark.parametrize(
    ("released", "edit"),
    [*((True, edit) for edit in OLD_EDITS), *((False, e) for e in OLD_EDITS + NEW_EDITS)],
)
def test_an_edited_record_is_refused_by_every_command(cardsim, released, edit):
    if released:
        shutil.copytree(OLD_RUNS / "format-1-skipbo", "r")
    else:
        cardsim(f"{SHORT} --games 60 --out r")
    edit_record("r", *edit)
    before = every_file("r")
    for line in ("report r", "resume r", "export r r.csv", "replay r --deal 0", f"{SHORT} --out r"):
        outcome = cardsim(line)
        assert outcome.status == 2 and "does not match its games" in outcome.err, line
    assert every_file("r") == before


def test_a_record_may_be_laid_out_anew_and_renamed(cardsim):
    first = cardsim(f"{SHORT} --games 60 --out r --json").json
    path = Path("r/study.json")
    path.write_text(
        json.dumps(json.loads(path.read_text(encoding="utf-8")), indent=4, sort_keys=True), encoding="utf-8"
    )
    edit_record("r", '"name": "skipbo"', '"name": "Sunday"')
    assert cardsim("resume r --json").json["tables"] == first["tables"]


@pytest.mark.parametrize("out", ["", "--out r"])
@pytest.mark.usefixtures("short_trials")
def test_plain_python_always_plays_and_loses_nothing(cardsim, out):
    skipbo_file("mine.py", "pass")
    line = f"run skipbo -s mine.py --rule stock=3 --games 4 --json {out}"
    played = [cardsim(f"{line} {flag}").json["new_games"] for flag in ("", "--no-jit", "--no-jit", "", "")]
    assert played == [4, 4, 4, 0, 0]
    kept = [len(simulator.load(path.parent)) for path in Path().rglob("study.json")]
    assert kept == [4] * (4 if out else 3)


def test_a_compiled_command_does_not_take_games_of_plain_python(cardsim):
    line = "run skipbo --rule stock=3 --games 4 --json --out r"
    cardsim(f"{line} --no-jit")
    assert cardsim(line).json["new_games"] == 4


LAZY = "if Path({}).read_text() == 'sloppy':\n    return view.legal_move(0)"
PLAIN = "run skipbo -s bot/mine.py -s greedy --rule stock=3 --games 4 --no-jit"


def test_a_file_that_is_read_in_play_takes_effect_and_is_saved(cardsim):
    skipbo_file("bot/mine.py", LAZY.format("'bot/model.txt'"), "from pathlib import Path")
    folders = []
    for model in ("sloppy", "careful"):
        write("bot/model.txt", model)
        folders.append(cardsim(f"{PLAIN} --json").json["out"])
    whole = games(folders[0])
    assert not whole.equals(games(folders[1]))
    assert cardsim(f"replay {folders[0]} --deal 1 --no-jit").status == 0
    lose_games(folders[0])
    resumed = cardsim(f"resume {folders[0]} --no-jit --json").json
    assert games(folders[0]).equals(whole) and "cannot be ruled out" in resumed["warnings"][0]


LAZY_PIG = """
from pathlib import Path
KEY = (Path(__file__).parent / ".env").read_text()

@game.strategy(jit=False)
def lazy(view):
    return bank() if view.pot >= int((Path(__file__).parent / "at.txt").read_text()) else roll()
"""


def test_what_a_games_own_strategy_reads_in_play_is_saved_or_named(cardsim):
    write("own/pig.py", (REPOSITORY / "examples/games/pig.py").read_text(encoding="utf-8") + LAZY_PIG)
    write("own/.env", "a secret")
    write("own/at.txt", "12")
    told = cardsim("run own/pig.py -s lazy -s hold --games 4 --no-jit --out r").err
    assert told.count(".env, which is hidden") == 1
    assert not any(b"a secret" in content for content in every_file("r").values())
    whole = games("r")
    write("own/at.txt", "2")
    assert cardsim("replay r --deal 1 --no-jit").status == 0
    lose_games("r")
    assert cardsim("resume r --no-jit").status == 0 and games("r").equals(whole)


def test_resume_refuses_a_strategy_that_plays_otherwise_for_a_reason_unseen(cardsim, monkeypatch):
    skipbo_file("bot/mine.py", "if 'SLOPPY' in os.environ:\n    return view.legal_move(0)", "import os")
    cardsim(f"{PLAIN} --out r")
    lose_games("r")
    monkeypatch.setenv("SLOPPY", "1")
    outcome = cardsim("resume r --no-jit")
    assert outcome.status == 2 and "mine no longer plays the games" in outcome.err
    assert logged("r") == 2


@pytest.mark.parametrize(
    ("file", "read"),
    [
        ("bot/w.npy", "np.load('w.npy')"),
        ("bot/w.txt", "np.loadtxt('w.txt') if Path('w.txt').exists() else 1"),
        ("data/w.npy", "np.load('../data/w.npy')"),
        ("data/w.txt", "int(Path('../data/w.txt').resolve().read_text())"),
        ("data/w.txt", "np.loadtxt(Path(__file__).parent.parent / 'data/w.txt')"),
        ("data/w.npy", "np.load('{home}/data/w.npy')"),
    ],
)
def test_a_saved_strategy_finds_its_data_from_any_folder(cardsim, monkeypatch, tmp_path, file, read):
    home = tmp_path / "home"
    top = f"from pathlib import Path\nEVERY = int({read.format(home=home.as_posix())})"
    skipbo_file(home / "bot/mine.py", "if view.turn % EVERY == 0:\n    return view.legal_move(0)", top)
    write(home / file, "2")
    if file.endswith(".npy"):
        np.save(home / file, 2)
    monkeypatch.chdir(home / "bot")
    cardsim("run skipbo -s mine.py --rule stock=3 --games 4 --no-jit --out", tmp_path / "r")
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(home / "bot")
    write(Path(file).name, "a namesake")
    whole = games("r")
    lose_games("r")
    assert cardsim("resume r --no-jit").status == 0
    assert cardsim("study r/study.toml --no-jit --dry-run").status == 0
    assert games("r").equals(whole)


def test_a_released_run_finds_the_data_beside_its_strategy(cardsim, monkeypatch, tmp_path):
    write("bot/n.txt", "2")
    skipbo_file("bot/mine.py", "x = N", "N = int(open('n.txt').read())")
    monkeypatch.chdir("bot")
    cardsim("run skipbo -s mine.py --rule stock=3 --games 2 --no-jit --out ../r")
    monkeypatch.chdir(tmp_path)
    Path("r/strategies/0-mine/data-origins").unlink()
    assert cardsim("replay r --deal 0 --no-jit").status == 0


def test_a_table_that_comes_out_otherwise_on_another_machine_is_named(cardsim, monkeypatch):
    top = "SAME = np.ones(2)\nTABLE = np.exp(np.ones(2))"
    skipbo_file("mine.py", "x = TABLE[0] + SAME[0]", top)
    line = "run skipbo -s mine.py --rule stock=3 --games 2 --no-jit --out r"
    cardsim(line)
    monkeypatch.setattr(np, "exp", lambda powers: np.e**powers + 1e-14)
    for command, status in ((line, 2), ("resume r --no-jit", 2), ("replay r --deal 0 --no-jit", 0)):
        outcome = cardsim(command)
        assert outcome.status == status and ". `TABLE` in mine.py differs between" in outcome.err
    skipbo_file("r/strategies/0-mine/mine.py", "x = TABLE[1] + SAME[0]", top)
    assert "mine.py has changed since" in cardsim("resume r --no-jit").err


def test_a_whole_number_that_differs_is_not_blamed_on_the_processor(cardsim, monkeypatch):
    skipbo_file("mine.py", "x = K", "import os\nK = int(os.environ.get('MY_K', 1))")
    cardsim("run skipbo -s mine.py --rule stock=3 --games 2 --no-jit --out r")
    monkeypatch.setenv("MY_K", "2")
    said = cardsim("resume r --no-jit").err
    assert "`K` in mine.py differs" in said and "environment" in said and "processor" not in said


@pytest.mark.usefixtures("short_trials")
def test_an_edited_copy_is_kept_when_the_command_is_run_again(cardsim):
    skipbo_file("mine.py", "pass")
    cardsim("run skipbo -s mine.py --games 2 --out r")
    write("r/strategies/0-mine/mine.py", "my work")
    assert "differed" in cardsim("run skipbo -s mine.py --games 2 --out r").err
    assert Path("r/earlier/file-1/mine.py").read_text(encoding="utf-8") == "my work"
    assert Path("r/strategies/0-mine/mine.py").read_text(encoding="utf-8") == Path("mine.py").read_text(
        encoding="utf-8"
    )


def test_latest_follows_a_run_whose_cache_could_not_be_written(cardsim, monkeypatch):
    cardsim("run skipbo --games 2")
    write("file", "")
    with monkeypatch.context() as patch:
        patch.setenv("CARDSIM_CACHE", "file/cache")
        cardsim("run skipbo --games 2 --out second")
        assert simulator.open_run("latest").folder == Path("second")
    assert simulator.open_run("latest").folder == Path("second")
    cardsim("run skipbo --games 2 --out third")
    assert simulator.open_run("latest").folder == Path("third")


def test_latest_says_which_run_it_is_and_never_falls_back_on_an_older_one(cardsim):
    cardsim("run skipbo --games 2")
    cardsim("run skipbo --games 4 --out second")
    assert cardsim("run skipbo --games 6 --rule stock=0").status == 2
    assert "second, from: cardsim run skipbo --games 4" in cardsim("export latest a.csv").err
    shutil.rmtree("second")
    outcome = cardsim("export latest a.csv")
    assert outcome.status == 2 and "second, is no longer there" in outcome.err


def test_a_report_does_not_stay_beside_a_run_that_has_grown(cardsim):
    cardsim("run skipbo --games 10 --out r")
    report = ReportFiles(Path("r"))
    report.add("figures/length-1.png", b"ours")
    report.write("ten games")
    write("r/figures/mine.png", "")
    cardsim("run skipbo --games 10 --out r")
    assert Path("r/report.html").exists()
    assert str(Path("r/earlier/report-1")) in cardsim("run skipbo --games 20 --out r").err
    assert not Path("r/report.html").exists() and Path("r/figures/mine.png").exists()
    assert {path.name for path in every_file("r/earlier")} == {"report.html", "length-1.png"}
