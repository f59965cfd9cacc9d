"""`design`, as a user meets it."""

import json
import shutil
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import simulator
from simulator.optimise.space import MAX_SETTINGS, default_axes, space_of
from simulator.studies.study import parse_study

from .commands import REPOSITORY, finish, games, press_ctrl_c, skipbo_file, start, wait_until, words_of

LINE = "design skipbo -s greedy --vary stock=5..30:5 --vary hand=3,5,7 --budget 12k"
PIG = REPOSITORY / "examples/games/pig.py"


def rerun(cardsim, choice, *more):
    [table] = cardsim("", *words_of(choice["command"])[1:], "--games", "6k", "--json", *more).json["tables"]
    return table


def test_a_recommendation_holds_when_its_command_is_played(cardsim):
    found = cardsim(f"{LINE} --want minutes=20..30 --most comeback --usual-minutes 40 --out d --json").json
    assert found["games"] <= 12_000 and found["usual"]["minutes"]["value"] == pytest.approx(40, abs=0.05)
    comebacks = [one["figures"]["comeback"]["value"] for one in found["recommended"]]
    assert len(comebacks) > 1 and comebacks == sorted(comebacks, reverse=True)
    for choice in found["recommended"]:
        minutes, table = choice["figures"]["minutes"], rerun(cardsim, choice)
        assert choice["meets"] and 20 <= minutes["low"] < minutes["high"] <= 30
        assert table["rules"] == choice["rules"] and choice["settings"].items() <= choice["rules"].items()
        assert table["minutes"]["mean"] == pytest.approx(minutes["value"], rel=0.04)

    seeds = [
        json.loads(path.read_text(encoding="utf-8"))["study"]["seed"]
        for path in Path("d").rglob("study.json")
    ]
    assert len({*seeds}) == len(seeds) >= 5
    fresh = simulator.open_run("d/fresh").summary["tables"]
    [table] = [one for one in fresh if one["rules"] == found["recommended"][0]["rules"]]
    assert table["minutes"]["mean"] == pytest.approx(found["recommended"][0]["figures"]["minutes"]["value"])

    page = Path("d/report.html").read_text(encoding="utf-8")
    assert found["verdict"][0] in page and Path("d/figures/trade-off.png").is_file()
    assert cardsim("report d --json").json["recommended"] == found["recommended"]
    assert Path("d/report.html").read_text(encoding="utf-8") == page
    assert "another design" in cardsim(f"{LINE} --most comeback --out d").err

    shutil.rmtree("d/search/2/games")
    resumed = cardsim("resume d --json").json
    assert 0 < resumed["new_games"] < found["games"] / 2
    assert resumed["recommended"] == found["recommended"]


def test_an_extreme_setting_ranks_below_an_ordinary_one_that_qualifies():
    asked = {"players": 4, "rules": {"columns": 5}, "vary": {"levels": [2, 4]}, "budget": "3k"}
    first, second = simulator.design("santoska", most="skill", **asked).recommended
    assert first["figures"]["skill"]["high"] < second["figures"]["skill"]["low"]
    assert first["settings"] == {"levels": 2} and "an extreme setting" in second["cautions"][-1]
    assert not any("choice 2" in price for price in first["trades_away"])


@pytest.mark.usefixtures("short_trials")
def test_the_rules_that_were_fixed_are_stated_with_each_choice(cardsim):
    line = (
        "design skipbo -s greedy --rule stock=15 --vary hand=4,5 --least minutes --budget 2k --out d --with"
    )
    out = " ".join(cardsim(line, REPOSITORY / "examples/rules/late_wilds.py").out.split())
    stated = "You also play with 15-card stocks, and the rules in late_wilds.py."
    assert out.count(stated) == out.count("Choice 1:") + out.count("Choice 2:") == 2
    assert stated in cardsim("report d --json").json["verdict"]
    assert Path("d/report.html").read_text(encoding="utf-8").count(stated) == 3


def test_a_design_s_page_is_written_again_and_a_damaged_answer_is_named(cardsim):
    found = simulator.design(
        "skipbo", "greedy", least="minutes", vary={"stock": [5, 6]}, budget=2000, out="d"
    )
    page, stored = found.page.read_bytes(), json.loads(Path("d/answer.json").read_bytes())
    found.page.unlink()
    shutil.rmtree("d/figures")
    assert cardsim("report d --json").json == found.summary | {"new_games": 0}
    assert found.page.read_bytes() == page and Path("d/figures/trade-off.png").is_file()

    found.page.unlink()
    Path("d/answer.json").write_text(json.dumps(found.summary), encoding="utf-8")
    assert found.recommended[0]["text"] in simulator.report("d").read_text(encoding="utf-8")

    edits = {"verdict": []}, {"verdict": [1]}, {"verdict": "x"}, {"page": 1}
    for other in ([], 3, None, {}, {"page": stored["page"]}, *(stored | edit for edit in edits)):
        Path("d/answer.json").write_text(json.dumps(other), encoding="utf-8")
        status, _, err = cardsim("report d")
        assert status == 2 and "answer.json is damaged" in err
    assert cardsim("resume d --json").json["recommended"] == found.recommended


