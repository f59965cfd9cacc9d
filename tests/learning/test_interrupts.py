"""Ctrl-C and an opponent's exception come out as they are, and `reset` works afterwards."""

import random
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

import simulator
from simulator.system.interrupts import interruptible

from ..product.commands import finish, press_ctrl_c, skipbo_file
from .tables import SHORT_SKIPBO


def first_move(view):
    return view.legal_move(0)


def play_for_ever(env):
    env.reset()
    for _ in range(20_000):  # or at least long after Ctrl-C
        env.step(env.action_space.sample())


@pytest.mark.parametrize(("opponent", "size"), [(first_move, 20), ("greedy", 20), ("greedy", 10_001)])
@pytest.mark.filterwarnings("error")
def test_ctrl_c_at_any_moment(opponent, size):
    env, moments = simulator.env(**SHORT_SKIPBO, opponents=opponent, batch=size), random.Random(0)
    first = env.reset(seed=1)[0]
    for _ in range(60 if size < 100 else 4):
        ctrl_c = threading.Timer(moments.uniform(0.001, 0.005), signal.raise_signal, [signal.SIGINT])
        with interruptible(), pytest.raises(KeyboardInterrupt):
            ctrl_c.start()
            play_for_ever(env)
        ctrl_c.join()
        assert (env.reset(seed=1)[0] == first).all()


def test_an_opponent_cannot_swallow_ctrl_c():
    presses = [signal.SIGINT]

    def deaf(view):
        with suppress(BaseException):
            signal.raise_signal(presses.pop())
        return first_move(view)

    env = simulator.env(**SHORT_SKIPBO, opponents=deaf, batch=2)
    with interruptible(), pytest.raises(KeyboardInterrupt):
        env.reset(seed=0)
    assert env.reset(seed=0)[1]["action_mask"].any(axis=1).all()


@pytest.mark.parametrize(
    ("error", "raised"),
    [(KeyboardInterrupt, KeyboardInterrupt), (SystemExit, SystemExit), (KeyError, simulator.StrategyError)],
)
def test_after_an_exception_the_games_are_those_of_a_new_environment(error, raised):
    errors = []

    def unsteady(view):
        if errors:
            raise errors.pop()
        return first_move(view)

    env, fresh = (simulator.env(**SHORT_SKIPBO, opponents=one, batch=2) for one in (unsteady, first_move))
    env.reset(seed=0)
    errors.append(error)
    with pytest.raises(raised):
        for _ in range(100):
            env.step(env.action_space.sample())
    with pytest.raises(simulator.InputError, match="Call reset"):
        env.step([0, 0])
    assert env.reset(seed=3)[0].tolist() == fresh.reset(seed=3)[0].tolist()
    for _ in range(100):
        actions = env.action_space.sample()
        assert env.step(actions)[0].tolist() == fresh.step(actions)[0].tolist()


STUCK = """
import signal, sys, threading, simulator
signal.signal(signal.SIGINT, signal.default_int_handler)
opponents = ["stuck.py", *[lambda view: view.legal_move(0)] * (sys.argv[1] == "beside Python")]
env = simulator.env("skipbo", 3, opponents=opponents)
first = env.reset(seed=0)[0]
try:
    threading.Timer(0.5, print, ["stuck"], {"flush": True}).start()
    while True:
        env.step(env.action_space.sample())
except KeyboardInterrupt:
    print((env.reset(seed=0)[0] == first).all(), env.step(env.action_space.sample())[2])
"""


@pytest.mark.slow
@pytest.mark.parametrize("company", ["alone", "beside Python"])
def test_ctrl_c_ends_a_step_whose_compiled_opponent_never_returns(company):
    skipbo_file("stuck.py", "while view.turn > 6:\n    pass")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, "-c", STUCK, company], **pipes)
    assert process.stdout.readline() == "stuck\n"
    press_ctrl_c(process)
    outcome = finish(process)
    assert (outcome.status, outcome.out) == (0, "True False\n"), outcome.err
