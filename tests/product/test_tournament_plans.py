"""Who meets whom."""

from itertools import permutations

import pytest

import simulator
from simulator.core.errors import InputError
from simulator.loading.strategies import built_in_names
from simulator.studies.files import read_study
from simulator.studies.plan import make_plan
from simulator.studies.study import parse_study

from .commands import skipbo_file, write

A, B, C, D, E, F = (f"{label}=greedy:slip=0.{digit}" for digit, label in enumerate("abcdef"))


def plan(strategies, **given):
    return make_plan(parse_study({"game": "skipbo", "kind": "tournament", "strategies": strategies, **given}))


def meetings(made):
    return ["".join(one.label for one in table.entrants) for table in made.tables]


def seated(made):
    return {
        tuple("".join(table.entrants[one].label for one in seating) for seating in table.seatings)
        for table in made.tables
    }


def test_newcomers_play_the_field_and_each_other():
    assert meetings(plan([A], against=[B, C, D])) == ["ab", "ac", "ad"]
    assert meetings(plan([A, B], against=[C, D])) == ["ab", "ac", "ad", "bc", "bd"]
    assert meetings(plan([A], against=[B, C, D], players=3)) == ["abc", "abd", "acd"]
    assert meetings(plan([A], against=[B, A, B])) == ["ab"]


def test_all_is_every_other_built_in():
    made = plan("planner", against="All")
    others = [name for name in built_in_names(made.study.game) if name != "planner"]
    assert meetings(made) == [f"planner{name}" for name in others]


def test_without_partners_the_order_is_the_one_given():
    assert meetings(plan([C, A, B])) == ["ca", "cb", "ab"]
    assert meetings(plan([D, C, A, B], players=4)) == ["dcab"]


def test_partners_meet_in_every_way_whatever_the_order():
    teams = {"rules": {"teams": True, "stock": 5}}
    four = plan([A, B, C, D], players=4, **teams)
    assert sorted(order[2] for order in meetings(four)) == ["b", "c", "d"]  # opposite a
    assert len({seating for table in seated(four) for seating in table}) == 24
    assert all(
        seated(plan(order, players=4, **teams)) == seated(four) for order in permutations([A, B, C, D])
    )
    six = plan([A, B, C, D, E, F], players=6, **teams)
    assert len(six.tables) == 15 and seated(six) == seated(plan([E, C, F, A, D, B], players=6, **teams))
    assert len(plan([A, B, C, D], players=4, vary={"teams": [False, True]}).tables) == 1 + 3
    assert len(plan([A], against=[B, C, D, E], players=4, **teams).tables) == 4 * 3


def test_against_needs_a_tournament_and_a_newcomer():
    with pytest.raises(InputError, match="against needs a newcomer"):
        plan(None, against="all")
    with pytest.raises(InputError, match=r"s\.toml: against applies only with"):
        read_study(write("s.toml", 'game = "skipbo"\nstrategies = "greedy"\nagainst = "random"'), {})


def test_the_command_the_call_and_the_saved_file_agree(cardsim):
    summary = cardsim(f"tournament skipbo -s {A} --against {B} --against random --games 40 --json").json
    assert [[one["name"] for one in table["strategies"]] for table in summary["tables"]] == [
        ["a", "b"],
        ["a", "random"],
    ]
    called = simulator.tournament("skipbo", A, against=[B, "random"], games=40)
    saved = simulator.study(called.folder / "study.toml", report=False)
    assert str(called.folder) == str(saved.folder) == summary["out"]


def test_a_withdrawal_shows_the_rest_and_then_the_error(cardsim):
    skipbo_file("bad.py", "raise ValueError('oops')")
    outcome = cardsim("tournament skipbo -s greedy -s random -s bad.py --rule stock=2 --games 4 --no-jit")
    assert outcome.status == 2 and "Run folder" in outcome.out
    assert "Error: bad was withdrawn" in outcome.err
    with pytest.raises(simulator.Withdrawn) as raised:
        simulator.tournament(
            "skipbo", ["greedy", "random", "bad.py"], rules={"stock": 2}, games=4, jit=False, report=True
        )
    assert (raised.value.run.folder / "report.html").is_file()
    assert len(simulator.load(raised.value.run)) == 4


def test_a_dry_run_shows_who_are_partners(cardsim):
    out = cardsim(
        f"tournament skipbo -s {D} -s {A} -s {C} -s {B} --players 4 --rule teams=true --dry-run"
    ).out
    assert all(sides in out for sides in ("a + b v c + d", "a + c v b + d", "a + d v b + c"))
