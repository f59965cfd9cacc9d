"""The threads of one training, which share out each stretch of practice and each update.

None wakes another: threads that do so every millisecond are apt to be kept on one core. One that waits keeps
looking, at first without a pause and then between naps.
"""

import ctypes
import sys
from typing import Annotated

from ...core.primitives.atomic import exchange
from ...core.primitives.hints import out_of_line
from ...core.primitives.structs import Address, Struct, address_of, call, struct, struct_at
from .practice import MINDS, give_rows, update

_PRACTISE, _UPDATE = 1, 2  # jobs
_PATIENCE = 50_000  # looks before the first nap, which take about as long as a few naps


@struct
class Crew(Struct):
    minds: Annotated[list[Address], MINDS]
    practise: Address
    nap: Address
    learns: bool
    is_dismissed: bool
    waiting: Annotated[list[int], MINDS]  # the jobs that nobody has taken
    done: Annotated[list[int], MINDS]
    is_unfinished: Annotated[list[bool], MINDS]  # each mind's practice, as after a fault


@struct
class Worker(Struct):
    crew: Address
    leads: bool


_crew_at, _worker_at = struct_at(Crew), struct_at(Worker)


def napper() -> Address:
    """The system's function for the shortest pause, when it is given 1."""
    if sys.platform == "win32":
        function = ctypes.windll.kernel32.SwitchToThread
    else:
        function = ctypes.CDLL(None).usleep
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def _waited(crew: Crew, looks: int) -> int:
    if looks > _PATIENCE:
        call(crew.nap, 1)
    return looks


@out_of_line
def _take_jobs(crew: Crew) -> bool:
    """Says whether there were any."""
    has_worked = False
    for number in range(MINDS):
        job = exchange(address_of(crew.waiting) + 8 * number, 0)
        if job == _PRACTISE:
            crew.is_unfinished[number] = True
            crew.is_unfinished[number] = not call(crew.practise, crew.minds[number])
        elif job == _UPDATE:
            update(crew.minds, number)
        if job:
            exchange(address_of(crew.done) + 8 * number, 1)
            has_worked = True
    return has_worked


def _share_out(crew: Crew, job: int) -> bool:
    """False after a fault, or once the crew is dismissed."""
    for number in range(MINDS):
        exchange(address_of(crew.waiting) + 8 * number, job)
    _take_jobs(crew)
    faults, looks = 0, 0
    for number in range(MINDS):
        while not (exchange(address_of(crew.done) + 8 * number, 0) or crew.is_dismissed):
            looks = _waited(crew, looks + 1)
        faults += crew.is_unfinished[number]
    return not (faults or crew.is_dismissed)


def work(address: Address) -> int:
    """The leader comes back after one stretch and its update, with 0 if it failed. The rest go on helping."""
    worker = _worker_at(address)
    crew, looks = _crew_at(worker.crew), 0
    while not (worker.leads or crew.is_dismissed):
        looks = 0 if _take_jobs(crew) else _waited(crew, looks + MINDS)
    if not (worker.leads and _share_out(crew, _PRACTISE)):
        return 0
    if not crew.learns:
        return 1
    give_rows(crew.minds)
    return int(_share_out(crew, _UPDATE))
