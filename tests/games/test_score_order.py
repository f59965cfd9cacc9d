"""Two `score` hooks give the same scores however they are loaded, or the run stops."""

from zlib import crc32

import pytest

import simulator

from .tables import EXAMPLES, Table, of_kind

TOP = "from simulator.santoska import *\n"
BONUS = "@rule.score\ndef bonus(score):\n    return score - 3\n"
DOUBLE = "@rule.score\ndef double(score):\n    return 2 * score\n"
LUCK = """
class Calls(Memory):
    count: int
    spare = ints(1)

@rule.score
def luck(table, score, rng, memory: Calls):
    memory.count += 1
    table.say("Lucky.")
    return score + memory.count + rng.below(10)
"""


def table_with(folder, *texts):
    files = tuple(folder / f"rule_{crc32(text.encode())}.py" for text in texts)
    for file, text in zip(files, texts, strict=True):
        file.write_text(TOP + text, encoding="utf-8")
    return Table("santoska", ["greedy"] * 2, {"fixed_rounds": 2}, files=files)


def scores(table):
    return [score for end in of_kind(table.record(jit=False)[0], "round_end") for score in end["scores"]]


@pytest.mark.parametrize("texts", [(BONUS, DOUBLE), (DOUBLE, BONUS), (DOUBLE + BONUS,), (LUCK, DOUBLE)])
def test_an_order_that_matters_must_be_stated(tmp_path, texts):
    error = str(table_with(tmp_path, *texts).story(jit=False).batch.rules_error)
    assert "The scores depend on the order" in error
    assert "double(), at " in error
    assert "@rule.score(order=1)" in error


@pytest.mark.parametrize("way", [1, -1])
def test_a_stated_order_holds_however_the_files_are_given(tmp_path, way):
    texts = BONUS, DOUBLE.replace("score\n", "score(order=1)\n", 1)
    plain = [score + 3 for score in scores(table_with(tmp_path, BONUS))]
    assert scores(table_with(tmp_path, *texts[::way])) == [2 * (score - 3) for score in plain]


def test_hooks_that_agree_either_way_act_and_speak_once(tmp_path):
    both = table_with(tmp_path, LUCK, BONUS)
    assert scores(both) == [score - 3 for score in scores(table_with(tmp_path, LUCK))]
    assert len(of_kind(both.record(jit=False)[0], "say")) == 4


def test_the_example_rules_score_alike_in_either_order():
    files = tuple(EXAMPLES / f"rules/{name}.py" for name in ("wrong_stop", "vertical_pairs"))
    rules = {"wrong_stop_factor": 3, "vertical_only": True, "fixed_rounds": 8}
    one, other = (Table("santoska", ["greedy"] * 3, rules, files=files[::way]) for way in (1, -1))
    assert scores(one) == scores(other)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LUCK.replace("ints(1)", "ints(2000)") + BONUS, "too much in memory"),
        (BONUS.replace("score\n", "score(1)\n", 1), "with a whole number"),
        (BONUS.replace("score\n", "score(order='last')\n", 1), "with a whole number"),
    ],
)
def test_an_order_that_cannot_be_known_is_refused(tmp_path, text, message):
    with pytest.raises(simulator.CardsimError, match=message):
        scores(table_with(tmp_path, text))
