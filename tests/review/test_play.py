"""Whole games at a real pseudo-terminal."""

import json
import os
import re
import select
import subprocess
from pathlib import Path

import pytest

from simulator.cli.keyboard import move_from
from simulator.core.errors import InputError
from simulator.games.skipbo.narration import SkipBoNarrator
from simulator.skipbo import WILD, discard, play_discard, play_hand, play_stock
from tests.games.tables import EXAMPLES
from tests.product.commands import BIN

pty = pytest.importorskip("pty", reason="pseudo-terminals need POSIX")
PROMPTS = ("Your move> ", "[y/N] ")
CARDS = [*range(1, 13), "w"]


class Terminal:
    def __init__(self, *words):
        self._ours, theirs = pty.openpty()
        environment = os.environ | {"TERM": "xterm", "COLUMNS": "80"}
        self.process = subprocess.Popen(
            [BIN / "cardsim", "play", *map(str, words)],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=environment,
        )
        os.close(theirs)
        self.screen = self._read()

    def _read(self):
        data = b""
        while not data.decode(errors="ignore").endswith(PROMPTS):
            assert select.select([self._ours], [], [], 150)[0], data
            try:
                data += os.read(self._ours, 1 << 16) or b""
            except OSError:  # it has ended
                os.close(self._ours)
                self.process.wait()
                break
        return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|\r", "", data.decode())

    def type(self, keys):
        os.write(self._ours, f"{keys}\n".encode())
        self.screen = self._read()
        return self.screen

    def play_out(self, tries):
        """Types each of `tries` until one is taken, for every move."""
        moves = 0
        while self.screen.endswith(PROMPTS[0]):
            assert any("q: quit" in self.type(keys) or "[y/N]" in self.screen for keys in tries), self.screen
            moves += 1
        return moves


def saved():
    [path] = Path("runs").glob("play-*/game.json")
    return json.loads(path.read_text(encoding="utf-8"))


def table_on(screen):
    return screen[screen.index("╭") :]


@pytest.mark.slow
def test_a_whole_game_of_skipbo_with_a_hint_a_crash_and_a_review():
    words = (
        "skipbo",
        "-s",
        "me",
        "-s",
        "greedy",
        "--rule",
        "stock=2",
        "--rule",
        "build_piles=1",
        "--seed",
        3,
    )
    terminal = Terminal(*words)
    assert max(map(len, terminal.screen.splitlines())) <= 80
    assert "there is no such build pile." in terminal.type("s9")
    assert "That is not a move" in terminal.type("\x1b[A")
    assert "everyone plays like champion" in " ".join(terminal.type("?").split())
    tries = ["s", *(f"p {pile} 0" for pile in range(4)), *(f"h {card} 0" for card in CARDS)]
    tries += [f"d {card} {pile % 4}" for pile, card in reversed([*enumerate(CARDS)])]
    assert any("q: quit" in terminal.type(keys) for keys in tries[-13:])
    assert "greedy draws 5 cards." in terminal.screen
    assert "greedy discards" in terminal.screen
    before = terminal.screen
    terminal.process.kill()

    terminal = Terminal(*words)
    assert table_on(terminal.screen) == table_on(before)
    assert terminal.play_out(tries) > 2
    assert re.search(r"won by (me|greedy)\. Its seed was 3\.\nYou took \d+ s a turn", terminal.screen)
    assert "decisions of me (seat 0)" in terminal.type("y")
    assert terminal.process.returncode == 0
    assert saved()["is_over"]


@pytest.mark.slow
def test_a_whole_match_of_santoska_in_which_one_must_remember():
    words = ("santoska", "--rule", "limit=30")
    terminal = Terminal(*words)

    def shown():
        return len(re.findall(r"│ *(?:\d+|S) *(?=│)", terminal.screen))

    assert shown() == 1 + 3  # the open card, and the bottom row
    assert "that needs one earlier turn on the present level" in terminal.type("a")
    terminal.type("d")
    assert shown() == 1 + 1  # and now the drawn card
    assert "The game is saved" in terminal.type("q")

    terminal = Terminal(*words, "--memory-aid")
    assert shown() == 1 + 1 + 3
    terminal.type("q")
    terminal = Terminal(*words)
    assert shown() == 1 + 1
    seed = saved()["seed"]
    assert terminal.play_out(["s", "a", "p0", "d"]) > 3
    assert "ends on the Stop by" in terminal.screen
    terminal.type("n")
    assert terminal.process.returncode == 0
    Terminal(*words).type("q")
    assert saved()["seed"] != seed


@pytest.mark.slow
def test_a_users_game_under_a_rule_file_that_then_changes():
    rule = 'from pig import game, roll\n\n@game.forbid\ndef greed(move, state):\n    """Bank at 8."""\n'
    Path("shy.py").write_text(rule + "    return move == roll() and state.pot >= 8\n", encoding="utf-8")
    words = (EXAMPLES / "games/pig.py", "--with", "shy.py", "--rule", "target=40", "--seed", 1)
    terminal = Terminal(*words)
    assert "The die shows" in terminal.type("r")
    assert any("You cannot do that: Bank at 8." in terminal.type("r") for _ in range(30))
    terminal.type("q")
    Path("shy.py").write_text(rule + "    return move == roll() and state.pot >= 1\n", encoding="utf-8")
    assert "have changed since the saved game began" in Terminal(*words).screen
    terminal = Terminal(*words, "--new")
    terminal.play_out(["r", "bank"])
    assert "The game is won by" in terminal.screen
    terminal.type("")


LEGAL = [
    play_hand(1, 2),
    play_hand(12, 3),
    play_hand(WILD, 0),
    play_stock(1),
    play_discard(2, 0),
    discard(10, 0),
]


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("h1", 0),
        (" H 1,2 ", 0),
        ("h123", 1),
        ("hw", 2),
        ("h wild 0", 2),
        ("s", 3),
        ("p20", 4),
        ("discard 10 0", 5),
        ("d100", 5),
    ],
)
def test_a_few_keys_give_a_move(typed, number):
    assert move_from(typed, SkipBoNarrator, LEGAL, str) == LEGAL[number]


@pytest.mark.parametrize(
    ("typed", "message"),
    [("h12", "several moves"), ("s2", "cannot"), ("", "not a move"), ("h" + "1" * 999, "not a move")],
)
def test_keys_that_are_unclear_make_no_move(typed, message):
    with pytest.raises(InputError, match=message):
        move_from(typed, SkipBoNarrator, LEGAL, str)


def test_play_goes_on_without_a_hint_that_would_see_a_secret():
    terminal = Terminal(Path(__file__).parents[1] / "product/secret_games/guess.py")
    assert "There is no hint." in terminal.type("?")
    assert "The game is saved." in terminal.type("q")
