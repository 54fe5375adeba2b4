"""Bridges between Python, NumPy and Arrow.

`pyarrow.array`, `pyarrow.scalar` and `to_numpy` import pandas wherever it is installed, which takes longer than
learning from a small table. These go through buffers instead.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def strings(texts: Iterable[str | None]) -> pa.Array:
    texts = list(texts)
    encoded = [text.encode(errors="replace") if text else b"" for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    valid = _bits(np.array([text is not None for text in texts])) if None in texts else None
    return pa.Array.from_buffers(
        pa.string(), len(texts), [valid, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    )


def string(text: str | None) -> pa.Scalar:
    return strings([text])[0]


def from_numpy(values: NDArray[Any], gaps: NDArray[np.bool_] | None = None) -> pa.Array:
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    valid = None if gaps is None else _bits(~gaps)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, data])


def to_numpy(array: pa.Array | pa.ChunkedArray, dtype: type, gap: float = 0) -> NDArray[Any]:
    """A new array of `dtype`, with `gap` for each null."""
    stored = np.dtype(np.uint8 if dtype is bool else dtype)
    arrow_type = pa.from_numpy_dtype(stored)
    # Arrow's pool hands back memory that parsing has just freed, where NumPy would fault in new pages.
    values = np.frombuffer(pa.allocate_buffer(len(array) * stored.itemsize), stored)
    start = 0
    for chunk in (piece.cast(arrow_type, safe=False) for piece in chunks(array)):
        part = values[start : start + len(chunk)]
        part[:] = np.frombuffer(chunk.buffers()[1], stored, len(chunk), chunk.offset * stored.itemsize)
        if chunk.null_count:
            part[np.flatnonzero(to_numpy(chunk.is_null(), bool))] = gap
        start += len(chunk)
    return values.view(dtype)


def chunks(array: pa.Array | pa.ChunkedArray) -> list[pa.Array]:
    return [chunk for chunk in (array.chunks if isinstance(array, pa.ChunkedArray) else [array]) if len(chunk)]


def matches(texts: pa.Array | pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    return to_numpy(pc.match_substring_regex(texts, pattern), bool)


def among(texts: pa.Array | pa.ChunkedArray, words: Iterable[str]) -> NDArray[np.bool_]:
    return to_numpy(pc.is_in(texts, value_set=strings(words)), bool)


def text_bytes(chunk: pa.Array) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Where each cell of a string array starts (and the last one ends), and the bytes that those offsets index."""
    _, offsets, data = chunk.buffers()
    return np.frombuffer(offsets, np.int32, len(chunk) + 1, chunk.offset * 4), np.frombuffer(data or b"", np.uint8)


def first_bytes(chunk: pa.Array) -> NDArray[np.uint8]:
    """The first byte of each cell of a string array, or 0 for an empty one."""
    offsets, data = text_bytes(chunk)
    if not len(data):
        return np.zeros(len(chunk), np.uint8)
    return data.take(offsets[:-1], mode="clip") * (offsets[1:] > offsets[:-1])


def per_value(cells: pa.ChunkedArray, convert: Callable[[pa.ChunkedArray], pa.ChunkedArray]) -> pa.ChunkedArray:
    """`convert` applied to cells as text: to a dictionary's values, and not to every row, where there is one."""
    if not (pa.types.is_dictionary(cells.type) and len(cells)):
        return convert(as_text(cells))
    return joined([convert(as_text(pa.chunked_array([part.dictionary]))).take(part.indices) for part in chunks(cells)])


def contains(texts: pa.Array | pa.ChunkedArray, characters: bytes) -> bool:
    """Whether any cell holds one of these bytes: far quicker than a search cell by cell."""
    for offsets, data in map(text_bytes, chunks(texts)):
        content = data[offsets[0] : offsets[-1]].tobytes()
        if any(character in content for character in characters):
            return True
    return False


def is_text(cells: pa.ChunkedArray) -> bool:
    return cells.type in (pa.string(), pa.large_string(), pa.string_view())


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells of any type as a person would write them."""
    if cells.type == pa.string():
        return cells
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.cast(cells.type.value_type))
    if pa.types.is_duration(cells.type):
        # In seconds, since one library counts microseconds and another nanoseconds.
        ticks = to_numpy(cells.cast(pa.int64()), np.float64, np.nan)
        cells = pa.chunked_array([from_numpy(ticks / 1000 ** ["s", "ms", "us", "ns"].index(cells.type.unit))])
    if pa.types.is_floating(cells.type):
        texts = cells.cast(pa.string())
        # Arrow gives long whole numbers an exponent, which would spoil an account number.
        if contains(texts, b"en"):
            values = to_numpy(cells, np.float64, np.nan)
            whole = (values == np.floor(values)) & (np.abs(values) < 2**53)
            digits = from_numpy(np.where(whole, values, 0).astype(np.int64), ~whole).cast(pa.string())
            return pc.if_else(from_numpy(np.isnan(values)), string(None), pc.coalesce(digits, texts))
        return texts
    try:
        texts = cells.cast(pa.string())
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:
        return pa.chunked_array([strings(None if cell is None else str(cell) for cell in cells.to_pylist())])
    return (
        pc.replace_substring_regex(texts, r"\.0+(Z|[-+]\d+)?$", r"\1") if pa.types.is_timestamp(cells.type) else texts
    )


def joined(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One column from its batches, as text if they differ in type."""
    if len({part.type for part in parts}) > 1:
        parts = [as_text(part) for part in parts]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def _bits(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
