"""Short ways to set up a table, play it and record it."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from simulator.loading.strategies import installed_strategy
from simulator.play.batch import Batch, Player, Setup
from simulator.review.story import Story
from simulator.studies.games import open_game

EXAMPLES = Path(__file__).parents[2] / "examples"
_opened = cache(open_game)


@dataclass
class Table:
    """One seating. A seat holds a built-in's name, or a function marked with `@strategy`."""

    game_name: str
    seats: list
    changes: dict = field(default_factory=dict)
    traits: list = field(default_factory=list)  # of the first seats
    seed: int = 0
    files: tuple = ()  # of rules

    @property
    def game(self):
        return _opened(self.game_name, self.files)

    @property
    def rules(self):
        return {
            option.name: option.default_for(len(self.seats)) for option in self.game.options
        } | self.changes

    @property
    def all_traits(self):
        defaults = {trait.name: trait.default for trait in self.game.traits}
        return [defaults | given for given in self.traits + [{}] * (len(self.seats) - len(self.traits))]

    @property
    def why_refused(self):
        return self.game.why_refused(self.rules, self.all_traits)

    @property
    def setup(self):
        assert self.why_refused is None
        strategies = [
            installed_strategy(self.game, s) if isinstance(s, str) else s.strategy for s in self.seats
        ]
        players = tuple(
            Player(s.name, s, traits) for s, traits in zip(strategies, self.all_traits, strict=True)
        )
        seating = tuple(range(len(players)))
        return Setup(self.game, self.rules, players, (seating,), self.seed)

    def batch(self, deals, **options):
        return Batch(self.setup, deals, **options)

    def log(self, deals, jit=True):
        batch = self.batch(deals, jit=jit)
        assert batch.play(), (
            batch.error,
            self.game.broken_rules.get(batch.harness.fault, batch.harness.fault),
        )
        return batch.columns()

    def story(self, deal=0, jit=True, watch=None, names="abcdefgh"):
        """A played game. `watch` is called with each notice and the live state."""

        class Watched(Story):
            def observe(self, notice):
                super().observe(notice)
                if watch:
                    watch(notice, self.batch.state)

        story = Watched(self.setup, deal, names, jit)
        story.batch.play()
        if story.batch.error:
            raise story.batch.error
        return story

    def record(self, deal=0, jit=True, watch=None):
        """One game's events, as read back from JSON, and its row of the log (None after an illegal move)."""
        story = self.story(deal, jit, watch)
        rows = rows_of(story.batch.columns())
        return json.loads(json.dumps(story.events)), rows[0] if rows else None


def rows_of(log):
    results = {name: column.tolist() for name, column in log.items() if name not in ("deal", "seating")}
    return [dict(zip(results, row, strict=True)) for row in zip(*results.values(), strict=True)]


def of_kind(events, *kinds):
    return [event for event in events if event["event"] in kinds]
