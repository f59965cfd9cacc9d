"""A study past a limit is refused before the work that the limit guards."""

import pytest

from simulator.core.errors import InputError
from simulator.studies import plan, study
from simulator.studies.files import read_study

from .commands import write


def lineups(count):
    return "".join(f"[[lineups]]\ngames = {number + 1}\n" for number in range(count))


def planned(text):
    return plan.make_plan(read_study(write("s.toml", f'game = "skipbo"\n{text}'), {}))


def never(*arguments):
    pytest.fail("The work was begun.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a." * 40_000 + "a = 1", "line 2: A key may have at most 10 parts"),
        ("[" + "'a' . " * 40_000 + "a]", "at most 10 parts"),
        ("rules = {" + '"=".' * 40_000 + "a = 1}", "at most 10 parts"),
        ("games = 0x" + "f" * 9000, "at most 1,000 characters"),
        ("vary.stock = " + "[" * 9000, "too deeply"),
        (lineups(10_001), "10,001 line-ups, and the limit is 10,000"),
        ('vary.slip = "0..0.9999:0.0001"\n' + lineups(100), "1,000,100 strategies, settings and values"),
        ("strategies = [" + '"greedy",' * 500 + "]\n" + lineups(500), "the limit is 200,000"),
        ("vary.stock = [" + "1," * 200_001 + "]", "200,002 strategies, settings and values"),
        (f"question = '{'a' * 100_000}'", "question must be text of 1 to 2000 characters"),
    ],
    ids=range(10),
)
def test_no_line_up_is_read(monkeypatch, text, message):
    monkeypatch.setattr(study, "_lineup", never)
    with pytest.raises(InputError, match=message):
        planned(text)


ENTRANTS = [f"greedy:slip={number / 2000}" for number in range(1001)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"strategies = {ENTRANTS}", "1,001 strategies, and the limit is 1,000"),
        (f"kind = 'tournament'\nstrategies = {ENTRANTS[:142]}", "10,011 tables"),
        (
            f"kind = 'tournament'\nplayers = 6\nrules.teams = true\nstrategies = {ENTRANTS[:12]}",
            "13,860 tables",
        ),
        ("[variants]\n" + "".join(f"v{number} = 'short'\n" for number in range(10_000)), "10,000 variants"),
        ("variants = ['" + "a:[" * 2000 + "']", "the limit is 5,000"),
        ("vary.stock = '1..60'\n" + lineups(1000), "at least 10,020 tables"),
    ],
    ids=range(6),
)
def test_no_table_is_made(monkeypatch, text, message):
    monkeypatch.setattr(plan._Planner, "add_lineup", never)
    with pytest.raises(InputError, match=message):
        planned(text)


def test_dots_in_text_and_comments_are_no_key():
    dots = "a." * 50
    text = f'# {dots}\nquestion = """{dots}\n" [1, 2,000] {dots}\\"""""\nname = \'{dots}\'\n'
    made = planned(text + f"vary.slip = {[number / 50 for number in range(50)]}")
    assert len(made.tables) == 50 and made.study.name == dots


def test_a_study_at_the_limit_is_planned():
    assert len(planned("vary.stock = '1..10'\n" + lineups(1000)).tables) == 10_000
