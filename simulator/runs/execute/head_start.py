"""Loads and compiles what a report needs while its games are played, since that work cannot use two cores."""

import contextlib
import importlib
import threading
from collections.abc import Iterator

from ...core.errors import CardsimError
from ...play.batch import Setup

_AFTER_SECONDS = 1  # a shorter run would gain nothing


def _get_ready(setup: Setup) -> None:
    from ...review.evaluator import Evaluator, with_good_players

    for module in ("reports.render.page", "reports.render.frames"):
        importlib.import_module(module)
    with contextlib.suppress(CardsimError):  # the report meets it again
        Evaluator(with_good_players(setup), 1)


@contextlib.contextmanager
def readying_report(setup: Setup) -> Iterator[None]:
    """After an interrupt or a fault, it does not wait."""
    timer = threading.Timer(_AFTER_SECONDS, _get_ready, [setup])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
    timer.join()
