"""What a run cannot keep of its players, told before play."""

from collections.abc import Iterable, Iterator

from ...core.errors import InputError
from ...loading.strategy_files import UserFile
from ...players.vetting import outside_chance
from ...studies.specs import Source

_IN_A_FILE = "Put it in a file, under @strategy(jit=False)"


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


def unsaved_parts(files: Iterable[UserFile]) -> Iterator[str]:
    """Each is told once."""
    for file in files:
        while file.data.unsaved:
            yield (
                f"{file.path.name} reads {file.data.unsaved.pop()}, which is hidden, private, over 10 MB or "
                "outside its folder, and so is not copied. Resuming, replaying and workers need it in place."
            )
        for program, is_told in [*file.data.programs.items()]:
            file.data.programs[program] = True
            if not is_told:
                yield (
                    f"{file.path.name} starts {program}, which is not saved with the run. "
                    "Resuming, replaying and workers need it too."
                )
