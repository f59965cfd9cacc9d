"""Ctrl-C ends a command with status 130 and no traceback, wherever it finds it."""

import random
import signal
import subprocess
import sys
import threading

import pytest

import simulator
from simulator.system.interrupts import interruptible

from . import commands
from .commands import needs_posix, skipbo_file

PRESS = "import signal\ndef press():\n    signal.raise_signal(signal.SIGINT)\n"
PLACES = {
    "a decision": ("press()", ""),
    "a bare except": ("try:\n    press()\nexcept:\n    pass", ""),
    "another exception": ("try:\n    press()\nexcept KeyboardInterrupt:\n    raise ValueError", ""),
    "an import": ("", "try:\n    press()\nexcept:\n    print('went on', flush=True)"),
}


@pytest.mark.slow
@pytest.mark.parametrize("place", PLACES)
def test_in_a_users_python(place):
    body, top = PLACES[place]
    skipbo_file("mine.py", body, PRESS + top)
    outcome = commands.cardsim("run skipbo -s mine.py --games 100k --no-jit")
    assert outcome.status == 130 and "Traceback" not in outcome.err and "Error" not in outcome.err
    assert "went on" not in outcome.out + outcome.err


def command_that(body):
    """Runs `body` in the place of a command."""
    code = f"{PRESS}from simulator.cli import app, main\ndef run(**_):{body}\napp.app = run\nmain.main()"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=200)


def test_in_a_finalizer():
    body = """
    class Doomed:
        def __del__(self):
            press()
    Doomed()
    while True:
        pass"""
    ended = command_that(body)
    assert (ended.returncode, ended.stderr) == (130, b"")


@needs_posix("pthread_mutex_lock")
@pytest.mark.slow
def test_in_compiled_code_that_never_returns():
    body = """
    import ctypes, threading
    mutex, lock = ctypes.create_string_buffer(256), ctypes.CDLL(None).pthread_mutex_lock
    lock(mutex)
    threading.Timer(0.2, press).start()
    lock(mutex)"""
    ended = command_that(body)
    assert (ended.returncode, ended.stderr) == (130, b"")


@pytest.mark.filterwarnings("error")
def test_at_any_moment_of_plain_play():
    moments, timers = random.Random(0), []

    def player(view):
        if not timers:
            timers.append(threading.Timer(moments.uniform(0, 0.003), signal.raise_signal, [signal.SIGINT]))
            timers[0].start()
        return view.legal_move(0)

    for _ in range(20):
        with interruptible(), pytest.raises(KeyboardInterrupt):
            simulator.run("skipbo", [player], games=10_000, jit=False, progress=False)
        timers.pop().join()
