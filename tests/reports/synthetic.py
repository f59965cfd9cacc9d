"""Made-up logs whose true win rates and lengths are known, so that statistics can be checked against them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import Any

import numpy as np

from reports.model import (
    Columns,
    EntrantInfo,
    OwnMeasureInfo,
    Pace,
    RatioMeasure,
    RunInfo,
    TableInfo,
    Vocabulary,
)
from reports.stats.tally import Tally

MARGIN = RatioMeasure(
    "margin", "Winning margin", "How far ahead.", "cards", lambda g: g["margin"], lambda g: g["margin"] > 0
)
WILDS = OwnMeasureInfo("wilds", "Wilds spent", "whole", per_seat=True)
SWING = OwnMeasureInfo("swing", "Swing", "fraction", per_seat=False)
STUCK = OwnMeasureInfo("stuck", "Got stuck", "share", per_seat=True)
OWN = (WILDS, SWING, STUCK)
DEFAULTS = {"stock": 30, "levels": 2, "columns": 3, "refill": True, "values": (0, 1, 2, 5)}
WORDS = Vocabulary(
    {
        "players": {"": "{} players"},
        "stock": {"title": "cards in a stock", "": "{}-card stocks"},
        "handicap": {"": "{} extra card(s)", "-": "{} card(s) fewer"},
    },
    ("handicap",),
    ("levels", "columns"),
)


def table(labels: Sequence[str] = ("good", "weak"), players: int | None = None, **fields: Any) -> TableInfo:
    """The last label fills the remaining seats. Varied and changed options become the rules."""
    players = players or max(len(labels), 2)
    seats = [min(seat, len(labels) - 1) for seat in range(players)]
    settings = {**fields.get("varied", {}), **(fields.get("changes") or {})}
    info = TableInfo(
        index=0,
        players=players,
        rules={key: settings.get(key, value) for key, value in DEFAULTS.items()},
        entrants=tuple(
            EntrantInfo(label, label, seats.count(index), label) for index, label in enumerate(labels)
        ),
        seatings=tuple(sorted(set(permutations(seats)))),
        sides=tuple(range(players)),
        lineup=0,
        varied={},
        measures=(MARGIN,),
        words=WORDS,
    )
    return replace(info, **fields)


def partnered(labels: Sequence[str], **fields: Any) -> TableInfo:
    """A label for each seat. Partners sit opposite each other."""
    names = list(dict.fromkeys(labels))
    seats, half = [names.index(label) for label in labels], len(labels) // 2

    def pairs(seating: Sequence[int]) -> list[list[int]]:
        return sorted(sorted(seating[side::half]) for side in range(half))

    return table(
        players=len(labels),
        entrants=tuple(EntrantInfo(name, name, labels.count(name), name) for name in names),
        seatings=tuple(order for order in dict.fromkeys(permutations(seats)) if pairs(order) == pairs(seats)),
        sides=tuple(seat % half for seat in range(len(labels))),
        **fields,
    )


def run(tables: Sequence[TableInfo], **fields: Any) -> RunInfo:
    info = RunInfo(
        name="trial",
        question="",
        kind="run",
        game="toy",
        game_title="Toy",
        seed=0,
        tables=tuple(tables),
        skipped=(),
        defaults=DEFAULTS,
        option_help={key: f"About {key}." for key in DEFAULTS},
        words=WORDS,
        pace=Pace(15, 60),
        target_minutes=None,
        stopping=None,
        complete=True,
        warnings=(),
        command="cardsim run toy",
        version="0",
    )
    return replace(info, **fields)


def play(
    info: TableInfo,
    deals: int,
    seed: int = 0,
    *,
    strengths: Sequence[float] | None = None,
    turns: float = 60,
    stalls: float = 0,
    first_seat: float = 1,
    luck: float = 0.5,
    dice: int | None = None,
) -> dict[str, Any]:
    """A seat wins in proportion to its entrant's strength, times `first_seat` for seat 0.

    With chance `luck`, a game reuses its deal's random numbers, which ties the seatings together. Tables with
    one `seed` share their deals, and with the same `dice` too they play the same games.
    """
    cards, own = (
        np.random.default_rng([seed, 0]),
        np.random.default_rng([seed, 1 + (info.index if dice is None else dice)]),
    )
    seatings = np.array(info.seatings)
    shape = (deals, len(seatings))
    shared = cards.random((deals, 1, 6))
    draws = np.where(own.random((*shape, 1)) < luck, shared, own.random((*shape, 6)))
    odds = np.array(strengths or [1.0] * len(info.entrants), float)[seatings]
    partners = np.equal.outer(info.sides, info.sides)
    odds = np.prod(odds[:, None, :] ** (partners / partners.sum(axis=1)), axis=2)
    odds[:, 0] *= first_seat
    winner = (draws[..., :1] > odds.cumsum(axis=1) / odds.sum(axis=1, keepdims=True)).sum(axis=2)
    stalled = draws[..., 1] < stalls
    columns = {
        "deal": np.arange(deals)[:, None],
        "seating": np.arange(len(seatings)),
        "outcome": stalled,
        "winners": np.where(stalled, 0, (partners << np.arange(info.players)).sum(axis=1)[winner]),
        "turns": np.rint(turns * (0.5 + (draws[..., 2] + draws[..., 3]) / 2)),
        "rounds": 1 + (draws[..., 3] > 0.5),
        "trailing": 1 << (draws[..., 4] * info.players).astype(int),
        "lead_changes": draws[..., 5] * 5,
        "margin": np.where(stalled, 0, 1 + draws[..., 5] * 9),
    }
    return {name: np.broadcast_to(values, shape).astype(np.int32).ravel() for name, values in columns.items()}


def own_columns(
    info: TableInfo, deals: int, seed: int = 0, wilds: float = 4, swing: float = -2
) -> dict[str, Any]:
    """On average, entrant e spends `wilds` + e, and seat s is stuck in (s + 1) / 5 of its games.

    Part of each figure is its deal's luck, which all seatings share, as do tables with one `seed`.
    """
    cards, dice = np.random.default_rng([seed, 0, 1]), np.random.default_rng([seed, 1 + info.index, 1])
    shape = (deals, len(info.seatings))
    columns = {"swing": swing + cards.normal(0, 1, (deals, 1)) + dice.normal(0, 0.5, shape)}
    for seat, entrants in enumerate(np.transpose(info.seatings)):
        columns[f"wilds_{seat}"] = cards.poisson(1, (deals, 1)) + dice.poisson(wilds - 1 + entrants, shape)
        luck = np.where(dice.random(shape) < 0.5, cards.random((deals, 1)), dice.random(shape))
        columns[f"stuck_{seat}"] = (luck < (seat + 1) / 5).astype(np.int64)
    return {name: values.ravel() for name, values in columns.items()}


def rows(log: Columns, chosen: Any) -> dict[str, Any]:
    return {name: values[chosen] for name, values in log.items()}


def tally_of(info: TableInfo, log: Columns) -> Tally:
    tally = Tally(info)
    tally.add(log)
    return tally


def played(info: TableInfo, deals: int, seed: int = 0, **how: Any) -> Tally:
    return tally_of(info, play(info, deals, seed, **how))


def crossed(lineups: Sequence[Sequence[str]], varied: Mapping[str, Sequence[Any]]) -> list[TableInfo]:
    """A table for every line-up and every combination of the varied values."""
    settings = [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]
    return [
        table(labels, setting.get("players"), index=index, lineup=lineup, varied=setting)
        for index, ((lineup, labels), setting) in enumerate(product(enumerate(lineups), settings))
    ]
