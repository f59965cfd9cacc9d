"""Reports in people's own words, and at their own pace."""

from pathlib import Path

import pytest

import simulator
from simulator import kit

from .commands import REPOSITORY

SWEEP = "run skipbo --vary stock=10,20,30 --vary players=5,3 --games 200 --out r"


def minutes(summary):
    return {tuple(table["varied"].values()): table["minutes"]["mean"] for table in summary["tables"]}


@pytest.mark.usefixtures("bare_reports")
def test_the_usual_game_sets_the_pace_of_every_table(cardsim):
    paced = minutes(cardsim(f"{SWEEP} --usual-minutes 40 --json").json)
    assert paced[30, 3] == pytest.approx(40)
    assert minutes(simulator.resume("r").summary) == paced
    assumed = minutes(cardsim("report r --seconds-per-turn 15 --json").json)
    assert "--usual-minutes 40" not in Path("r/report.html").read_text(encoding="utf-8")
    assert assumed[30, 3] < 30
    assert paced == pytest.approx({key: 40 * length / assumed[30, 3] for key, length in assumed.items()})
    for run in (simulator.open_run("r", usual_minutes=10), simulator.resume("r", usual_minutes=10)):
        assert minutes(run.summary)[30, 3] == pytest.approx(10)
        assert run._info.command.endswith("--json --usual-minutes 10.0")
    assert "with 30-card stocks and 3 players takes 40 minutes" in cardsim("resume r").out


@pytest.mark.parametrize(
    ("typed", "pace", "kept"),
    [
        ("--Usual_Minutes 40", {"seconds_per_turn": 5}, "--seconds-per-turn 5.0"),
        ("--seconds_per_turn=5 --SECONDS-PER-ROUND 9", {"usual_minutes": 10}, "--usual-minutes 10.0"),
    ],
)
def test_a_reports_command_sets_the_pace_one_way_however_it_was_spelt(cardsim, typed, pace, kept):
    cardsim(f"run skipbo --games 10 --out r {typed}")
    assert simulator.open_run("r", **pace)._info.command == f"cardsim run skipbo --games 10 --out r {kept}"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary stock=10,20 --usual-minutes 30", "Add stock=30"),
        ("--usual-minutes 30 --seconds-per-turn 5", "Keep one"),
        ("--usual-minutes 0", "usual_minutes must be"),
    ],
)
def test_a_pace_that_cannot_be_set_is_refused_before_play(flags, words, cardsim):
    outcome = cardsim(f"run skipbo {flags}")
    assert outcome.status == 2 and words in outcome.err and not Path("runs").exists()


def test_a_users_phrases_reach_a_report_without_the_users_code():
    rule = REPOSITORY / "examples/rules/late_wilds.py"
    simulator.run("skipbo", with_=rule, vary={"wild_from": [1, 9]}, games=4, jit=False, out="r")
    for path in Path("r").rglob("*.py"):
        path.write_text("raise SystemExit", encoding="utf-8")
    assert simulator.open_run("r").verdict[0].startswith("With wilds standing for 9 and up instead of 1,")


@pytest.mark.parametrize(
    ("declared", "says"), [((True,), "a peek"), ((True,), ("a", "a")), ((1, 0, 5), "a limit"), ((1, 0, 5), 3)]
)
def test_phrases_that_cannot_tell_values_apart_are_refused(declared, says):
    with pytest.raises(simulator.RuleError, match="says="):
        kit.option(*declared, says=says)
