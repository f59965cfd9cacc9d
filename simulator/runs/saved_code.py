"""The strategies and rules that a run keeps: loading them, what has changed, and what cannot be kept."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from ..core.errors import InputError
from ..core.game import Game
from ..loading.data_files import finding_copies
from ..loading.strategies import find_object, installed_strategy, load_file
from ..play import fallback
from ..play.learners import recall_weights
from ..play.lessons import learn_together
from ..players.vetting import outside_chance
from ..studies.games import bound, game_named, located
from ..studies.specs import Source
from ..studies.tables import Table
from ..user_rules.attach import file_identity
from .store.folder import Code
from .store.notes import read_notes
from .store.record import FileRecord, Record, StrategyRecord, other_values

_IN_A_FILE = "Put it in a file, under @strategy(jit=False)"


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


def saved_code(record: Record, folder: Path) -> Code:
    """This runs the files that the folder holds."""
    if record.game_version != record.game.version:
        raise InputError(
            f"{folder} was played with version {record.game_version} of {record.game.title}, "
            f"and this cardsim has version {record.game.version}, which plays other games. "
            "It can still report on the run, and export its log."
        )
    game = saved_game(record.study["game"], record.hook_files, folder)
    fallback.differing.update(read_notes(folder).differing)
    recall_weights(folder)
    learn_together(table.lesson(game) for table in record.tables if table.learned_with)  # should any be lost
    return Code(game, [load_saved(game, saved, folder) for saved in record.strategies])


def with_saved_data(game: Game, sources: Sequence[Source]) -> AbstractContextManager[None]:
    """`sources` are those that may play as Python."""
    return finding_copies(*filter(None, Code(game, sources).data if sources else ()))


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


def changes_since(record: Record, code: Code, playing: Iterable[Table]) -> Iterator[str]:
    """What may play other games at these tables than it did in the run, in sentences."""
    for name in changed_files(record.hook_files, code.game):
        yield f"{name} has changed since this run, or a value that it works out differs on this machine."
    for number in sorted({entrant.source for table in playing for entrant in table.entrants}):
        saved, source = record.strategies[number], code.sources[number]
        if record.is_comparable and saved.fingerprint != source.fingerprint:
            edited = f"The strategy {saved.file or saved.name} has changed since this run."
            yield changed_value(record, number, source) or edited


def refuse_sending(sources: Iterable[Source]) -> None:
    for source in (source for source in sources if source.is_object):
        raise InputError(
            f"{source.name} is a Python object, which cannot be sent to a cluster. {_IN_A_FILE}."
        )


def unrepeatable(sources: Iterable[Source]) -> Iterator[str]:
    for source in sources:
        if source.is_object:
            yield (
                f"{source.name} is a Python object, and is not saved with the run, so only this program or "
                f"notebook can resume or replay it. {_IN_A_FILE}, to keep it."
            )
        if source.strategy.is_python and (where := outside_chance(source.strategy.original)):
            yield (
                f"{where}: {source.name} has random numbers of its own, so its games may not go the same way "
                "in a replay, and the run may not resume. For chance, take the `rng` argument."
            )