def test_usual_rules_that_are_a_choice_have_one_set_of_figures():
    found = simulator.design("skipbo", "greedy", most="minutes", vary={"stock": [10, 30]}, budget=2000)
    assert found.summary["usual"] == found.recommended[0]["figures"]
    # Short games vary more for their length, and are not the longer for it.
    assert "more games of over 1.5 times their typical length" in found.recommended[1]["trades_away"][-2]


def test_a_pace_is_not_assumed_in_place_of_a_usual_game_that_never_finishes(cardsim):
    flags = "skipbo -s greedy --rule max_turns=10 --vary stock=1,30 --usual-minutes 20"
    assert "No game under your usual rules finished" in cardsim(f"run {flags} --games 20").out
    status, _, err = cardsim(f"design {flags} --want minutes<5 --budget 2k")
    assert status == 2 and "No usual game finished" in err


def test_the_nearest_misses_are_shown_when_nothing_qualifies(cardsim):
    out = cardsim(f"{LINE} --want minutes>500 --want stalls<5").out
    assert "found nothing that meets every want" in out
    assert "Choice 1, a near miss: 3-card hands\n" in out
    assert "It does not give a game of over 500 minutes" in out
    assert not any(one["meets"] for one in cardsim("report latest --json").json["recommended"])


def test_an_interval_across_a_bound_does_not_meet_it():
    found = simulator.design("skipbo", "greedy", want="stalls<0.01", vary={"stock": [5, 6]}, budget=2000)
    best = found.recommended[0]
    assert best["figures"]["stalls"]["value"] == 0
    assert not best["meets"] and best["unsure"] == ["stalls"]
    assert "Nothing was shown" in found.verdict[0] and found.summary["games"] <= 2000


@pytest.mark.slow
def test_a_figure_that_is_too_rare_to_measure_meets_no_want(cardsim):
    shutil.copy(PIG, "pig.py")
    measure = "@game.measure\ndef rare(table) -> int:\n    return 100 * (table.turn > 60)\n"
    Path("rare.py").write_text(f"from pig import game\n{measure}", encoding="utf-8")
    found = cardsim(
        "design pig.py --with rare.py --vary target=50,60 --want rare<0.01 --budget 2k --json"
    ).json
    assert not any(one["meets"] for one in found["recommended"])
    assert "0 (too rare to measure)" in " ".join(found["verdict"])
    found = cardsim("design pig.py --with rare.py --vary target=50,60 --least rare --budget 2k --json").json
    assert "cannot show that choice 1 gives the lowest" in found["verdict"][-1]
    assert "Choices" in Path(found["out"], "figures/trade-off.svg").read_text(encoding="utf-8")


def test_a_design_s_lengths_are_of_finished_games_and_follow_its_stalls():
    asked = {"players": 4, "vary": {"wilds": [0, 1]}, "budget": "4k"}
    found = simulator.design("skipbo", "greedy", want="minutes>30", **asked)
    assert found.recommended[0]["meets"]
    assert found.verdict[1].startswith("It stalls") and found.verdict[2].startswith("A finished game takes")


