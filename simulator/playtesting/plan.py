"""Who plays whom in a playtest, and for how many games."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product
from pathlib import Path
from typing import Any

from reports.stats.playtest import ALWAYS, BEGINNER, HASTY, NEVER, PRACTISED, RANDOM, TRAINED

from ..core.errors import InputError
from ..loading.strategies import LEARNER
from ..play.minds import kinds_by_name
from ..runs.execute.sizing import moves_in_a_game, rounded_down
from ..runs.store.folder import PLAYTEST
from ..studies.plan import Plan, make_plan
from ..studies.specs import Loader, Spec, name_specs, parse_specs
from ..studies.study import TRAININGS, Study, parse_study

DEFAULT_EFFORT = 0.3
_SHARES_OF_EFFORT = {BEGINNER: 1 / 64, PRACTISED: 1 / 8, TRAINED: 1}
_HASTE = 10
_MOVES = 100_000_000  # in all its games, at an effort of 1
_FEWEST_GAMES, _MOST_GAMES = 400, 10_000  # at a table
_MAIN_TABLE = 4  # times as many, since seats and cards are judged there
_SLOW_SHARE = 0.1  # of the games, for a player that looks ahead or is not compiled


def _our_players(study: Study, effort: float) -> dict[str, Spec]:
    same = f"trainings={TRAININGS},seed={study.seed % 10**17}"
    texts = {RANDOM: "random"}
    for label, share in _SHARES_OF_EFFORT.items():
        texts[label] = f"{LEARNER}:effort={max(effort * share, 0.001):.3g},{same}"
    texts[HASTY], names = f"{texts[PRACTISED]},haste={_HASTE}", [*kinds_by_name(study.game)]
    for how, name in product((NEVER, ALWAYS), names if names[1:] else ()):
        texts[f"{how} {name}"] = f"{texts[TRAINED]},{how}={name}"
    if (good := study.game.good_strategy) != RANDOM and names[1:] and not study.game.together:
        texts[f"“{good}”"] = good  # so that it takes no label of the ladder's
    loader = Loader(study.game, Path())
    return {label: loader.parse(text, label) for label, text in texts.items()}


def _meetings(ours: Sequence[str], guests: Sequence[str], together: bool) -> Iterator[tuple[str, ...]]:
    """The labels at each table. The first of two sits alone among the second."""
    ladder = [RANDOM, *_SHARES_OF_EFFORT]
    yield from ((label,) for label in [TRAINED, *ladder, *guests, HASTY, *(ours if together else ())])
    if not together:
        habits = [label for label in ours if label.startswith((NEVER, ALWAYS))]
        good = [label for label in ours if label not in (*ladder, HASTY, *habits)]
        yield from ((HASTY, PRACTISED), *pairwise(ladder))
        yield from ((label, TRAINED) for label in [*ladder[:-1], *guests, *habits])
        yield from product((label for label in habits if label.startswith(ALWAYS)), good)


def plan_playtest(given: Mapping[str, Any]) -> Plan:
    """`given` holds the arguments of `playtest`, under a study's names."""
    study = parse_study({**given, "strategies": "random"})
    if given.get("effort") is not None and not study.effort:
        raise InputError("A playtest is played by learners. Give an effort above 0, and leave out --no-jit.")
    effort, lineup = study.effort or DEFAULT_EFFORT, study.lineups[0]
    ours, loader = _our_players(study, effort), Loader(study.game, Path())
    guests = parse_specs(given["strategies"], loader) if given.get("strategies") else []
    guests = [one for one in guests if one.text() != RANDOM]
    specs = {one.label: one for one in name_specs([*ours.values(), *guests])}
    meetings = dict.fromkeys(_meetings([*ours], [*specs][len(ours) :], study.game.together))
    moves = moves_in_a_game(make_plan(study)) * (len(meetings) + _MAIN_TABLE)
    games = min(max(rounded_down(effort * _MOVES / moves), _FEWEST_GAMES), _MOST_GAMES)

    def games_at(labels: tuple[str, ...]) -> int:
        strategies = [specs[label].source.strategy for label in labels]
        if any(one.imagines or one.is_python for one in strategies):
            return int(games * _SLOW_SHARE)
        return games * _MAIN_TABLE if labels == (TRAINED,) else games

    lineups = (
        replace(lineup, specs=(*map(specs.__getitem__, labels),), games=games_at(labels), needs_sizing=False)
        for labels in meetings
    )
    name = f"{PLAYTEST}-{study.name}"
    return make_plan(replace(study, name=name, kind=PLAYTEST, effort=None, lineups=(*lineups,)))
