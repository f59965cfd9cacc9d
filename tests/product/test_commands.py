import csv
import json
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest

import simulator
from simulator.cli.output import say_table
from simulator.cli.results import tune_sentences
from simulator.optimise import tune
from simulator.runs.read import exporting
from simulator.runs.store.folder import read_record
from simulator.studies.files import bundled_names

from . import commands
from .commands import games, write


def test_summary_agrees_with_the_log(cardsim):
    summary = cardsim("run Skip-Bo -s greedy -s random --players 3 --vary stock=5,60 --games 1k --json").json
    [table], [skipped] = summary["tables"], summary["skipped"]
    log = simulator.load(summary["out"])
    assert (summary["game"], summary["seed"], summary["complete"]) == ("skipbo", 0, True)
    assert (summary["new_games"], table["games"], table["deals"], len(log)) == (1002, 1002, 334, 1002)
    assert [(one["name"], one["seats"]) for one in table["strategies"]] == [("greedy", 1), ("random", 2)]
    assert table["strategies"][0]["win_rate"] == pytest.approx((log.winner == "greedy").mean())
    assert table["strategies"][1]["win_rate"] == pytest.approx((log.winner == "random").mean() / 2)
    assert table["seats"][2]["win_rate"] == pytest.approx((log.winners == 4).mean())
    assert table["turns"]["mean"] == pytest.approx(log.turns.mean())
    assert table["minutes"]["mean"] == pytest.approx((15 * log.turns.mean() + 60) / 60)
    assert table["outcomes"]["won"] == (log.outcome == "won").sum()
    assert "195 cards" in skipped["why"] and "162" in skipped["why"]


def test_the_folder_joins_by_hand_as_load_does(cardsim):
    cardsim("run santoska -s greedy -s random --players 3 --vary same-suit=false,true --games 90 --out r")
    log, seatings = games("r"), pd.read_parquet("r/seatings.parquet")
    seated = log.merge(seatings).merge(pd.read_parquet("r/tables.parquet"))
    won = seated[seated.winners == 2**seated.seat]
    loaded = simulator.load("r")
    loaded = loaded[loaded.winners.isin([1, 2, 4])]
    assert len(won) > 170
    assert list(won.strategy) == list(loaded.winner)
    assert list(won.same_suit) == list(loaded.same_suit)


@pytest.mark.parametrize("amount", ["--games 6000", "--precision 2", "--until-decided"])
def test_any_number_of_jobs_gives_the_same_games(cardsim, amount):
    for jobs in (1, 5):
        cardsim(
            f"run skipbo -s greedy -s greedy:slip=0.02 --vary stock=3,9 {amount} --jobs {jobs} --out j{jobs}"
        )
        cardsim(f"export j{jobs} j{jobs}.csv")
    assert len(games("j1")) > 2000
    assert Path("j1.csv").read_bytes() == Path("j5.csv").read_bytes()


def test_precision_is_reached_and_a_ceiling_holds(cardsim):
    [table] = cardsim("run skipbo --rule stock=3 --precision 1 --json").json["tables"]
    assert all(0.007 < (seat["high"] - seat["low"]) / 2 <= 0.01 for seat in table["seats"])
    [table] = cardsim("run skipbo --rule stock=3 --precision 0.1 --max-games 999 --json").json["tables"]
    assert table["games"] == 999


def test_seeds(cardsim):
    drawn = cardsim("run skipbo --games 50 --seed random --out a --json")
    assert f"Seed: {drawn.json['seed']}" in drawn.err
    cardsim(f"run skipbo --games 50 --seed {drawn.json['seed']} --out b")
    cardsim("run skipbo --games 50 --seed 1 --out c")
    assert games("a").equals(games("b")) and not games("a").equals(games("c"))


