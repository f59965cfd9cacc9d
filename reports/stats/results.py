"""Every figure for one table."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from reports.model import OUTCOMES, MeasureInfo, OwnMeasureInfo, RunInfo, TableInfo
from reports.stats import quantities
from reports.stats.contest import Contest, skill_ratio, standing
from reports.stats.intervals import Confidence, Estimate
from reports.stats.quantities import Quantity, Whose, own_mean
from reports.stats.series import DECIDED, DRAWN, STALLED, STALLS, measures_of
from reports.stats.stopping import Reason, why_stopped
from reports.stats.tally import UNITS, Distribution, Spread, Tally

BROKEN_SHARE = 0.01  # of games stalled or capped
LONG_GAME = 1.5  # times the median
MOST_UNFINISHED = 0.1  # of a learner's games among its like, if it has learned
NO_BETTER_THAN_RANDOM = "it does not clearly beat random play"


BALANCE_MEASURES = (
    MeasureInfo(
        "first_seat",
        "Going first",
        "How many more games in 100 whoever starts wins than a fair share.",
        "gap",
    ),
    MeasureInfo("skill", "What skill is worth", "The first strategy's win rate less the fair share.", "gap"),
    MeasureInfo(
        "skill_share",
        "Skill against luck",
        "0% if the first strategy wins only its fair share, 100% if it wins every game that has a winner.",
        "share",
    ),
    MeasureInfo(
        "skill_ratio",
        "Skill",
        "How many times as often the better player wins as each rival does. 1 is pure luck.",
        "times",
    ),
    MeasureInfo("stalls", "Never finish", "Games in which nobody could move, or that hit a cap.", "share"),
    MeasureInfo("drawn_games", "Draws", "Games that end in a draw.", "share"),
    MeasureInfo(
        "long_game",
        "Very long games",
        f"Finished games over {LONG_GAME} times as long as a typical one.",
        "share",
    ),
)
_IN_PAYOFFS = {
    "first_seat": "The average payoff of whoever starts, less the fair share.",
    "skill": "The first strategy's average payoff less the fair share.",
}


def measure_infos(table: TableInfo) -> list[MeasureInfo]:
    """The designer's measures, in the order in which they are shown."""
    ratios = [MeasureInfo(m.key, m.title, m.help, m.unit) for m in measures_of(table)]
    paid = _IN_PAYOFFS if table.payoff else {}
    balance = (replace(m, help=paid[m.key], unit="payoff") if m.key in paid else m for m in BALANCE_MEASURES)
    return [*balance, *ratios]


def own_infos(table: TableInfo) -> list[MeasureInfo]:
    def unit(own: OwnMeasureInfo) -> str:
        return ("share" if own.kind == "share" else "mean") + " for each player" * own.per_seat

    return [MeasureInfo(own.key, own.title, "", unit(own)) for own in table.own_measures]


