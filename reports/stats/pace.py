"""The pace at which the usual game takes as long as people say that it does."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from reports.model import Pace
from reports.stats import quantities
from reports.stats.tally import Tally


def usual_pace(assumed: Pace, usual_minutes: float, usual: Sequence[Tally]) -> Pace:
    """Turns and rounds are stretched alike. It stays as assumed until a `usual` game has finished."""
    minutes = quantities.minutes(assumed)
    lengths = [minutes.mean(tally) for tally in usual if minutes.deals(tally)]
    if not any(lengths):
        return assumed
    stretch = usual_minutes / fmean(lengths)
    return replace(
        assumed,
        seconds_per_turn=assumed.seconds_per_turn * stretch,
        seconds_per_round=assumed.seconds_per_round * stretch,
        usual_minutes=usual_minutes,
    )