def test_stalls_are_told_and_users_words_stay_text():
    players = ["<b>$x$=greedy", "random"]
    with pytest.raises(simulator.InputError, match="No game that was played finished"):
        simulator.design("skipbo", players, least="minutes", vary={"max_turns": [1, 2]}, budget=2000)
    found = simulator.design("skipbo", players, least="minutes", vary={"max_turns": [50, 60]}, budget=2000)
    assert all("It stalls" in one["cautions"][0] for one in found.recommended)
    assert any("It stalls" in sentence for sentence in found.verdict)
    assert "&lt;b&gt;$x$" in (found.folder / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in (found.folder / "report.html").read_text(encoding="utf-8")


def test_a_family_gets_handicaps_that_make_it_even(cardsim):
    family = "-s mum=planner -s teen=greedy -s kid=greedy:slip=0.1 --rule stock=10"
    ranges = "--vary mum.handicap=0..8 --vary kid.handicap=-7..0"
    [choice, *_] = cardsim(f"design skipbo {family} {ranges} --want even<6 --budget 30k --json").json[
        "recommended"
    ]
    assert choice["meets"] and "for mum" in choice["text"] and "=" not in choice["text"]
    gaps = [abs(100 * one["win_rate"] - 100 / 3) for one in rerun(cardsim, choice)["strategies"]]
    assert max(gaps) == pytest.approx(choice["figures"]["even"]["value"], abs=2.5)


@pytest.mark.parametrize("players", [2, 4])
def test_a_family_s_own_space_leaves_fixed_handicaps_alone(players):
    names = [*(f"p{number}=greedy" for number in range(players)), "last=greedy:handicap=1"]
    study = parse_study({"game": "skipbo", "strategies": names})
    axes = default_axes(study.game, study.lineups[0], evens=True)
    assert [*axes] == [f"p{number}.handicap" for number in range(players)]
    assert all(0 in values for values in axes.values())


def test_a_user_s_options_join_the_space_and_fixed_ones_leave_it():
    study = parse_study(
        {"game": "skipbo", "with": REPOSITORY / "examples/rules/late_wilds.py", "rules": {"hand": 4}}
    )
    axes = default_axes(study.game, study.lineups[0], evens=False)
    assert {1, 12} <= {*axes["wild_from"]} and "stock" in axes and "hand" not in axes
    study = parse_study({"game": PIG})
    axes = default_axes(study.game, study.lineups[0], evens=False)
    assert [*axes] == ["target"] and {50, 100, 200} <= {*axes["target"]}
    space, _ = space_of(study, axes)
    assert space.chosen[space.changes.argmin()] == {"target": 100}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Say what you want"),
        ("--want minutes", "is not a want"),
        ("--want minutes=30", "is not a want"),
        ("--want minuets<30", "Did you mean 'minutes'"),
        ("--want minutes=35..25", "from a lower number"),
        ("--want minutes<nan", "must be a number"),
        ("--want minutes<10 --want minutes>20", "no room"),
        ("--want first_seat<-1", "judged by its size"),
        ("--most skill --least minutes", "Keep one"),
        ("--most skill --usual-minutes 20 --seconds-per-turn 9", "each set the pace"),
        ("--most skill -s greedy", "Name both"),
        ("--most skill --budget 100", "at least 2,000"),
        ("--most skill --vary stock=5,6 --rule stock=5", "both set and varied"),
        ("--most skill --vary planner.handicap=1,2", "name the players"),
        ("--most skill --vary stock=59,60 --players 8", "No setting fits"),
        ("--most skill --vary stock=5,6 --rule copies=2 --usual-minutes 20", "needs a usual game"),
        ("--most skill --vary max_turns=1..10000 --vary stock=1..60", f"limit is {MAX_SETTINGS:,}"),
    ],
)
def test_bad_input_is_refused_before_any_game(flags, message, cardsim):
    outcome = cardsim(f"design skipbo {flags}")
    assert outcome.status == 2 and message in outcome.err
    assert not Path("runs").exists()


@pytest.mark.slow
def test_a_cheap_trick_that_wins_is_told():
    """With a hopeless first strategy, the file's second beats it."""
    text = PIG.read_text(encoding="utf-8").replace("param(20, 1, 100", "param(2, 1, 100")
    Path("pig.py").write_text(text + "\n\n@game.strategy\ndef bold(view: View) -> Move:\n"
        "    return bank() if view.pot >= 20 else roll()\n", encoding="utf-8")  # fmt: skip
    found = simulator.design("pig.py", least="minutes", budget="20k")
    assert any("A cheap trick wins: alone against hold, bold takes" in one for one in found.verdict)
    assert found.recommended[0]["command"].startswith(
        "cardsim run pig.py --players 2 -s hold --rule target=50"
    )

    Path("pig.py").unlink()
    shutil.rmtree(found.folder / "fresh")
    assert simulator.resume(found.folder).summary["tables"] == found.run.summary["tables"]


@pytest.mark.slow
def test_an_interrupted_design_resumes_from_its_saved_files_to_the_same_answer(cardsim):
    skipbo_file("mine.py", "")
    line = "design skipbo -s mine.py -s random --vary stock=5..30 --vary players=2..4 --want minutes<15"
    line += " --most skill --budget 200k --json --out"
    process = start(f"{line} cut")
    wait_until(Path("cut/search/2").exists, process)
    press_ctrl_c(process)
    outcome = finish(process)
    assert outcome.status == 130 and outcome.err.endswith("cardsim resume cut\n")
    assert "no answer yet" in cardsim("report cut").err
    whole = cardsim(f"{line} whole").json
    Path("mine.py").unlink()
    resumed = cardsim("resume cut --json").json
    assert resumed["recommended"] == whole["recommended"] and 0 < resumed["new_games"] < whole["games"]


@pytest.mark.slow
def test_a_cluster_gives_the_same_answer():
    asked = {"want": "minutes<15", "vary": {"stock": "5..30:5"}, "budget": "8k"}
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        there = simulator.design("skipbo", "greedy", cluster=cluster.scheduler_address, out="there", **asked)
        assert client.run(lambda dask_worker: dask_worker.state.executed_count) != dict.fromkeys(
            client.ncores(), 0
        )
    here = simulator.design("skipbo", "greedy", out="here", **asked)
    assert there.recommended == here.recommended
    assert games("there/fresh").equals(games("here/fresh"))
