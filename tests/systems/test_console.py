"""Consoles that are not UTF-8, and Ctrl-C as Windows delivers it."""

import signal
import subprocess
import threading
import time

import pytest

from simulator.system.interrupts import in_background, interruptible

from ..product import commands


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("ascii", "Zo? ??"),
        *(pytest.param(page, "Zoé ??", marks=pytest.mark.slow) for page in ("cp437", "cp1252")),
    ],
)
def test_results_lose_only_the_letters_that_the_console_lacks(encoding, name):
    line = "run skipbo --vary stock=1,2 --games 4 --no-jit -s random -s"
    outcome = commands.cardsim(line, "Zoé 太郎=greedy", env={"PYTHONIOENCODING": encoding}, encoding=encoding)
    assert outcome.status == 0 and name in outcome.out
    assert "?" not in outcome.out.replace(name, "")


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp437", "cp1252"])
def test_cards_are_drawn_in_the_consoles_own_characters(encoding):
    process = commands.start(
        "play skipbo", env={"PYTHONIOENCODING": encoding}, encoding=encoding, stdin=subprocess.PIPE
    )
    screen, _ = process.communicate("q\n", timeout=600)
    assert "+----+" in screen and "Your move>" in screen and "??" not in screen


def test_ctrl_c_from_another_thread_ends_a_wait_for_the_compiler():
    done = threading.Event()

    def work():
        time.sleep(0.2)
        signal.raise_signal(signal.SIGINT)
        done.wait(10)
        done.set()

    with pytest.raises(KeyboardInterrupt), interruptible():
        in_background(work)
    assert not done.is_set()
    done.set()