BAD_INPUT = {
    "run skipboo": "Did you mean 'skipbo'",
    "run skipbo -s gredy": "Did you mean 'greedy'",
    "run skipbo -s nowhere.py": "no strategy file",
    "run skipbo -s greedy:slipp=1": "Did you mean 'slip'",
    "run skipbo -s greedy:slip=nan": "from 0 to 1",
    "run skipbo -s greedy:forget=0.1": "Unknown parameter",
    "run skipbo -s a=greedy -s a=random": "label 'a'",
    "run skipbo --rule stok=3": "Did you mean 'stock'",
    "run skipbo --rule stock": "KEY=VALUE",
    "run skipbo --rule stock=61": "from 1 to 60",
    "run skipbo --rule stock=1.5": "whole number",
    "run skipbo --rule stock=3 --rule Stock=4": "twice",
    "run skipbo --rule stock=3 --vary stock=4,5": "both set and varied",
    "run skipbo --rule refill=maybe": "true or false",
    "run skipbo --rule teams=true": "4, 6 or 8 players",
    "run skipbo --rule stock=30 --players 5": "need 175 cards, but the deck has 162",
    "run skipbo --vary stock=40,50 --players 6": "No table fits",
    "run skipbo --vary stock=9..3": "empty",
    "run skipbo --vary stock=1..999999999999": "over 10,000",
    "run skipbo --vary slip=0..0.5": "needs a step",
    "run skipbo --vary nobody.slip=0,1": "Unknown label",
    "run skipbo --vary stock=1..60 --vary hand=1..10 --vary wilds=0..48": "29,400 tables",
    "run skipbo --players 9": "from 2 to 8",
    "run skipbo -s greedy -s random -s planner --players 2": "3 strategies do not fit in 2 seats",
    "run skipbo --games 0": "whole number",
    "run skipbo --games 1.000": "ambiguous",
    "run skipbo --games 1e13": "10^12",
    "run skipbo --games 1e12 --vary stock=1,2": "10^12",
    "run skipbo --games 10 --precision 1": "Keep one",
    "run skipbo --margin 2": "only with until_decided",
    "run skipbo --seed -1": "seed must be",
    "run skipbo --jobs 0": "jobs must be",
    "run skipbo --seconds-per-turn -1": "seconds_per_turn must be",
    "run santoska --rule copies=7": "even",
    "run santoska --rule values=[1,1]": "different",
    "run santoska --rule levels=8 --rule columns=8": "need 130 cards, but the deck has 92",
    "run santoska -s greedy:handicap=100": "not below the limit",
    "compare skipbo": "nothing to compare",
    "compare skipbo --variant shrot": "Did you mean 'short'",
    "compare skipbo --variant teams=true": "No variant fits",
    "tournament skipbo -s greedy": "at least 2 different",
    "study deal-size": "Did you mean 'deal-sizes'",
    "study none.toml": "no study file",
    "report nowhere": "no run folder",
    "report .": "not a cardsim run folder",
    "report latest": "no latest run",
    "resume .": "not a cardsim run folder",
    "export . out.csv": "not a cardsim run folder",
    "replay . --deal 0": "not a cardsim run folder",
    "rules poker": "Unknown game",
    "new skipbo mine.txt": "must end in .py",
    "tune skipbo greedy": "no parameters",
}


@pytest.mark.parametrize(("line", "message"), BAD_INPUT.items())
def test_bad_input_is_named_and_writes_nothing(cardsim, line, message):
    outcome = cardsim(line)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err
    assert not list(Path().iterdir())


def test_an_estimate_allows_for_the_work_that_each_table_takes_beside_its_games(cardsim, monkeypatch):
    monkeypatch.setattr("simulator.runs.execute.sizing._seconds", lambda *_: 0)
    plan = cardsim("run skipbo --vary target_score=1..1000 --games 1 --jobs 1000 --dry-run --json").json
    assert 1 < plan["estimated_seconds"] < 2


def test_an_estimate_is_not_misled_by_the_order_of_a_grid(cardsim, monkeypatch):
    monkeypatch.setattr(
        "simulator.runs.execute.sizing._seconds", lambda _, table, jit: table.rules["hand"] ** 2
    )
    plan = cardsim("run skipbo --vary stock=1..24 --vary hand=1..10 --games 1 --jobs 1 --dry-run --json").json
    assert 0.5 < plan["estimated_seconds"] / (24 * 385) < 2


def test_dry_run_counts_and_writes_nothing(cardsim):
    plan = cardsim(
        "run skipbo -s greedy -s random --vary players=2,3,6 --rule stock=30 --games 1M --dry-run --json"
    ).json
    assert [table["games"] for table in plan["tables"]] == [1_000_000, 1_000_002]
    assert (plan["games"], len(plan["skipped"])) == (2_000_002, 1)
    assert "may not fit on the disk" in cardsim("run skipbo --games 1e12 --dry-run").err
    assert not list(Path().iterdir())


def test_a_variant_that_changes_nothing_differs_by_exactly_zero(cardsim):
    outcome = cardsim(
        "compare skipbo -s greedy --games 2k --variant",
        "same: hand=5",
        "--variant",
        "discard_wilds=false",
        "--variant",
        "short",
        "--out",
        "r",
    )
    log = games("r").set_index("table")
    assert log.loc[0].to_numpy().tolist() == log.loc[1].to_numpy().tolist()
    assert "exactly 0" in outcome.out and "never meet" in outcome.out and "random" in outcome.out
    assert re.search("With “short”, a game is .* shorter", outcome.out)


