"""Output in UTF-8 whatever the system's code page, and Ctrl-C as Windows delivers it."""

import signal
import subprocess
import threading
import time

import pytest

from simulator.system.interrupts import in_background, interruptible

from ..product import commands


@pytest.mark.parametrize("encoding", ["ascii", pytest.param("cp1252", marks=pytest.mark.slow)])
def test_results_are_utf8_in_any_code_page(encoding):
    line = "run skipbo --vary stock=1,2 --games 4 --no-jit -s random -s"
    outcome = commands.cardsim(line, "Zoé 太郎=greedy", env={"PYTHONIOENCODING": encoding}, encoding="utf-8")
    assert outcome.status == 0 and "Zoé 太郎" in outcome.out
    assert "?" not in outcome.out


@pytest.mark.slow
def test_cards_are_drawn_in_utf8_in_any_code_page():
    process = commands.start(
        "play skipbo", env={"PYTHONIOENCODING": "cp437"}, encoding="utf-8", stdin=subprocess.PIPE
    )
    screen, _ = process.communicate("q\n", timeout=600)
    assert "│" in screen and "Your move>" in screen and "??" not in screen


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
