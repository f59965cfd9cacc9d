"""Every figure for one table."""

from collections.abc import Mapping
from dataclasses import dataclass

from reports import quantities, series
from reports.contest import Contest, contest
from reports.intervals import Confidence, Estimate, Sample
from reports.lengths import Spread
from reports.model import Pace, RunInfo, TableInfo
from reports.stopping import Reason, why_stopped
from reports.tally import Tally

BROKEN_SHARE = 0.01  # of games stalled or capped
LONG_GAME = 1.5  # times the median


@dataclass(frozen=True)
class MeasureInfo:
    key: str
    title: str
    help: str
    unit: str  # `share`, `gap` for a difference of shares, or a plural noun


BALANCE_MEASURES = (
    MeasureInfo(
        "first_seat", "First-seat advantage", "The first seat's win rate less the fair share.", "gap"
    ),
    MeasureInfo("skill", "What skill is worth", "The first strategy's win rate less the fair share.", "gap"),
    MeasureInfo(
        "skill_share",
        "Skill against luck",
        "0% if the first strategy wins only its fair share, 100% if it wins every game that has a winner.",
        "share",
    ),
    MeasureInfo("stalls", "Stalls", "Games that stalled or were capped.", "share"),
    MeasureInfo("long_game", "Very long games", f"Games over {LONG_GAME} times the median minutes.", "share"),
)


def measure_infos(table: TableInfo) -> list[MeasureInfo]:
    """The designer's measures, in the order in which they are shown."""
    ratios = [MeasureInfo(m.key, m.title, m.help, m.unit) for m in series.measures_of(table)]
    return [*BALANCE_MEASURES, *ratios]


@dataclass(frozen=True)
class TableResult:
    """Of a table that has played at least one deal."""

    tally: Tally
    outcomes: Mapping[str, int]
    fair_share: float
    turns: Spread
    rounds: Spread
    minutes: Spread
    mean_turns: Estimate
    mean_minutes: Estimate
    seats: tuple[Estimate, ...]
    strategies: tuple[Estimate, ...]
    measures: Mapping[str, Estimate]  # those that apply
    contest: Contest | None  # None in self-play
    stopped: Reason | None

    @property
    def table(self) -> TableInfo:
        return self.tally.table

    @property
    def is_broken(self) -> bool:
        return self.measures["stalls"].value > BROKEN_SHARE


def table_result(run: RunInfo, tally: Tally) -> TableResult:
    table, confidence = tally.table, Confidence(run.stopping)

    def estimate(quantity: quantities.Quantity) -> Estimate:
        return confidence.estimate(quantity.sample(tally))

    stalls, stalled = round(tally.total(series.STALLS)), round(tally.total(series.STALLED))
    samples = _measure_samples(tally, run.pace)
    return TableResult(
        tally,
        outcomes={"won": tally.games - stalls, "stalled": stalled, "capped": stalls - stalled},
        fair_share=tally.mean(quantities.fair_share(table).weights),
        turns=tally.lengths.turns().spread(),
        rounds=tally.lengths.rounds().spread(),
        minutes=tally.lengths.minutes(run.pace).spread(),
        mean_turns=estimate(quantities.TURNS),
        mean_minutes=estimate(quantities.minutes(run.pace)),
        seats=tuple(estimate(quantities.seat_rate(table, seat)) for seat in range(table.players)),
        strategies=tuple(estimate(quantities.win_rate(table, e)) for e in range(len(table.entrants))),
        measures={key: confidence.estimate(sample) for key, sample in samples.items() if sample},
        contest=None if quantities.is_self_play(table) else contest(tally, confidence, len(run.tables)),
        stopped=why_stopped(tally, run.stopping, len(run.tables)) if run.stopping else None,
    )


def _measure_samples(tally: Tally, pace: Pace) -> dict[str, Sample | None]:
    table = tally.table
    samples: dict[str, Sample | None] = {}
    if not quantities.has_fixed_seats(table):
        samples["first_seat"] = quantities.first_seat_advantage(table).sample(tally)
        if not quantities.is_self_play(table):
            samples["skill"] = quantities.edge(table).sample(tally)
            samples["skill_share"] = quantities.skill_share(tally)
    samples["stalls"] = quantities.STALLS.sample(tally)
    minutes = tally.lengths.minutes(pace)
    long = minutes.share_over(LONG_GAME * minutes.quantile(0.5))
    # The histogram forgets which games shared a deal, so assume the worst: that they always agree.
    samples["long_game"] = Sample(long, long * (1 - long), tally.deals, 0, 1)
    for measure in series.measures_of(table):
        samples[measure.key] = quantities.measure_sample(tally, measure)
    return samples
