"""The settings that a design chooses from: which there are, how they lie, and what each changes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reports.model import is_number

from ..core.errors import InputError
from ..core.game import Game
from ..core.options import Option, Value
from ..studies.plan import fitting
from ..studies.settings import Changes, Keys
from ..studies.study import Lineup, Study
from ..studies.tables import Table
from ..studies.values import MAX_ITEMS, count_items, refuse_over
from ..user_rules.turns import built_in_part

Axes = dict[str, tuple[Value, ...]]
MAX_SETTINGS = 30_000
_STEPS = 7  # values of a user's number
_TRAIT_STEPS = 31  # a handicap must be fine to make a game even
_MOST_APART = 1.25  # more than one switch, so that an idle one makes no second choice


def _derived(option: Option, steps: int) -> list[Value]:
    """From half the default to twice it, or the whole range where that is short or the default at its end."""
    default = option.default
    if not isinstance(default, int | float) or isinstance(default, bool):
        return [False, True] if isinstance(default, bool) else [*option.choices]
    low, high = option.low, option.high
    if low < default < high and default > 0 and high - low > 2 * steps:
        low, high = max(low, default / 2), min(high, max(2 * default, default + 2))
    spaced = np.linspace(low, high, steps).tolist()
    values = (round(one) if isinstance(default, int) else float(f"{one:.3g}") for one in spaced)
    return sorted({default, *(one for one in values if option.low <= one <= option.high)})


def _offered(game: Game, options: Sequence[Option], steps: int) -> dict[str, Sequence[Value]]:
    """Users' options, and then those that the game offers."""
    ours = built_in_part(game)
    known, names = {one.name for one in (*ours.options, *ours.traits)}, {one.name for one in options}
    theirs = {one.name: _derived(one, steps) for one in options if one.name not in known}
    return {**theirs, **{name: values for name, values in game.design_space.items() if name in names}}


def _blocks(keys: Keys, axes: Axes) -> list[Axes]:
    """Grids that cover the space. Where handicaps for everyone are too many, each leaves one player be."""
    owners = {key: key.rpartition(".")[0] for key in axes}
    if _count([axes]) <= MAX_SETTINGS or len({*owners.values()}) < 2:
        return [axes]
    return [
        axes | {key: (keys.find(key)[1].default,) for key in axes if owners[key] == owner}
        for owner in dict.fromkeys(owners.values())
    ]


def _count(blocks: Iterable[Axes]) -> int:
    return sum(math.prod(map(len, block.values())) for block in blocks)


def given_axes(game: Game, lineup: Lineup, vary: object) -> Axes:
    refuse_over(count_items(vary), MAX_ITEMS, "values to vary")
    axes = Keys(game, lineup.specs).axes(vary)
    for key in axes.keys() & lineup.rules.keys():
        raise InputError(f"{key} is both set and varied. Keep one.")
    if (count := _count([axes])) > MAX_SETTINGS:
        amount = f"{count:,}" if count <= 10**15 else "over 10^15"
        raise InputError(
            f"There are {amount} settings to choose from, and the limit is {MAX_SETTINGS:,}. "
            "Vary less, or in larger steps, as in 0..20:2."
        )
    return axes


def default_axes(game: Game, lineup: Lineup, evens: bool) -> Axes:
    """To make different players even, their handicaps. Otherwise the rules. Nothing that is fixed."""
    offered = _offered(game, game.options, _STEPS)
    if evens and len({*lineup.specs}) > 1:
        offered = {
            f"{spec.label}.{name}": values
            for spec in lineup.specs
            for name, values in _offered(game, game.traits, _TRAIT_STEPS).items()
            if name not in spec.settings and name not in lineup.rules
        } or offered
    axes = {key: (*values,) for key, values in offered.items() if key not in lineup.rules and len(values) > 1}
    keys = Keys(game, lineup.specs)
    while _count(_blocks(keys, axes)) > MAX_SETTINGS:
        longest, last = max(axes, key=lambda key: len(axes[key])), [*axes][-1]
        if last in game.design_space:
            del axes[last]
        elif len(values := axes[longest]) > 3:
            default = keys.find(longest)[1].default
            axes[longest] = values[values.index(default) % 2 if default in values else 0 :: 2]
        else:
            raise InputError(f"{game.title} has too many options to try them all. Choose some with --vary.")
    if not axes:
        raise InputError(f"{game.title} has no option left to try. Say what may change, with --vary.")
    return axes


