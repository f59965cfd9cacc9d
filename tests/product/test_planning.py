from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simulator
from simulator.core.errors import InputError
from simulator.core.options import Option
from simulator.runs.store.folder import read_record
from simulator.runs.store.record import record_of
from simulator.studies.files import bundled_names, read_study
from simulator.studies.plan import make_plan
from simulator.studies.seatings import balanced_seatings
from simulator.studies.study import parse_study
from simulator.studies.values import parse_count

from .commands import skipbo_file, write


def plan(**given):
    return make_plan(parse_study({"game": "skipbo", **given}))


@pytest.mark.parametrize(
    "text", ["1000000", "1_000_000", "1,000,000", "1e6", "1M", "1m", "1000k", " 1.0 M ", 1e6]
)
def test_counts(text):
    assert parse_count(text) == 1_000_000


def test_ranges_are_exact():
    assert Option("n", 0, "").parse_each("1, 4..6, 0..20:8") == (1, 4, 5, 6, 0, 8, 16)
    assert Option("x", 0.0, "").parse_each("0..0.3:0.1") == (0.0, 0.1, 0.2, 0.3)
    tables = plan(game="santoska", vary={"values": "[0..3,15],[9,1]"}).tables
    assert [table.rules["values"] for table in tables] == [(0, 1, 2, 3, 15), (1, 9)]


def test_the_default_deal_size_follows_the_players():
    assert [table.rules["stock"] for table in plan(vary={"players": "4..6"}).tables] == [30, 20, 20]


def test_default_labels_are_unique_and_short():
    for folder in ("v1", "v2"):
        skipbo_file(f"{folder}/mine.py", "pass")
    specs = ["Greedy", "greedy:slip=0.1", "random:slip=0.5", "v1/mine.py", "v2/mine.py", "greedy"]
    [table] = plan(strategies=specs).tables
    assert [one.label for one in table.entrants] == [
        "greedy",
        "greedy:slip=0.1",
        "random",
        "v1/mine",
        "v2/mine",
    ]
    assert table.seatings[0].count(0) == 2


def test_what_is_varied_overrides_what_is_fixed():
    specs = ["a=greedy:slip=0.1", "b=greedy"]

    def slips(**given):
        return [one.traits["slip"] for one in plan(strategies=specs, **given).tables[0].entrants]

    assert slips(rules={"slip": 0.2}) == [0.1, 0.2]
    assert slips(vary={"slip": 0.3}) == [0.3, 0.3]
    assert slips(vary={"B.slip": 0.3}) == [0.1, 0.3]


@settings(max_examples=40)
@given(st.lists(st.integers(0, 6), min_size=2, max_size=7))
def test_everyone_has_every_seat_equally_often(lineup):
    seatings = balanced_seatings(tuple(lineup), tuple(range(len(lineup))))
    assert len(set(seatings)) == len(seatings) <= 24
    assert all(sorted(seating) == sorted(lineup) for seating in seatings)
    assert all(
        Counter(seat) == Counter(next(zip(*seatings, strict=True))) for seat in zip(*seatings, strict=True)
    )


def test_seatings():
    assert len(plan(players=6).tables[0].seatings) == 1
    assert len(balanced_seatings((0, 1, 2, 3), (0, 1, 2, 3))) == 24
    follows = Counter(
        (one[seat - 1], one[seat])
        for one in balanced_seatings((0, 1, 2, 3, 4), (0, 1, 2, 3, 4))
        for seat in range(5)
    )
    assert len(follows) == 20 and set(follows.values()) == {5}
    pairs = ["greedy", "random"] * 2
    assert plan(strategies=pairs, rules={"teams": True}).tables[0].seatings == ((0, 1, 0, 1), (1, 0, 1, 0))
    assert plan(strategies=pairs[1:], seats="fixed").tables[0].seatings == ((0, 1, 0),)


def test_variants():
    variants = ["short", "a: b: values=[0..8:2], limit=60", "values=[0..8:4]", "mixed: advanced, limit=70"]
    tables = plan(game="santoska", kind="compare", strategies="greedy", variants=variants).tables
    assert [(table.variant, table.base, table.changes) for table in tables] == [
        (None, None, None),
        ("short", 0, {"limit": 50}),
        ("a: b", 0, {"values": (0, 2, 4, 6, 8), "limit": 60}),
        ("values=[0..8:4]", 0, {"values": (0, 4, 8)}),
        ("mixed", 0, {"same_suit": True, "limit": 70}),
    ]
    assert plan(kind="compare", variants=["partners"]).tables[1].players == 4
    assert plan(kind="compare", variants=["partners"], players=6).tables[1].players == 6


