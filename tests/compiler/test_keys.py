"""An edit compiles again all that it changes, and nothing else."""

import runpy
from itertools import count
from pathlib import Path

import pytest

import simulator
from simulator.compiler import cache, pipeline
from simulator.compiler.declining import note_stop, stop_text, why_stopped
from simulator.compiler.keys import Key
from simulator.compiler.loader import ORDINARY
from simulator.core.errors import StrategyError
from simulator.players.features import SEAT, Feature, writer_of
from simulator.studies.games import open_game
from tests.product.commands import games

GAME = """
import enum
from math import floor
from typing import Annotated, NamedTuple
from simulator.kit import *

cards = Deck("2 3 4 5", copies=2)
POINTS, SPARE = {"low": [1, 2], "high": [3, 4]}, None
BONUS = 1

class Level(enum.IntEnum):
    HIGH = 1

class Pair(NamedTuple):
    left: int
    right: int = 0

HIGH = Level.HIGH

class Rules(Options):
    goal: int = option(20, 1, 50, "The points that win")

class Table(State):
    deck = Pile(seen_by=ALL, starts_with=cards)
    points = Count(per_seat=True)
    trail = ints(3)
    luck: int
    mood: int

game = Game("Climb", Table, Rules, players=(2, 3))

def worth(card):
    return cards.rank(card) + POINTS["low"][card % 2]

@game.move
def climb(table, state: Table, step: Annotated[int, range(1, 4)]) -> None:
    state.points[table.me] += step + worth(state.deck.top)
    table.end_turn()

@climb.when
def is_within_reach(table, step) -> bool:
    return step <= floor(table.turn / 2) + 1

@game.after_turn
def finish(table, state: Table, options: Rules) -> None:
    state.trail[0] = BONUS if SPARE is None else Pair(2).left + (HIGH == 1)
    if state.points[table.me] * state.trail[0] >= options.goal:
        table.win(table.me)

@game.measure
def height(state: Table, seat) -> int:
    return state.points[seat]

@game.strategy
def bold(view):
    return view.legal_move(view.legal_move_count - 1)
"""
_folders = count()


def written(folder, old="", new=""):
    assert old in GAME
    path = Path(folder, str(next(_folders)), "climb.py")
    path.parent.mkdir()
    path.write_text(GAME.replace(old, new), encoding="utf-8")
    return path


def keys(path):
    game = open_game(path)
    return [cache.code_key(one, ORDINARY) for one in (game.kernel, game.strategies["bold"].entry)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ POINTS", "- POINTS"),
        ("[1, 2]", "[1, 2.0]"),
        ("None\nBONUS = 1", "1\nBONUS = None"),
        ("from math import", "from numpy import"),
        ("IntEnum", "Enum"),
        ("left: int\n    right: int = 0", "right: int\n    left: int = 0"),
        ("right: int = 0", "right: int = 1"),
        ("2 3 4 5", "2 3 4 6"),
        ("copies=2", "copies=3"),
        ("seen_by=ALL", "seen_by=NOBODY"),
        ("ints(3)", "floats(3)"),
        ("luck: int\n    mood: int", "mood: int\n    luck: int"),
        ("goal: int = option(20", "goal: float = option(20.0"),
        ("players=(2, 3)", "players=(2, 4)"),
        ("range(1, 4)", "range(1, 5)"),
        ("after_turn", "before_turn"),
        ("seat) -> int", "seat) -> float"),
        ("state.points[table.me] * state", "\\\n        state.points[table.me] * state"),
    ],
)
def test_whatever_changes_the_rules_code_changes_its_key(tmp_path, old, new):
    assert keys(written(tmp_path, old, new))[0] != keys(written(tmp_path))[0]


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("import enum", "# Two more lines\n\nimport enum", [False, False]),
        ('option(20, 1, 50, "The', 'option(30, 1, 90, "All the', [False, False]),
        ("_count - 1", "_count // 2", [False, True]),
        ("    table.end_turn()", "    table.end_turn()\n    state.luck = 1", [True, False]),
    ],
)
def test_a_key_covers_only_what_is_compiled_in(tmp_path, old, new, changed):
    pairs = zip(keys(written(tmp_path)), keys(written(tmp_path, old, new)), strict=True)
    assert [before != after for before, after in pairs] == changed


@pytest.mark.parametrize(
    "text",
    [
        "worth = eval('lambda card: card * {}', {{}})",
        "class Settings:\n    TIMES = {}\ndef worth(card):\n    return card * Settings.TIMES",
        "RING = [dict(n={}) for _ in range(400)]\nfor at in range(400): RING[at - 1]['next'] = RING[at]\n"
        "def worth(card):\n    return RING[0]['next']['n']",
    ],
)
def test_odd_code_and_data_count_too(tmp_path, text):
    paths = (written(tmp_path, "@game.move", f"{text.format(one)}\n@game.move") for one in (2, 2, 3))
    first, again, other = map(keys, paths)
    assert first == again != other