def usual_values(game: Game, lineup: Lineup, keys: Iterable[str], players: int) -> Changes:
    """What these keys are if they are not varied. The number of players is no change to the rules."""
    known, specs = Keys(game, lineup.specs), {spec.label: spec for spec in lineup.specs}
    usual: Changes = {}
    for key in keys:
        label, _, name = key.rpartition(".")
        default = known.find(key)[1].default_for(players)
        is_trait = any(trait.name == name for trait in game.traits)
        shared = lineup.rules.get(name, default) if is_trait else default
        usual[key] = specs[label].settings.get(name, shared) if label else default
    return usual | ({"players": players} if "players" in usual else {})


class Space:
    """Settings go by their number in `chosen`."""

    def __init__(
        self,
        axes: Axes,
        chosen: Sequence[Mapping[str, Value]],
        usual: Sequence[Changes],
        extremes: Sequence[str],
    ) -> None:
        self.chosen, self.usual = chosen, usual
        self.is_extreme = np.array([*map(bool, extremes)])
        # For each axis: where each setting's value lies among the sorted ones, and how many steps make 1.
        self._axes: list[tuple[NDArray[np.intp], int]] = []
        moves: Any = np.zeros((len(axes), len(chosen)))
        for row, (key, values) in enumerate(axes.items()):
            numbers: Any = values if is_number(values[0]) else ()
            places = {value: place for place, value in enumerate(sorted(numbers) or values)}
            self._axes.append((np.array([places[one[key]] for one in chosen]), max(len(numbers) - 1, 1)))
            pairs: Any = ((one[key], base[key]) for one, base in zip(chosen, usual, strict=True))
            moves[row] = [abs(new - old) if numbers else new != old for new, old in pairs]
        shares = moves / np.maximum(moves.max(axis=1, keepdims=True), 1e-300)
        # How many settings change. The fraction breaks ties, by how far they move.
        self.changes: NDArray[np.float64] = (moves > 0).sum(axis=0) + shares.mean(axis=0) * 0.99
        self._apart = min(sum(len(values) > 1 for values in axes.values()) / 5, _MOST_APART)
        self.unlike = lru_cache(512)(self._unlike)  # which settings really differ from one

    def __len__(self) -> int:
        return len(self.chosen)

    def gaps(self, others: Any) -> Iterable[tuple[NDArray[np.intp], NDArray[np.float64]]]:
        """For each axis, each setting's place, and how far each place is from the `others`: 0 to 1."""
        for places, steps in self._axes:
            yield places, np.minimum(abs(np.arange(places.max() + 1)[:, None] - places[others]) / steps, 1)

    def _unlike(self, one: int) -> NDArray[np.bool_]:
        distance = sum(gaps[places, 0] for places, gaps in self.gaps([one]))
        return np.asarray(distance > max(self._apart - 1e-9, 0))

    def varied(self, ranked: Any, count: int) -> list[int]:
        """The first few that really differ from those before them."""
        picks: list[int] = []
        left = np.asarray(ranked, np.intp)
        while len(left) and len(picks) < count:
            picks.append(int(left[0]))
            left = left[self.unlike(picks[-1])[left]]
        return picks


def space_of(study: Study, axes: Axes) -> tuple[Space, list[Table]]:
    """The settings that can be dealt, and a table for each."""
    game, lineup = study.game, study.lineups[0]
    blocks = _blocks(Keys(game, lineup.specs), axes)
    lineups = (replace(lineup, vary=block, games=1) for block in blocks)
    found = [fitting(replace(study, seats="fixed", lineups=(one,))) for one in lineups]
    tables = [*{(*table.varied.values(),): table for tables, _ in found for table in tables}.values()]
    if not tables:
        raise InputError(f"No setting fits: {found[0][1][0].why}.")
    usual = {count: usual_values(game, lineup, axes, count) for count in {one.players for one in tables}}
    extremes = [
        game.why_extreme(one.rules, [one.entrants[seat].traits for seat in one.seatings[0]]) for one in tables
    ]
    return Space(
        axes, [one.varied for one in tables], [usual[one.players] for one in tables], extremes
    ), tables
