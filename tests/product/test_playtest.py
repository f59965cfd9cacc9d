"""`playtest` finds each fault that is planted in a small game, and none in that game without them."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

import simulator
from reports.stats.playtest import WatchedGame

from .commands import REPOSITORY, write
from .test_learner import BURN

QUICK = "playtest planted.py --effort 0.05"
FAULTS = {
    "dominant": "--rule dominant=true",
    "seat": "--rule head_start=true",
    "never_ends": "--rule never_ends=true --rule max_turns=60",
    "waiting_pays": "--rule waiting_pays=true",
    "no_skill": "--rule no_skill=true",
    "dead_move": "--rule dead_move=true",
    "runaway": "--rule runaway=true",
    "sat_out": "--rule knock_out=true --players 3",
}


@pytest.fixture(autouse=True)
def planted(in_empty_folder):
    shutil.copy(Path(__file__).with_name("planted.py"), ".")


def replayed(cardsim, problem):
    outcome = cardsim(shlex.join(shlex.split(problem["command"])[1:]))
    assert outcome.status == 0
    return outcome.out


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", FAULTS)
def test_it_finds_a_planted_fault_and_shows_a_game_of_it(cardsim, kind, seed):
    found = cardsim(f"{QUICK} {FAULTS[kind]} --seed {seed} --json").json
    [problem] = [one for one in found["problems"] if one["kind"] == kind]
    assert problem["text"] in found["answer"] and len(found["answer"]) <= 5
    assert found["answer"][0] == found["problems"][0]["text"]
    shown = {"dominant": "pecial", "never_ends": "Outcome: capped", "waiting_pays": "ait"}
    assert shown.get(kind, "Outcome: won") in replayed(cardsim, problem)
    assert ("“special”" in problem["text"]) == (kind in ("dominant", "dead_move"))
    assert kind != "seat" or re.search(r"seat 1 wins [78]\d%|seat 0 wins [12]\d%", problem["text"])


@pytest.mark.slow
@pytest.mark.parametrize(("players", "seed"), [(2, 0), (2, 1), (2, 2), (3, 0)])
def test_a_sound_game_gets_no_alarm_and_its_true_figures(cardsim, players, seed):
    found = cardsim(f"{QUICK} --players {players} --seed {seed} --json").json
    assert (found["problems"], found["answer"][0]) == ([], "No problem was found.")
    assert [one["name"] for one in found["ladder"]][::3] == ["random", "trained"]
    assert [one["name"] for one in found["cards"]] == ["4", "3", "2", "1"]
    assert found["cards"][0]["low"] > 0 > found["cards"][-1]["high"]
    moves = {one["name"]: one for one in found["moves"]}
    assert moves["bank"]["ban_costs"] == pytest.approx(1 / players, abs=0.001)  # nobody wins without it
    assert moves["special"]["offered"] == 0 and moves["special"]["low"] <= 0 <= moves["special"]["high"]
    assert moves["roll"]["offered"] == pytest.approx(moves["roll"]["chosen"] + moves["bank"]["chosen"])
    decisions = found["decisions"]
    assert decisions["choices"] == 2 and decisions["per_game"] == moves["bank"]["offered"]
    assert 0 < decisions["that_matter"] < decisions["per_game"]


@pytest.mark.slow
def test_it_finds_the_abuse_of_a_rule_file_and_does_not_call_a_forced_move_dead(cardsim):
    write("burn.py", BURN)
    line = "playtest skipbo --rule stock=10 --effort 0.01 --json"
    worst = cardsim(f"{line} --with burn.py").json["problems"][0]
    assert worst["kind"] == "dominant" and re.search(r"“burn”.* wins 9\d%.* “planner”", worst["text"])
    assert cardsim(line).json["problems"] == []


@pytest.mark.slow
def test_it_is_resumed_and_reported_from_its_folder_wherever_that_lies(cardsim):
    whole = cardsim(f"{QUICK} {FAULTS['dead_move']} --out first --json").json
    Path("planted.py").unlink()
    Path("first").rename("run")
    expected = json.loads(json.dumps(whole).replace("replay first", "replay run")) | {"out": "run"}
    Path("run/report.html").unlink()
    assert cardsim("report run --json").json == expected | {"new_games": 0}
    assert whole["answer"][0] in Path("run/report.html").read_text(encoding="utf-8")
    assert "Give the pace to `playtest`" in cardsim("report run --usual-minutes 5").err
    Path("run/playtest.json").write_text('{"summary": {}}', encoding="utf-8")
    assert "playtest.json is damaged" in cardsim("report run").err
    Path("run/playtest.json").unlink()
    shutil.rmtree("run/games")
    assert "no answer yet" in cardsim("report run").err
    assert cardsim("resume run --json").json == expected


@pytest.mark.slow
def test_cards_are_worth_their_payoffs_and_guests_join_the_ladder():
    found = simulator.playtest(REPOSITORY / "examples/games/kuhn.py", ["nash"], effort=0.1, progress=False)
    assert found.problems == [] and "nash" in [one["name"] for one in found.summary["ladder"]]
    king, _, jack = found.summary["cards"]
    assert (king["name"], jack["name"]) == ("K", "J")
    assert 1 < king["worth"] < 1.5 and -1.3 < jack["worth"] < -0.9  # among equilibrium players, about ±1.2


@pytest.mark.slow
def test_the_page_fits_a_phone_prints_whole_and_keeps_users_text_as_text(cardsim, browser):
    source = Path("planted.py").read_text(encoding="utf-8")
    Path("planted.py").write_text(source.replace('"Race"', '"<b>Race"'), encoding="utf-8")
    found = cardsim(f"{QUICK} {FAULTS['sat_out']} --out run --json").json
    page = browser.new_page(viewport={"width": 360, "height": 640}, is_mobile=True)
    page.goto(Path("run/report.html").resolve().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("li").all_inner_texts() == found["answer"]
    assert "<b>Race" in page.inner_text("h1") and found["problems"][0]["command"] == page.inner_text("pre")
    assert page.evaluate("document.images[0].naturalWidth") > 0
    page.emulate_media(media="print")
    assert page.locator("table:visible").count() == page.locator("table").count() == 6
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 2


@pytest.mark.parametrize("flag", ["--effort 0", "--no-jit"])
def test_it_needs_learners(cardsim, flag):
    outcome = cardsim(f"playtest planted.py {flag}")
    assert outcome.status == 2 and "played by learners" in outcome.err


@pytest.mark.parametrize(
    ("turns", "wait"), [("012012", 0), ("01", 0), ("0120101010", 5), ("0101012", 4), ("0000012", 4)]
)
def test_a_wait_counts_only_the_turns_beyond_one_for_each_of_the_others(turns, wait):
    assert WatchedGame([*map(int, turns)]).longest_wait(3) == wait
