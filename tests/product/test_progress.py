import time

from simulator.system import progress
from simulator.system.execution import Execution
from simulator.system.progress import Meter, show_progress


def played(meter, seconds, speed):
    for now in seconds:
        meter.note(meter.played + speed, 1_000_000, now)
    return meter.status(now)


def test_speed_and_time_left_are_those_of_recent_play():
    meter = Meter(40_000, False, 0)
    meter.note(40_000, 1_000_000, 0.2)
    assert meter.status(1) == "40,000 of 1,000,000 games, starting"
    assert played(meter, range(1, 61), 10_000) == "640,000 of 1,000,000 games, 10,000 games/s, 0:00:36 left"
    assert played(meter, range(61, 81), 1000) == "660,000 of 1,000,000 games, 1,000 games/s, 0:05:40 left"


def test_no_speed_is_shown_while_nothing_plays_and_the_wait_is_soon_forgotten():
    meter = Meter(0, False, 0)
    played(meter, range(1, 11), 1000)
    played(meter, range(11, 600), 0)
    assert meter.status(600) == "10,000 of 1,000,000 games, waiting for more (0:09:50 so far)"
    assert "1,000 games/s" in played(meter, range(601, 605), 1000)


def test_slow_games_have_a_speed_and_a_run_with_no_set_end_has_no_time_left():
    meter = Meter(0, True, 0)
    played(meter, range(20, 200, 20), 1)
    assert meter.status(199) == "9 games, 0.05 games/s, until the answer is in"
    assert "waiting" in meter.status(221)


def test_games_that_stop_counting_do_not_lower_the_speed():
    meter = Meter(0, False, 0)
    played(meter, range(1, 11), 1000)
    played(meter, [11], -5000)
    assert "1,000 games/s" in played(meter, [12], 1000)


def test_the_line_says_so_while_the_caller_is_held_up(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PLAIN_LINE_SECONDS", 0)
    monkeypatch.setattr(progress, "_WAITING_SECONDS", 0)
    shown = ""
    with show_progress(0, False, Execution()) as update:
        update(5, 9)
        for _ in range(2000):
            if "5 of 9" in (shown := shown + capsys.readouterr().err):
                break
            time.sleep(0.02)
    assert "5 of 9 games, waiting" in shown


def test_a_slow_step_is_named_and_a_quick_one_is_not(monkeypatch, capsys):
    with progress.saying_if_slow("Quick"):
        pass
    monkeypatch.setattr(progress, "_SLOW_SECONDS", 0)
    with progress.saying_if_slow("Slow"):
        for _ in range(2000):
            if shown := capsys.readouterr().err:
                break
            time.sleep(0.02)
    assert shown.startswith("Slow (0:00:")
