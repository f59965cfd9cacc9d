"""Pig, with a rule file and a strategy file for it. Tests that share their text share their machine code."""

import shutil
from pathlib import Path

from .commands import REPOSITORY, write

LINE = "pig.py --with limits.py -s shy.py -s hold"
LIMITS = '''\
from pig import Pig, game, roll
from simulator.kit import Options, Traits, option

class Limits(Options):
    most_pot: int = option(1000, 1, 1000, "The pot on which nobody may roll")

class Start(Traits):
    head_start: int = option(0, 0, 100, "Points at the start")

@game.forbid
def greed(move, state: Pig, options: Limits):
    """No roll on a large pot."""
    return move == roll() and state.pot >= options.most_pot

@game.after_deal
def start(seat, state: Pig, traits: Start):
    state.banked[seat] = traits.head_start

@game.measure
def points(seat, state: Pig) -> int:
    """Points banked"""
    return state.banked[seat]
'''
SHY = """\
from pig import bank, game, hold

@game.strategy
def shy(view):
    return bank() if view.pot >= 10 else hold(view)
"""


def write_pig_files(folder="."):
    write(Path(folder, "limits.py"), LIMITS)
    write(Path(folder, "shy.py"), SHY)
    shutil.copy(REPOSITORY / "examples/games/pig.py", folder)


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")
