"""A number or a list gives what was meant, or a refusal that shows how to write it."""

import itertools
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from simulator.core.errors import InputError
from simulator.core.options import SLIP, Option
from simulator.studies.files import read_study
from simulator.studies.values import parse_count, parse_seed

from .commands import write

WHOLE = Option("n", 0, "", 0, 5000)
WIDE = Option("n", 0, "", 0, 10**7)
WEIGHT = Option("w", 0.0, "", -10, 10)
SECONDS = Option("s", 0.0, "", 0, 3600)


@pytest.mark.parametrize(
    ("option", "typed", "cure"),
    [
        (WHOLE, "500,1,000", "500,1000"),
        (WHOLE, "500,1,500", "500,1500"),
        (WHOLE, "500,750,1,250", "500,750,1250"),
        (WHOLE, "1,500", "1500"),
        (WHOLE, "1,500, 2000", "1500, 2000"),
        (WHOLE, "1,000..5,000:1,000", "1000..5000:1000"),
        (WHOLE, "0..3000:1,500", "0..3000:1500"),
        (WHOLE, "500,1.000", "1000 or 1"),
        (WHOLE, "1.000..3.000:500", "1000 or 1"),
        (WHOLE, "500,1.500", "1500"),
        (WHOLE, "500,1 000", "1000"),
        (WHOLE, [500, 1, 500], "500,1500"),
        (WIDE, "100,000,200,000", "100000,200000"),
        (WIDE, "12,500,15,500", "12500,15500"),
        (SLIP, "0,05", "0.05"),
        (SLIP, "0,1,0,2", "0.1,0.2"),
        (SLIP, "0,0,1", "0,0.1"),
        (SLIP, "0..0,5:0,1", "0..0.5:0.1"),
        (WEIGHT, "0,5,1,5", "0.5,1.5"),
        (WEIGHT, "1,5, 2", "1.5, 2"),
        (SECONDS, "1.000", "1000 or 1"),
    ],
)
def test_a_list_that_may_mean_something_else_is_refused(option, typed, cure):
    with pytest.raises(InputError, match=rf"Write {re.escape(cure)}( if|\.$)"):
        option.parse_each(typed)


@pytest.mark.parametrize(
    ("option", "typed", "values"),
    [
        (WHOLE, "0,500", (0, 500)),
        (WHOLE, "1, 500", (1, 500)),
        (WHOLE, "1,100,500", (1, 100, 500)),
        (WHOLE, "100,50,200", (100, 50, 200)),
        (WHOLE, "05,010,100", (5, 10, 100)),
        (WHOLE, "0..4:2,100", (0, 2, 4, 100)),
        (WHOLE, "[5.0,1e3,2_000]", (5, 1000, 2000)),
        (WHOLE, [1, 500], (1, 500)),
        (WIDE, "10,100", (10, 100)),
        (SLIP, "0,1", (0, 1)),
        (SLIP, "0,0.100,1.000", (0, 0.1, 1)),
        (WEIGHT, "3,1,5", (3, 1, 5)),
        (WEIGHT, "−1,1", (-1, 1)),
        (WEIGHT, [1, 1, 2, 3], (1, 2, 3)),
        (SECONDS, "1.500,0.875..1:0.125", (1.5, 0.875, 1)),
    ],
)
def test_a_plain_list_is_read_as_it_stands(option, typed, values):
    assert option.parse_each(typed) == values


@given(st.sets(st.integers(0, 5000), min_size=2, max_size=6), st.sampled_from([",", ", "]))
def test_a_rising_list_is_never_misread_for_its_separators(numbers, comma):
    numbers = tuple(sorted(numbers))
    assert WHOLE.parse_each(", ".join(map(str, numbers))) == numbers
    # `0,1500` with a separator is `0,1,500`, which nothing tells from three values.
    assume(numbers[-1] >= 1000 and numbers[0] >= 5)
    with pytest.raises(InputError, match="ambiguous"):
        WHOLE.parse_each(comma.join(f"{number:,}" for number in numbers))


def test_an_endless_list_is_refused():
    with pytest.raises(InputError, match="over 10,000 values"):
        WIDE.parse_each(itertools.count())


def test_a_long_seed_keeps_its_last_digit():
    assert parse_seed("9_007_199_254_740_993") == parse_seed("+9007199254740993") == 2**53 + 1


@pytest.mark.parametrize("text", ["1\N{NARROW NO-BREAK SPACE}000\N{NO-BREAK SPACE}000", "1'000'000"])
def test_counts_in_groups(text):
    assert parse_count(text) == 1_000_000


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("run skipbo --vary target_score=500,1,000", "Write 500,1000 "),
        ("run skipbo --rule target_score=1.000", "Write 1000 or 1."),
        ("run skipbo --rule target_score=1,000", "Write 1000 "),
        ("run skipbo -s greedy:slip=0,1", "Write 0.1 "),
        ("run skipbo -s greedy:handicap=2.000", "Write 2000 or 2."),
        ("run skipbo --vary stock=10-20", "10..20"),
        ("run skipbo --seed 1.000", "Write 1000 "),
        ("run skipbo --precision 0,5", "Write 0.5 "),
        ("run skipbo --games 1.000.000", "Write 1000000 "),
        ("run santoska --rule values=[1,000]", "Write 1000 "),
        ("compare skipbo --variant long:target_score=1,000", "Write 1000 "),
        ("tune skipbo planner --spread 1.5", "from 0.001 to 1"),
    ],
)
def test_the_command_line_shows_the_cure(cardsim, words, cure):
    outcome = cardsim(words)
    assert outcome.status == 2 and cure in outcome.err


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("rules.target_score = 1.000", "Write 1000 or 1."),
        ("vary.target_score = [500, 1.000]", "Write 1000 or 1."),
        ("vary.target_score = [750, 1,250]", "line 2: .* Write \\[750, 1250\\]"),
        ("vary.target_score = [500, 1,000]", "line 2: .* Write \\[500, 1000\\]"),
        ("vary.target_score = '500,1,000'", "Write 500,1000 "),
        ("vary.slip = [0,1, 0,2]", "Write 0.1,0.2 "),
        ("games = 1,000", "no thousands separator"),
        ("seed = 007", "leading zero"),
        ("vary.stock = 10..30", "in straight quotes"),
    ],
)
def test_a_study_file_shows_the_cure(line, cure):
    with pytest.raises(InputError, match=cure):
        read_study(write("s.toml", f'game = "skipbo"\n{line}\n'), {})


def test_a_repeated_flag_is_named_and_the_last_counts(cardsim):
    outcome = cardsim("run skipbo --players 2 --players=3 --games 9 --games 9 --dry-run --json")
    assert [table["players"] for table in outcome.json["tables"]] == [3]
    assert "--players takes one value, and only the last counts: 3" in outcome.err
    assert "--games" not in outcome.err


def test_a_list_with_spaces_and_no_quotes_is_told_the_cure(cardsim):
    outcome = cardsim("run skipbo --vary stock=10, 20, 30")
    assert outcome.status == 2 and "'20, 30'" in outcome.err and "put quotes round" in outcome.err