def test_a_tournament_has_a_table_for_each_group(cardsim):
    entry = (
        "tournament skipbo -s greedy -s random -s a=greedy:slip=0.1 -s b=greedy:slip=0.3 --games 60 --json"
    )
    assert len(cardsim(entry).json["tables"]) == 6
    assert [len(table["strategies"]) for table in cardsim(entry, "--players", 3).json["tables"]] == [3] * 4


@pytest.mark.usefixtures("bare_reports")
def test_report_takes_another_pace_without_playing(cardsim):
    turns = cardsim("run skipbo --games 200 --out somewhere --json").json["tables"][0]["turns"]["mean"]
    summary = cardsim("report latest --seconds-per-turn 60 --seconds-per-round 0 --json").json
    assert summary["tables"][0]["minutes"]["mean"] == pytest.approx(turns)
    assert summary["new_games"] == 0
    assert "--seconds-per-turn 60" in Path("somewhere/report.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("bare_reports")
def test_names_stay_text(cardsim):
    write(
        "s.toml",
        """
        game = "skipbo"
        name = "../[bold]x"
        games = 20
        strategies = [{label = "=1+1", strategy = "greedy"}, "[red]b[/]=random"]
    """,
    )
    outcome = cardsim("study s.toml")
    [folder] = Path("runs").iterdir()
    assert "[red]b[/]" in outcome.out and "\x1b" not in outcome.out
    cardsim("export", folder, "out.csv")
    with Path("out.csv").open(encoding="utf-8") as file:
        assert {row["seat_0"] for row in csv.DictReader(file)} == {"'=1+1", "[red]b[/]"}
    assert cardsim("run skipbo -s", "a\x1b[2J=greedy").status == 2


def test_export_never_overwrites_the_run(cardsim):
    cardsim("run skipbo --games 20 --out r")
    assert cardsim("export r r/tables.parquet").status == cardsim("export r r/games/more.parquet").status == 2
    assert cardsim("export r all.parquet").status == 0
    assert list(pd.read_parquet("all.parquet").turns) == list(games("r").turns)


def test_help_names_every_bundled_study(cardsim):
    text = "".join(cardsim("study --help").out.split())
    assert all(name in text for name in bundled_names())


def test_listings(cardsim):
    assert "deck-108" in cardsim("rules santoska").out
    assert simulator.rules("skipbo").set_index("name").loc["stock", "default"] == 30
    assert {"greedy", "planner", "champion"} <= {
        row["name"] for row in cardsim("strategies skipbo --json").json
    }


def test_python_gives_the_same_run_as_the_command(cardsim):
    summary = cardsim("run skipbo -s greedy -s random --vary stock=3..4 --games 100 --json").json
    run = simulator.run("skipbo", ["greedy", "random"], vary={"stock": range(3, 5)}, games=100)
    assert json.loads(json.dumps(run.summary)) == summary | {"new_games": 0}
    assert len(run.frames["strategies"]) == 4
    with pytest.raises(simulator.InputError, match="Did you mean 'games'"):
        simulator.run("skipbo", gmaes=10)


@pytest.mark.parametrize("name", ["strategies", "reports"])
def test_a_notebook_file_that_hides_our_package_is_named(name):
    write(f"{name}.py", "")
    code = "import simulator; simulator.run('skipbo', games=1)"
    assert (
        f"{name}.py hides"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


@pytest.mark.slow
@pytest.mark.parametrize("line", ["export r -", "replay r --longest", "report r", "run skipbo --games 10"])
def test_output_can_be_piped_to_head(line):
    simulator.run("skipbo", games=5000, out="r")
    with commands.start(line, bufsize=0, text=False) as process:
        first = process.stdout.read(1)
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert (process.returncode, len(first)) == (0, 1)


def test_a_small_run_imports_nothing_heavy():
    simulator.run("skipbo", games=1)
    imports = commands.cardsim("run skipbo --games 100", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    names = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "pyarrow" in names
    assert not names & {"numba", "pandas", "matplotlib", "scipy", "pyarrow.compute"}


@pytest.mark.slow
@pytest.mark.usefixtures("bare_reports")
def test_line_ups_with_the_same_players_are_told_apart(cardsim):
    lineup = '[[lineups]]\nstrategies = ["planner", "greedy"]\n'
    short = "rules = { stock = 5 }\n"
    write("same.toml", f'game = "skipbo"\ngames = 400\n{lineup}{lineup}{short}{lineup}{short}games = 600')
    verdict = cardsim("study same.toml --json").json["verdict"]
    assert [sentence.partition(", winning")[0] for sentence in verdict if " beats " in sentence] == [
        "planner beats greedy with 30-card stocks",
        "planner beats greedy in line-up 2",
        "planner beats greedy in line-up 3",
    ]


def test_switches_keep_their_values_in_the_list_of_tables(cardsim):
    cardsim("run skipbo --vary stock=1..5 --vary refill=true,false --games 2 --out r")
    refill = pd.read_parquet("r/tables.parquet").refill
    assert refill.dtype == bool and refill.tolist() == [True, False] * 5


def test_every_call_that_takes_a_run_takes_a_run_object():
    run = simulator.run("skipbo", games=10)
    assert len(simulator.load(run)) == simulator.export(run, "games.csv") == 10
    assert simulator.open_run(run).folder == simulator.resume(run).folder == run.folder
    assert simulator.report(run) == run.folder / "report.html"
    assert simulator.replay(run, table="0", deal=3.0).events[0]["deal"] == 3


@pytest.mark.usefixtures("bare_reports")
def test_excel_gets_a_byte_order_mark_and_nothing_else(cardsim):
    cardsim("run skipbo -s Žofie=greedy -s 太郎=random --games 10 --out r")
    assert cardsim("export r plain.csv").status == cardsim("export r excel.csv --excel").status == 0
    plain = Path("plain.csv").read_bytes()
    assert plain.startswith(b'"table"') and "太郎".encode() in plain
    assert Path("excel.csv").read_bytes() == b"\xef\xbb\xbf" + plain
    assert cardsim("export r r.parquet --excel").status == 2
    assert "--excel" in cardsim("export r r.xlsx").err
    assert cardsim("report r --excel").status == 0
    assert Path("r/tables/strategies.csv").read_bytes().startswith(b"\xef\xbb\xbftable,")


def test_export_shows_progress_and_notes_what_a_spreadsheet_would_cut_off(cardsim, monkeypatch):
    updates = []
    monkeypatch.setattr(exporting, "show_progress", lambda *_: nullcontext(lambda *one: updates.append(one)))
    cardsim("run skipbo --games 10 --vary stock=1,2 --out r")
    for rows, file, noted in [(21, "a.csv", False), (20, "a.csv", True), (20, "a.parquet", False)]:
        monkeypatch.setattr(exporting, "SPREADSHEET_ROWS", rows)
        assert ("has 21 rows" in cardsim("export r", file).err) == noted
    assert (10, 20) in updates and updates[-1] == (20, 20)


@pytest.mark.parametrize("module", ["logging", "typer", "numpy", "pyarrow"])
def test_ctrl_c_while_starting_is_quiet(module):
    code = f"""
import signal, sys
def interrupt(event, arguments):
    if event == "import" and arguments[0].startswith("{module}"):
        signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
from simulator.cli.main import main
main()
"""
    ended = subprocess.run([sys.executable, "-c", code, "run", "skipbo"], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, ended.stderr) == (130, "", "")


def test_a_long_table_is_aligned(capsys):
    say_table("", ["Name", "Wins"], [["太郎\x1b", "5"], *[["[b]a", "12,000"]] * 600], 1)
    lines = capsys.readouterr().out.splitlines()
    assert lines[1:5] == ["Name     Wins", "─" * 13, "太郎?       5", "[b]a   12,000"] and len(lines) == 604


@pytest.mark.parametrize("spread", [0.2, 0.5, 1])
def test_tune_takes_first_steps_as_large_as_asked(spread):
    assert list(tune._optimiser([0.5, 0.5], spread, 8, 0).stds) == pytest.approx([spread] * 2, rel=0.01)


def test_tune_says_no_more_than_its_interval():
    run = simulator.compare("skipbo", ["greedy.slip=0.1"], ["greedy", "random"], games=20)
    unchanged = simulator.compare("skipbo", ["greedy.slip=0"], ["greedy", "random"], games=20)

    def said(low, high, run=run):
        tuned = simulator.Tuned("", {}, 0.5, 0.5, (low + high) / 2, low, high, low > 0, 100, run)
        return " ".join(tune_sentences(tuned, ["random"]))

    assert "On 20 fresh games" in said(0.01, 0.05) and "is better at this table" in said(0.01, 0.05)
    assert "do not show whether" in said(-0.01, 0.2)
    assert "is worse at this table" in said(-0.05, -0.01)
    assert "ended where it started" in said(0, 0, unchanged)


def test_a_drawn_seed_replaces_random_in_the_recorded_command(cardsim):
    seed = cardsim("run skipbo --games 5 --seed random --out r --json").json["seed"]
    assert read_record(Path("r")).command == f"cardsim run skipbo --games 5 --seed {seed} --out r --json"
