"""How to play a run."""

import os
from typing import Any

from ..core.errors import InputError
from ..core.options import Option

_JOBS = Option("jobs", 1, "Threads", 1, 1024)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Execution:
    """None of this changes a game. `cluster` is an address, or a Dask client."""

    def __init__(self, jobs: object = None, jit: bool = True, cluster: Any = None, progress: bool = True):
        if cluster is not None and not jit:
            raise InputError("--no-jit plays in this process, so it cannot go with --cluster. Keep one.")
        self.jobs = usable_cores() if jobs is None else _JOBS.whole(jobs)
        self.jit, self.cluster, self.progress = jit, cluster, progress

    def limited(self, asked: dict[str, Any]) -> dict[str, Any]:
        """A study's keys. As plain Python a learner would take hours, so none is seated unasked."""
        return asked | {"effort": 0} if not self.jit and asked.get("effort") is None else asked