CLEAN = """game = "skipbo"
games = 1000000
strategies = ["greedy", "random"]
[rules]
wild_on_wild = false
[vary]
stock = [5, 6]
"greedy.slip" = [0.5]
"""


def tables_of(text):
    Path("s.toml").write_bytes(text.encode())
    return make_plan(read_study("s.toml", {})).tables


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.upper().replace("FALSE", "false"),
        CLEAN.replace("1000000", '"1M"').replace("[5, 6]", '"5..6"').replace("false", '"No"'),
        CLEAN.replace("1000000", "1e6")
        .replace("wild_on_wild", "wild-on-wild")
        .replace('"greedy.slip"', "greedy.slip"),
    ],
)
def test_a_file_as_people_save_it_is_the_same_study(saved):
    assert tables_of(saved) == tables_of(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("games", "gmes"), "s.toml: Unknown key 'gmes'. Did you mean 'games'"),
        (CLEAN.replace("stock", "stok"), "s.toml: vary: Unknown Skip-Bo option 'stok'"),
        (CLEAN + "[[lineups]]\n[[lineups]]\ngames = -1", r"s.toml: lineups\[1\].games: games must be"),
        (CLEAN + "[[lineups]]\nseed = 1", r"s.toml: lineups\[0\]: Unknown key 'seed'"),
        (CLEAN.replace("1000000", "100.000"), "ambiguous"),
        (CLEAN.replace("1000000", "1M"), "line 2"),
        (CLEAN.replace('"skipbo"', "“skipbo”"), "straight quotes"),
        (CLEAN.replace(" ", "\N{NO-BREAK SPACE}"), "There is a no-break space"),
        (CLEAN.replace("false", "fal\N{ZERO WIDTH SPACE}se"), "There is a zero width space"),
        (f"```toml\n{CLEAN}\n```", "Delete the lines that start with ```"),
        ("Games = 5\n" + CLEAN, "games is given twice"),
        ("", "does not name its game"),
        (CLEAN + "#" * 1_000_000, "1 MB"),
    ],
    ids=range(13),
)
def test_a_faulty_file_is_named_with_the_place(text, message):
    with pytest.raises(InputError, match=message):
        tables_of(text)


def test_a_strategy_file_is_found_from_its_study_file():
    skipbo_file("elsewhere/mine.py", "pass")
    write("elsewhere/s.toml", 'game = "skipbo"\nstrategies = ["mine.py"]')
    assert make_plan(read_study("elsewhere/s.toml", {})).tables[0].entrants[0].label == "mine"


def test_flags_override_a_file():
    tables = make_plan(read_study("deal-sizes", {"games": 12, "players": 3, "rules": {"stock": 9}})).tables
    found = [(table.players, table.rules["stock"], table.deals) for table in tables]
    assert found == [(3, 9, 12), (3, 9, 4)] * 2


def test_a_run_saves_its_study_as_a_file_that_gives_the_same_run():
    skipbo_file("my files/mine.py", "pass")
    run = simulator.compare(
        "skipbo",
        {"x: y": {"hand": 3, "mine.handicap": 2}},
        ["my files/mine.py", "greedy", "greedy:slip=0.5"],
        vary={"stock": [2, 3]},
        precision=20,
        seed=7,
        jit=False,
        max_games=12,
    )
    Path("my files/mine.py").unlink()
    again = record_of(make_plan(read_study(run.folder / "study.toml", {})), "")
    assert again.fingerprint == read_record(run.folder).fingerprint


@pytest.mark.parametrize("name", bundled_names())
def test_bundled_studies_plan(name):
    assert len(make_plan(read_study(name, {})).tables) > 1


def test_the_two_main_studies_have_three_million_games():
    tables = [table for name in ("deal-sizes", "grids") for table in make_plan(read_study(name, {})).tables]
    assert sum(table.deals * len(table.seatings) for table in tables) >= 3_000_000
