"""What grows with a corpus and is seldom read, kept in a temporary file once it is large."""

import pickle
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa

from topicstrata.support.arrays import spans

BYTES_IN_MEMORY = 32 << 20
STRINGS_PER_READ = 65_536
T = TypeVar("T")


class Scratch:
    """Bytes in a file that has no name. A memory map's pages would count as the process's own."""

    def __init__(self) -> None:
        self.file, self.size = SpooledTemporaryFile(BYTES_IN_MEMORY), 0  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def append(self, data: Any) -> None:
        self.file.seek(self.size)
        self.size += self.file.write(data)

    def read(self, start: int, stop: int) -> bytes:
        self.file.seek(start)
        return self.file.read(stop - start)


class Spool(Generic[T]):
    """A stream of large objects, which can be gone through again.

    >>> squares = Spool(n * n for n in range(3))
    >>> list(squares), sum(squares)
    ([0, 1, 4], 5)
    """

    def __init__(self, items: Iterable[T]) -> None:
        self._scratch, self._bounds = Scratch(), [0]
        for item in items:
            self._scratch.append(pickle.dumps(item, pickle.HIGHEST_PROTOCOL))
            self._bounds.append(self._scratch.size)

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, number: int) -> T:
        return pickle.loads(self._scratch.read(self._bounds[number], self._bounds[number + 1]))

    def __iter__(self) -> Iterator[T]:
        return map(self.__getitem__, range(len(self)))


class StringsBuilder:
    def __init__(self) -> None:
        self._scratch, self._bounds = Scratch(), array("q", [0])

    def extend(self, strings: Sequence[str]) -> None:
        _, offsets, data = pa.array(strings, pa.large_string()).buffers()
        ends = np.frombuffer(offsets, np.int64, len(strings) + 1)
        self._bounds.frombytes((self._scratch.size + ends[1:]).tobytes())
        self._scratch.append(data[: ends[-1]])

    def finish(self) -> "Strings":
        return Strings(self._scratch, np.frombuffer(self._bounds, np.int64))


class Strings:
    """A column that takes eight bytes of memory a row. It is indexed as an array is.

    >>> builder = StringsBuilder()
    >>> builder.extend(["é", "", "cat"])
    >>> column = builder.finish()
    >>> column[2], column[:2].tolist(), column[[2, 0]].tolist()
    ('cat', ['é', ''], ['cat', 'é'])
    """

    def __init__(self, scratch: Scratch, bounds: np.ndarray) -> None:
        self._scratch, self._starts, self._stops = scratch, bounds[:-1], bounds[1:]

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            return self._scratch.read(self._starts[rows], self._stops[rows]).decode()
        chosen = copy(self)
        chosen._starts, chosen._stops = self._starts[rows], self._stops[rows]
        return chosen

    def __iter__(self) -> Iterator[str]:
        for rows in spans(len(self), STRINGS_PER_READ):
            yield from self[rows].tolist()

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        starts, stops = self._starts, self._stops
        if not len(self) or (starts[1:] != stops[:-1]).any():
            return np.fromiter(map(self.__getitem__, range(len(self))), object, len(self))
        buffers = np.append(0, stops - starts[0]), self._scratch.read(starts[0], stops[-1])
        run = pa.LargeStringArray.from_buffers(len(self), *map(pa.py_buffer, buffers))
        return run.to_numpy(zero_copy_only=False)

    def tolist(self) -> list[str]:
        return np.asarray(self).tolist()


Column = np.ndarray | Strings  # One value a document.
