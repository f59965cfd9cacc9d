"""Writing a file so that a reader, or a crash, finds it whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

DRAFT_PREFIX = ".draft-"  # Parquet readers skip names that start with a dot


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(DRAFT_PREFIX + path.name)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes | bytearray) -> None:
    with replacing(path) as file:
        file.write(content)
