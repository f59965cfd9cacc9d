"""Under users' rules and games, learners play unless others are named."""

import json
import shutil
from pathlib import Path

import pytest

import simulator
from simulator.play import lessons
from simulator.review.human_game import HumanGame
from simulator.runs.execute import sizing
from simulator.studies.games import open_game
from simulator.studies.plan import make_plan
from simulator.studies.study import parse_study

from .commands import REPOSITORY, games, write
from .test_learner import BURN

PIG, NO_THANKS = (REPOSITORY / f"examples/games/{name}.py" for name in ("pig", "no_thanks"))
RULES = REPOSITORY / "examples/rules"
LEARNERS = [["learner"], ["learner", "sloppy"]]


@pytest.fixture(autouse=True)
def as_users_have_it(monkeypatch):
    monkeypatch.delenv("CARDSIM_EFFORT")


def plan_of(**given):
    return make_plan(parse_study({"game": "skipbo", "kind": "compare", "variants": ["players=3"]} | given))


def without_strategies():
    write("bare.py", PIG.read_text(encoding="utf-8").partition("class Nerve")[0])
    return "bare.py"


@pytest.mark.parametrize(
    ("given", "lineups"),
    [
        ({"with": RULES / "late_wilds.py"}, [*LEARNERS, ["planner"]]),
        ({"game": PIG}, [*LEARNERS, ["hold"]]),
        ({"game": "bare.py"}, LEARNERS),
        ({"game": "bare.py", "kind": "run", "variants": None}, [["learner"]]),
        ({"game": PIG, "kind": "run", "variants": None}, [["hold"]]),
        ({"game": PIG, "effort": 0}, [["hold"], ["hold", "random"]]),
        ({"with": RULES / "wilds_spent.py"}, [["planner"], ["planner", "greedy"]]),
        ({"with": RULES / "late_wilds.py", "strategies": ["greedy", "random"]}, [["greedy", "random"]]),
    ],
)
def test_learners_are_seated_only_where_no_built_in_knows_the_rules(given, lineups):
    without_strategies()
    tables = [table for table in plan_of(**given).tables if table.base is None]
    assert [[one.label for one in table.entrants] for table in tables] == lineups
    assert [table.trainings for table in tables] == [4 * ("learner" in labels) for labels in lineups]


@pytest.mark.parametrize(
    ("given", "trainings", "is_shared"),
    [
        ({}, 1, False),
        ({"vary": {"greedy.slip": [0, 0.1]}}, 1, False),
        ({"vary": {"stock": [5, 6]}}, 4, True),
        ({"vary": {"learner.effort": [1, 2]}}, 4, False),
        ({"rules": {"learner.trainings": 8}, "vary": {"stock": [5, 6]}}, 8, True),
    ],
)
def test_a_learner_is_trained_several_times_where_its_tables_are_compared(given, trainings, is_shared):
    plan = plan_of(kind="run", variants=None, strategies=["learner", "greedy"], **given)
    assert {(table.trainings, bool(table.learned_with)) for table in plan.tables} == {(trainings, is_shared)}


def test_effort_holds_for_each_learner_that_has_none_of_its_own(monkeypatch):
    def efforts(**given):
        return [one.params["effort"] for one in plan_of(game=PIG, **given).tables[0].entrants]

    assert efforts() == [0.5]
    assert efforts(effort=2, strategies=["learner", "weak=learner:effort=0.1"]) == [2, 0.1]
    monkeypatch.setenv("CARDSIM_EFFORT", "3")
    assert (efforts(), efforts(effort=2)) == ([3], [2])
    with pytest.raises(simulator.InputError, match="trainings must be 1, 2, 4, 8 or 16"):
        efforts(strategies=["learner:trainings=3"])


def test_no_learner_is_seated_as_plain_python():
    summary = simulator.compare(PIG, ["target=5"], rules={"target": 9}, games=2, jit=False).summary
    assert {one["name"] for table in summary["tables"] for one in table["strategies"]} == {"hold", "random"}


