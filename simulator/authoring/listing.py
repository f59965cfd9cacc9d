"""What a game offers, as rows."""

from typing import Any

from ..core.game import Game
from ..core.options import Option, show
from ..loading.strategies import installed_names, installed_strategy


def _option_row(option: Option) -> dict[str, Any]:
    special = [
        f"{show(value)} with {players} players" for players, value in option.default_by_players.items()
    ]
    help = f"{option.help} (default {', '.join(special)})" if special else option.help
    return {"name": option.name, "default": option.default, "allowed": option.allowed, "help": help}


def rule_rows(game: Game) -> list[dict[str, Any]]:
    options = [{"kind": "option", **_option_row(option)} for option in (game.players, *game.options)]
    traits = [{"kind": "trait", **_option_row(trait)} for trait in game.traits]
    presets = [
        {"kind": "preset", "name": name, "help": preset.help, "changes": dict(preset.changes)}
        for name, preset in game.presets.items()
    ]
    measures = [
        {"kind": "measure", "name": one.key, "help": one.title + ", for each player" * one.per_seat}
        for one in game.own_measures
    ]
    return options + traits + presets + measures


def strategy_rows(game: Game) -> list[dict[str, Any]]:
    found = {name: installed_strategy(game, name) for name in installed_names(game)}
    return [
        {
            "name": name,
            "description": one.description,
            "parameters": [_option_row(option) for option in one.options],
        }
        for name, one in found.items()
    ]
