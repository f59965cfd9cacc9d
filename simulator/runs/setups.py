"""Turns a run's tables into what the engine plays."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from ..core.errors import InputError
from ..core.game import Game
from ..loading.data_files import finding_copies
from ..loading.installed import installed_strategy
from ..loading.objects import find_object
from ..loading.strategy_files import load_file
from ..play import fallback
from ..studies.games import bound, game_named, located
from ..studies.specs import Source
from ..studies.tables import Table
from ..user_rules.attach import file_identity
from .store.ingredients import other_values
from .store.notes import read_notes
from .store.outline import FileRecord
from .store.record import Record, StrategyRecord


def load_saved(game: Game, saved: StrategyRecord, folder: Path) -> Source:
    if saved.is_object:
        return Source(saved.name, find_object(game, saved.name, saved.fingerprint), is_object=True)
    if saved.file is None:
        return Source(saved.name, installed_strategy(game, saved.name))
    if not (folder / saved.file).is_file():
        raise InputError(f"The run's saved copy of {saved.name}, {folder / saved.file}, is missing.")
    loaded = load_file(game, folder / saved.file, saved.function)
    return Source(saved.name, loaded.strategy, loaded)


def saved_game(name: str, files: Sequence[FileRecord], folder: Path) -> Game:
    """This runs the game's file and the rule files that the folder holds. `name` is as the study has it."""
    for file in files:
        if file.file and not (folder / file.file).is_file():
            raise InputError(f"The run's saved copy of {file.name}, {folder / file.file}, is missing.")
    return bound(game_named(name, folder), located([one.file for one in files if not one.is_game], folder))


def changed_files(files: Sequence[FileRecord], game: Game) -> list[str]:
    pairs = zip(files, game.files, strict=True)
    return [
        saved.file or saved.name
        for saved, file in pairs
        if saved.fingerprint not in ("", file_identity(file))
    ]


def saved_code(record: Record, folder: Path) -> tuple[Game, list[Source]]:
    """This runs the files that the folder holds."""
    if record.game_version != record.game.version:
        raise InputError(
            f"{folder} was played with version {record.game_version} of {record.game.title}, "
            f"and this cardsim has version {record.game.version}, which plays other games. "
            "It can still report on the run, and export its log."
        )
    game = saved_game(record.study["game"], record.hook_files, folder)
    fallback.differing.update(read_notes(folder).differing)
    return game, [load_saved(game, saved, folder) for saved in record.strategies]


def with_saved_data(sources: Iterable[Source]) -> AbstractContextManager[None]:
    return finding_copies(*(source.file.data for source in sources if source.file))


def changed_value(record: Record, number: int, source: Source) -> str:
    """Why a strategy's fingerprint is not the recorded one, if no file is to blame."""
    if not record.is_comparable or record.strategies[number].fingerprint == source.fingerprint:
        return ""
    if not source.file:
        release = (
            f"The built-in {source.name} is not the same in this cardsim as in the one that started the run."
        )
        return release if source.strategy.is_ours else ""
    before = record.ingredients[number] if record.ingredients else {}
    return other_values(before, source, "this machine and the one that started the run")


def changed_strategies(record: Record, sources: Sequence[Source], playing: Iterable[Table]) -> dict[str, str]:
    """Their names, each with its `changed_value`."""
    numbers = sorted({entrant.source for table in playing for entrant in table.entrants})
    return {
        saved.file or saved.name: changed_value(record, number, sources[number])
        for number in numbers
        if (saved := record.strategies[number]).fingerprint != sources[number].fingerprint
        and record.is_comparable
    }