class TableResult:
    """Of a table that has played at least one deal.

    A figure is worked out when it is first asked for, since the terminal shows few of a large study's.
    """

    def __init__(self, run: RunInfo, tally: Tally) -> None:
        self.tally, self.table = tally, tally.table
        self.decided = quantities.decided(tally)  # the share of games that had a result
        self.fair_share = tally.mean(quantities.worth(self.table, None).weights)
        stalls, stalled, drawn = (round(tally.total(name)) for name in (STALLS, STALLED, DRAWN))
        self.finished = tally.games - stalls
        won = round(tally.total(DECIDED)) if self.table.together else self.finished - drawn
        counts = won, stalled, stalls - stalled, drawn, self.finished - won - drawn
        self.outcomes = dict(zip(OUTCOMES, counts, strict=True))
        self.stall_share = stalls / tally.games
        self.is_broken = self.stall_share > BROKEN_SHARE
        self.run, self.confidence = run, Confidence(run.stopping)

    def estimate(self, quantity: Quantity, family: int = 1) -> Estimate:
        return self.confidence.estimate(quantity.sample(self.tally), family)

    @cached_property
    def unlearned(self) -> tuple[str, str] | None:
        """A learner that has not learned these rules, and how that shows."""
        entrants = self.table.entrants
        if all(one.is_learner for one in entrants) and self.stall_share > MOST_UNFINISHED:
            return entrants[0].label, f"{self.stall_share:.0%} of its games never finish"
        return next(
            ((one.label, NO_BETTER_THAN_RANDOM) for one in entrants if one.spec in self.run.unlearned), None
        )

    def lengths(self, unit: str) -> Distribution:
        return self.tally.lengths.distribution(unit, self.run.pace)

    @cached_property
    def spreads(self) -> dict[str, Spread]:
        """By unit. Lengths are those of finished games, so a table without one has none."""
        return {unit: self.lengths(unit).spread() for unit in UNITS if self.finished}

    @cached_property
    def mean_turns(self) -> Estimate | None:
        return self.estimate(quantities.TURNS) if self.finished else None

    @cached_property
    def mean_minutes(self) -> Estimate | None:
        return self.estimate(quantities.minutes(self.run.pace)) if self.finished else None

    @cached_property
    def stalls(self) -> Estimate:
        return self.estimate(quantities.STALLS)

    @cached_property
    def stuck(self) -> Estimate:
        """The stalls, less the games that hit a cap."""
        return self.estimate(Quantity({STALLED: 1}, 0, 1))

    @cached_property
    def advantages(self) -> list[Estimate]:
        """Each entrant's win rate or payoff less the fair share."""
        return [self.estimate(quantities.advantage(self.table, one)) for one in range(len(self.table.labels))]

    @cached_property
    def seats(self) -> list[Estimate]:
        """What a game is worth to each: its payoff if the game has one, and otherwise its win rate."""
        return [self.estimate(quantities.worth(self.table, seat)) for seat in range(self.table.players)]

    @cached_property
    def strategies(self) -> list[Estimate]:
        return [*map(self.estimate, quantities.worths(self.table))]

    @cached_property
    def by_label(self) -> dict[str, Estimate]:
        return dict(zip(self.table.labels, self.strategies, strict=True))

    @cached_property
    def measures(self) -> Mapping[str, Estimate]:
        """Those that apply."""
        wanted = {measure.key: quantities.of_measure(measure) for measure in measures_of(self.table)}
        if not self.table.together:
            wanted["drawn_games"] = quantities.DRAWS
        if quantities.shows_starter(self.tally):
            wanted["first_seat"] = quantities.first_seat_advantage(self.table)
        if quantities.shows_seats(self.tally) and not self.table.is_self_play:
            wanted["skill"] = quantities.advantage(self.table)
            if share := quantities.skill_share(self.table):
                wanted["skill_share"] = share
        found = {key: self.estimate(one) for key, one in wanted.items() if one.deals(self.tally)}
        if deals := quantities.TURNS.deals(self.tally):
            found["long_game"] = self.lengths("minutes").long_share(
                LONG_GAME, deals, self.confidence.z(deals)
            )
        found |= {measure.key: means[None] for measure, means in self.own.items()}
        if ratio := skill_ratio(self.tally, self.confidence):
            found["skill_ratio"] = ratio
        return found | {"stalls": self.stalls}

    @property
    def skill(self) -> Estimate | None:
        return self.measures.get("skill_ratio")

    @cached_property
    def own(self) -> dict[OwnMeasureInfo, dict[Whose, Estimate]]:
        """The means of each user's measure."""
        table = self.table
        holders: list[Whose] = [None, *table.labels, *range(table.players)]
        return {
            m: {who: self.estimate(own_mean(table, m, who)) for who in (holders if m.per_seat else [None])}
            for m in table.own_measures
        }

    @cached_property
    def overruled(self) -> dict[str, float]:
        return {label: quantities.overruled(self.tally, one) for one, label in enumerate(self.table.labels)}

    @cached_property
    def contest(self) -> Contest | None:
        """None without rivals, or if no game had a result."""
        return standing([self.tally], self.confidence, len(self.run.tables))

    @cached_property
    def stopped(self) -> Reason | None:
        stopping = self.run.stopping
        reason = why_stopped(self.tally, stopping, len(self.run.tables)) if stopping else None
        # The winners' partners are always level with them.
        return "decided" if reason == "within_margin" and self.contest and self.contest.has_winner else reason