def test_the_learners_games_share_one_budget():
    def sized(*variants, **given):
        plan = sizing.settled(plan_of(game=PIG, variants=variants, **given))
        return [table.games for table in plan.tables if table.lineup == 0]

    one, many = sized("target=99"), sized(*(f"target={target}" for target in range(91, 100)))
    assert sized("target=99", seed=5) == one
    assert 0.5 < sum(many) / sum(one) < 2
    assert sized("target=1000")[0] < one[0] / 2
    assert sized("target=99", games=7) == [7, 7]


@pytest.mark.slow
def test_a_comparison_by_learners_plays_again_alike_from_its_folder(cardsim, monkeypatch):
    monkeypatch.setattr(sizing, "LEARNERS_MOVES", 400_000)
    shutil.copy(NO_THANKS, ".")
    line = "compare no_thanks.py --variant chips=3 --effort 0.1 --out run --json"
    assert cardsim(f"{line} --dry-run").json["estimated_seconds"] > 0
    first = cardsim(f"{line} --report").json
    turns = first["comparisons"][0]["effects"]["turns"]
    assert turns["verdict"] == "changed" and turns["change"] / turns["before"] < -0.3
    assert first["warnings"] == [] and len([*Path("run/learners").iterdir()]) == 4
    assert simulator.study("run/study.toml", report=False).summary["comparisons"] == first["comparisons"]
    played = games("run")
    for lost in ("games", "exploits", "learners"):
        shutil.rmtree(f"run/{lost}")
    Path("no_thanks.py").unlink()
    lessons.trained.clear()
    assert cardsim("resume run --json").json["comparisons"] == first["comparisons"]
    assert games("run").equals(played)
    assert "like learner." in cardsim("replay run --table 1 --deal 3 --review learner").out


@pytest.mark.slow
def test_the_best_reply_finds_the_abuse_of_a_rule_and_names_it(cardsim):
    switched = BURN.replace("import rule", "import Options, option, rule").replace(
        "def may_burn(table):\n    table.offer(burn())",
        "def may_burn(table, options: Burning):\n    if options.burn:\n        table.offer(burn())",
    )
    burning = 'class Burning(Options):\n    burn: bool = option(False, "Burn")\n\n@rule.move'
    write("burn.py", switched.replace("@rule.move", burning))
    line = "compare skipbo --with burn.py --rule stock=10 --variant burn=true -s planner --games 500"
    summary = cardsim(f"{line} --effort 0.1 --json").json
    [exploit] = summary["comparisons"][0]["exploits"]
    assert (exploit["strategy"], exploit["habit"]["move"], exploit["wins"]) == ("best_reply", "burn", True)
    assert exploit["after"] > 0.9 and exploit["habit"]["rivals_times"] == 0
    assert "a cheap trick wins" in summary["answer"][0] and "and planner never" in summary["answer"][0]


@pytest.mark.slow
def test_a_design_is_played_by_one_learner_of_all_its_settings(cardsim):
    line = f"design {NO_THANKS} --vary chips=2..12 --want turns=55..85 --effort 0.1 --budget 8k --out design"
    [best, *_] = cardsim(f"{line} --json").json["recommended"]
    assert 3 <= best["settings"]["chips"] <= 7 and "-s learner:" in best["command"]
    assert len({path.name for path in Path("design").rglob("*.npz")}) == 4
    lessons.trained.clear()
    again = cardsim("resume design --json").json
    assert (again["new_games"], again["recommended"][0]) == (0, best)


@pytest.mark.slow
def test_advice_and_a_rival_are_learners_but_a_saved_game_keeps_its_rival(cardsim, monkeypatch):
    def rivals():
        def leave(legal):
            raise KeyboardInterrupt

        game = HumanGame(open_game(NO_THANKS), [], None, {})
        with pytest.raises(KeyboardInterrupt):
            game.play(None, False, leave)
        return game.story.names[1:3], game.folder / "game.json"

    monkeypatch.setenv("CARDSIM_EFFORT", "0.03")
    simulator.new(NO_THANKS, "turn.toml", kind="position")
    assert simulator.advise("turn.toml", precision=10).assumed == ["learner"] * 3
    names, saved = rivals()
    assert [*names] == [*rivals()[0]] == ["learner"] * 2
    earlier = {key: one for key, one in json.loads(saved.read_bytes()).items() if key != "has_learners"}
    write(saved, json.dumps(earlier))
    assert [*rivals()[0]] == ["sensible"] * 2
