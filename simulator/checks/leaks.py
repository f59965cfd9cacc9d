"""Refuses what would give a secret away in users' games and rules. Each verdict is cached."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout, suppress
from functools import partial

from ..compiler.cache import remembered
from ..core.errors import warn_once
from ..core.game import Game
from ..core.hook_files import RuleError
from ..play.batch import Player, Setup, blank_state
from ..play.watch import Watched
from ..players.dependencies import codes_in
from ..players.strategy import Strategy
from ..studies.tables import Table
from .secrets import Finder
from .sight import deals_exactly, placed
from .trials import random_player
from .twins import RandomPlay

Search = Callable[[Finder], str]  # it gives the cause and the cure, if there is a leak
_LEAST_SHARE = 1 / 8
_BREAKPOINT = re.compile(rb"^[^#\n]*\b(breakpoint|set_trace)\(", re.MULTILINE)


class Leak(RuleError):
    """A player would learn what its seat cannot see."""


def _in_sight(finder: Finder) -> str:
    return "".join(f"{fault}." for fault in finder.in_sight())


def _in_worlds(finder: Finder) -> str:
    game, names = finder.game, finder.in_worlds()
    shown = "make it a Count, or " if game.zones else "show it in a `view`, or " if game.file else ""
    return bool(names) * (
        f"a player that looks ahead would learn from {' and '.join(names)} what its seat cannot see. "
        f"Deal what is secret there again in a `resample` hook. If it is no secret, {shown}"
        f"add `_public = {[name.partition('.')[2] for name in names]}` to its class."
    )


def _in_last_move(finder: Finder) -> str:
    return "".join(
        f"view.last_move tells {moves}, and so gives away what the move hides. Make the secret an "
        "argument of one move. Others see it as 0 if a hidden card moves, or with a `resample` hook."
        for moves in finder.in_last_move()[:1]
    )


def _in_counts(finder: Finder) -> str:
    return "".join(
        f"everyone sees the Count `{name}`, and it depends on hidden cards. If it is a secret, work it out "
        f"from the cards where it is needed. If the rules tell it, add `_public = {[name]}` to its class."
        for name in finder.in_counts()[:1]
    )


def _in_first_view(finder: Finder) -> str:
    names = finder.in_first_view()
    return bool(names) * (
        f"the view's {', '.join(names)}{placed(finder.game, 'view', names=names)} gives away cards that the "
        "scene and `resample` both hide. Show a seat only what it knows, or have those two keep them face up."
    )


# Budgets are not in seconds, so that a verdict is the same on any machine.
_MOVES: dict[Search, int] = {
    _in_sight: 1200,
    _in_worlds: 2000,
    _in_last_move: 500,
    _in_counts: 300,
    _in_first_view: 0,
}


def _search(search: Search, setup: Setup, share: float, key: str) -> str:
    play = RandomPlay(setup.game, blank_state(setup), int(share * _MOVES[search]), key)
    with redirect_stdout(io.StringIO()):  # the author's prints would seem to be of the real games
        thread = Watched(partial(search, Finder(play)), lambda: play.moves_left)
        try:
            if not thread.ends():
                raise TimeoutError
        finally:
            play.moves_left = 0
            thread.stop()
    if thread.error:
        raise thread.error
    return thread.result


def _varied(setups: Iterable[Setup]) -> list[Setup]:
    """Enough of them to have a few values of each rule, and of the players with their traits."""
    firsts: dict[str, dict[str, Setup]] = defaultdict(dict)
    for setup in (one for one in setups if one.game.files):
        for name, value in {**setup.rules, "": sorted(map(repr, setup.traits_in(0)))}.items():
            firsts[name].setdefault(repr(value), setup)
    each = ([*one.values()] for one in firsts.values())
    return [*{id(one): one for some in each for one in (*some[:: len(some) // 4 + 1], some[-1])}.values()]


def _first_leak(searches: Sequence[Search], setups: Iterable[Setup]) -> str:
    """Each table is searched less than the one before."""
    with suppress(TimeoutError):  # a hook never returns. Play will meet it too, and can say where
        for number, setup in enumerate(_varied(setups)):
            game, share = setup.game, max(1 / (1 + number), _LEAST_SHARE)
            for search in searches:
                key = repr((search.__name__, dict(setup.rules), setup.traits_in(0), share))
                if why := remembered(game, key, partial(_search, search, setup, share, key)):
                    return f"{' with '.join(file.typed for file in game.files)}: {why}"
    return ""


def setups_of(game: Game, tables: Iterable[Table]) -> Iterable[Setup]:
    for table in tables:
        players = tuple(Player(one.label, random_player(game), one.traits) for one in table.entrants)
        yield Setup(game, table.rules, players, table.seatings, seed=0)


def refuse_looking_ahead(*setups: Setup) -> None:
    """Unless the engine can vouch for the worlds that it would imagine."""
    if why := _first_leak([_in_sight, _in_worlds, _in_counts], setups):
        raise Leak(why)


def refuse_telling_views(*setups: Setup) -> None:
    """Where a view and a `resample` disagree, either may be wrong. Then only look-ahead is refused."""
    is_exact = all(deals_exactly(one.game) for one in setups)
    if why := _first_leak([_in_sight if is_exact else _in_first_view, _in_counts], setups):
        raise Leak(why)
    if not is_exact and (warning := _first_leak([_in_sight], setups)):
        warn_once(warning)


def refuse_telling_moves(*setups: Setup) -> None:
    if why := _first_leak([_in_last_move], setups):
        raise Leak(why)


def _reads_last_move(strategy: Strategy) -> bool:
    functions = (function for one in (strategy, *strategy.helpers) for function in one.functions)
    codes = (code for function in functions for code in codes_in(function.__code__))
    return any("last_move" in (*code.co_names, *code.co_consts) for code in codes)


def refuse_leaks(game: Game, strategies: Sequence[Strategy], tables: Iterable[Table]) -> None:
    """Those by which these players would gain. Any of them can read a view."""
    setups = [*setups_of(game, tables)]
    if any(one.imagines for one in strategies):
        refuse_looking_ahead(*setups)
    elif not any(_BREAKPOINT.search(code) for file in game.files for code in file.contents.values()):
        refuse_telling_views(*setups)
    if any(map(_reads_last_move, strategies)):
        refuse_telling_moves(*setups)
