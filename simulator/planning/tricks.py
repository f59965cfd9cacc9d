"""The check for cheap tricks: each sits alone against good players, under a base and under its variants."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..engine.core.description import Description
from ..engine.core.game import Game
from ..engine.options import Value
from ..engine.players.fingerprint import imagines
from .plan import Plan, Table, make_plan
from .settings import Changes
from .specs import Loader, name_specs
from .study import DEFAULT_GAMES, Document, Lineup, Study

# A game has about as many tricks as a comparison has line-ups, so this keeps the check the smaller part.
_SHARE_OF_GAMES = 5
_FEWEST_GAMES = 2_000  # unless the comparison itself has fewer
_MOST_DERIVED = 3


@dataclass(frozen=True)
class Setting:
    """All of a table that is not about who plays."""

    players: int
    rules: tuple[tuple[str, Value], ...]
    traits: tuple[tuple[str, Value], ...]  # everyone's, and only those off their defaults


def cheap_tricks(game: Game) -> list[str]:
    """The quick and simple strategies. Unless the game names them, up to three from its own file."""
    plain = [name for name, one in game.strategies.items() if not (one.is_python or imagines(one))]
    # `random` comes with every such game, and is always tried.
    derived = sorted(plain, key=lambda name: name == "random")
    names = [name for name in game.exploits or derived if name != game.good_strategy]
    return names if game.exploits else names[-_MOST_DERIVED:]


def trick_lineups(
    game: Game, rules: Changes, games: int, variants: Mapping[str, Changes] | None = None
) -> list[Lineup]:
    """One for each trick, which is its first entrant. `rules` may set `players` and everyone's traits."""
    loader = Loader(game, Path())
    pairs = (name_specs([loader.parse(one), loader.parse(game.good_strategy)]) for one in cheap_tricks(game))
    return [Lineup("", tuple(specs), rules, {}, variants or {}, games) for specs in pairs]


def setting_of(game: Description, table: Table, personal: Iterable[str] = ()) -> Setting:
    """`personal` has the keys that the table's line-up changes. A `LABEL.trait` among them is left out."""
    own = {key.rpartition(".")[2] for key in personal if "." in key}
    first, *others = (entrant.traits for entrant in table.entrants)
    traits = {
        trait.name: first[trait.name]
        for trait in game.traits
        if trait.name not in own and all(one[trait.name] == first[trait.name] for one in others)
        if first[trait.name] != trait.default
    }
    return Setting(table.players, tuple(table.rules.items()), tuple(traits.items()))


def changed_settings(
    game: Description, study: Document, tables: Sequence[Table]
) -> dict[int, tuple[Setting, Setting]]:
    """Before and after, by its index, for each variant's table at which the game changes for everyone."""
    keys = [
        {*lineup.get("vary", ()), *(key for one in lineup.get("variants", {}).values() for key in one)}
        for lineup in study["lineups"]
    ]
    found = {}
    for index, table in enumerate(tables):
        if table.base is not None:
            before, after = (setting_of(game, one, keys[one.lineup]) for one in (tables[table.base], table))
            if before != after:
                found[index] = before, after
    return found


def _spelt_out(game: Game, setting: Setting, base: Changes) -> Changes:
    """What turns a line-up whose rules are `base` into this setting."""
    usual = {option.name: option.default_for(setting.players) for option in game.options}
    traits = {trait.name: trait.default for trait in game.traits}
    wanted = {"players": setting.players, **dict(setting.rules), **traits, **dict(setting.traits)}
    implied = usual | traits | base
    return {key: value for key, value in wanted.items() if implied.get(key) != value}


def _games(study: Document) -> int:
    """Fixed beforehand even if the comparison stops early, which would be on another question."""
    if "max_games" in study:
        games = min(study["max_games"], DEFAULT_GAMES)
    else:
        games = max(lineup["games"] for lineup in study["lineups"])
    return int(max(games // _SHARE_OF_GAMES, min(games, _FEWEST_GAMES)))


def check_plan(game: Game, study: Document, tables: Sequence[Table]) -> Plan | None:
    """For a study as a run records it. None if it asks for no check, or has nothing to check."""
    if not study.get("exploits"):
        return None
    names: dict[Setting, dict[Setting, str]] = {}
    for index, (before, after) in changed_settings(game, study, tables).items():
        known, name = names.setdefault(before, {}), str(tables[index].variant)
        known.setdefault(after, f"{name} (table {index})" if name in known.values() else name)
    lineups = []
    for before, afters in names.items():
        rules = _spelt_out(game, before, {})
        variants = {name: _spelt_out(game, after, rules) for after, name in afters.items()}
        lineups += trick_lineups(game, rules, _games(study), variants)
    if not lineups:
        return None
    pace = study["seconds_per_turn"], study["seconds_per_round"]
    return make_plan(Study(game, "exploits", *pace, tuple(lineups), kind="compare", seed=study["seed"]))