def test_what_no_code_names_in_a_class_does_not_count(tmp_path):
    text = "import time\nclass Settings:\n    LOW, began = 1, time.time()\n"
    text += "def worth(card):\n    return Settings.LOW\n@game.move"
    assert keys(written(tmp_path, "@game.move", text)) == keys(written(tmp_path, "@game.move", text))


def test_the_features_of_a_view_count():
    def key(*features):
        return cache.code_key(writer_of(features, float), ORDINARY)

    pot, banked = Feature("pot"), Feature("banked", (SEAT,))
    assert key(pot, banked) == key(pot, banked)
    assert len({key(pot), key(pot, banked), key(banked, pot), key(pot, Feature("banked", ("cell",)))}) == 4


def test_an_imported_function_counts_with_its_file_as_it_is_now(tmp_path):
    (path := tmp_path / "installed.py").write_text("def worth(card):\n    return 2\n", encoding="utf-8")
    worth = runpy.run_path(str(path))["worth"]
    before = Key([worth], True).digest
    path.write_text("def worth(card):\n    return 3\n", encoding="utf-8")
    assert Key([worth], True).digest != before


def test_a_stop_in_one_of_two_copies_names_its_own_line(tmp_path):
    paths = (written(tmp_path, "def worth", "\n" * above + "def worth") for above in (0, 5))
    for worth in [open_game(path).file.module.worth for path in paths] * 2:
        line = worth.__code__.co_firstlineno + 1
        note_stop(stop_text(worth, line, "why").encode())
        assert why_stopped([worth]) == f"climb.py, line {line}: why"


@pytest.mark.slow
def test_a_hook_that_reads_a_data_frame_is_refused_at_its_line(tmp_path):
    text = "import pandas as pd\nFRAME = pd.DataFrame({'n': [2]})\n"
    text += "def worth(card):\n    return FRAME.loc[0, 'n']\n@game.move"
    with pytest.raises(StrategyError, match=r"return FRAME.loc.*\n.*`FRAME` is not a number"):
        simulator.run(written(tmp_path, "@game.move", text), games=1, out=tmp_path / "run")


@pytest.fixture
def translated(monkeypatch, tmp_path):
    """The names of the functions that are translated, with a cache that holds only the unedited game."""
    names, compiled = [], pipeline._compiled

    def noting(function, signature):
        names.append(function.__name__)
        return compiled(function, signature)

    monkeypatch.setenv("CARDSIM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_loaded", {})
    monkeypatch.setattr(pipeline, "_compiled", noting)
    simulator.run(written(tmp_path), games=50, out=tmp_path / "first")
    assert {"kernel", "climb", "is_within_reach", "finish", "height"} <= {*names}
    names.clear()
    return names


def test_an_edit_translates_its_own_hook_and_plays_as_python_does(tmp_path, translated):
    path = written(tmp_path, "    return cards.rank(card)", "    twice = 2 * card\n    return twice")
    simulator.run(path, games=50, out=tmp_path / "edited")
    assert translated == ["climb"]
    simulator.run(path, games=50, out=tmp_path / "plain", jit=False)
    assert games(tmp_path / "edited").equals(games(tmp_path / "plain"))
    assert not games(tmp_path / "edited").equals(games(tmp_path / "first"))


@pytest.mark.slow
def test_a_when_that_returns_nothing_on_one_path_says_no(tmp_path):
    test = "step <= floor(table.turn / 2) + 1"
    path = written(tmp_path, f"return {test}", f"if {test}:\n        return True")
    simulator.run(path, games=50, out=tmp_path / "a")
    simulator.run(written(tmp_path), games=50, out=tmp_path / "b")
    assert games(tmp_path / "a").equals(games(tmp_path / "b"))


@pytest.mark.slow
def test_a_damaged_translation_is_made_again(tmp_path, translated):
    for entry in filter(Path.is_file, (tmp_path / "cache").iterdir()):
        entry.write_bytes(entry.read_bytes()[:-1])
    simulator.run(written(tmp_path, "BONUS = 1", "BONUS = 2"), games=50, out=tmp_path / "again")
    assert {"kernel", "climb", "finish"} <= {*translated}


@pytest.mark.slow
def test_code_that_has_moved_names_its_new_line_when_it_stops(tmp_path, translated):
    old, new = "    state.trail[0] = BONUS", "    huge = (table.turn + 1) ** 70\n    state.trail[0] = BONUS"
    line = GAME[: GAME.index(old)].count("\n") + 1
    for above, hooks in ((0, ["finish"]), (3, [])):
        translated.clear()
        path = written(tmp_path, old, new)
        path.write_text("\n" * above + path.read_text("utf-8"), encoding="utf-8")
        with pytest.raises(StrategyError, match=f"climb.py, line {line + above}: a whole number outgrows"):
            simulator.run(path, games=50, out=tmp_path / f"moved {above}")
        assert translated == hooks
