"""A learner's weights, with what they were trained for, and their file, which holds no code."""

import io
import json
import mmap
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.primitives.structs import size_of
from ...core.primitives.vectors import LANES
from ...system.files import shaped
from .mind import BUCKETS, FIRST_FREE, MOST_ROWS, WIDE, Course

T = TypeVar("T")
FORMAT = 1  # raised with any change to the features or the network
MOST_BYTES = 8_000_000  # of a file, even unpacked


def paged(kind: type[T]) -> T:
    """A blank struct that starts a page. The system gives memory only to the pages that come to be used."""
    return kind.from_buffer(mmap.mmap(-1, size_of(kind), access=mmap.ACCESS_COPY))  # type: ignore[attr-defined, no-any-return]


def blank_rows() -> NDArray[np.float32]:
    return np.frombuffer(mmap.mmap(-1, 4 * MOST_ROWS * LANES, access=mmap.ACCESS_COPY), np.float32).reshape(
        -1, LANES
    )


@dataclass
class Schooled:
    """What a training was for, and how it went."""

    title: str
    code: str  # a digest of the game and its rule files
    tables: list[dict[str, str]]  # the players and each rule, as text
    varied: list[str]  # the options that are features
    decisions: int = 0
    is_sharp: bool = False
    beats_random: bool = False
    unfinished: float = 0.0  # the share of its games against itself
    scales: list[float] = field(default_factory=lambda: [0.0, 1.0, 0.0])  # as in `Course`
    format: int = FORMAT


class Weights:
    def __init__(self, about: Schooled, content: bytes = b"") -> None:
        self.content, self.digest = content, zlib.crc32(content) + 1
        self.about, self.rows, self.course = about, blank_rows(), paged(Course)
        self.course.weights, self.course.row_count = self.rows.ctypes.data, FIRST_FREE
        self.course.middle, self.course.per_worth, self.course.per_lead = about.scales
        self.course.is_sharp = about.is_sharp

    @property
    def _buckets(self) -> NDArray[np.uint16]:
        return np.frombuffer(self.course.rows, np.uint16)  # type: ignore[call-overload, no-any-return]

    def to_bytes(self) -> bytes:
        about = np.frombuffer(json.dumps(asdict(self.about)).encode(), np.uint8)
        rows = self.rows[: self.course.row_count]
        np.savez_compressed(file := io.BytesIO(), about=about, buckets=self._buckets, rows=rows)
        return file.getvalue()

    @staticmethod
    def from_bytes(content: bytes, name: object) -> "Weights":
        try:
            return _read(content)
        except InputError as error:
            raise InputError(f"{name} {error}") from None
        except Exception:  # a zip file of arrays can be damaged in many ways
            raise InputError(f"{name} is damaged, or is not a file that `cardsim learn` wrote.") from None


def read_weights(path: Path) -> Weights:
    try:
        with path.open("rb") as file:
            return Weights.from_bytes(file.read(MOST_BYTES), path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None


def _read(content: bytes) -> Weights:
    file: Any = np.load(io.BytesIO(content))
    if sum(one.file_size for one in file.zip.infolist()) > MOST_BYTES:
        raise ValueError
    about = json.loads(file["about"].tobytes())
    if about["format"] > FORMAT:
        raise InputError("was written by a newer cardsim. Upgrade this one.")
    weights, rows, buckets = Weights(shaped(about, Schooled), content), file["rows"], file["buckets"]
    fits = (buckets.dtype, buckets.shape, rows.shape[1:]) == (np.uint16, (BUCKETS,), (LANES,))
    if not (
        fits and buckets.max() <= MOST_ROWS - WIDE and np.isfinite([*weights.about.scales, rows.sum()]).all()
    ):
        raise ValueError
    weights.rows[: len(rows)], weights._buckets[:], weights.course.row_count = rows, buckets, len(rows)
    return weights
