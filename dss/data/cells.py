"""A column of text as its distinct cells, so that each spelling is judged once however long the column is."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dss.data.arrays import among, as_text, chunks, from_numpy, strings, to_numpy

GAPS = ("", "?", "#N/A")
# What programs write for a gap. Among labels, each may also be a label.
EXPORTED_GAPS = frozenset({"na", "n/a", "nan", "null", "\\n", "<na>", "nat"})
# Among numbers or dates, these can mean nothing else.
GAP_WORDS = EXPORTED_GAPS | {"", "?", "-", "--", "–", "—", ".", "n.a.", "n.a", "none", "nil", "missing", "(blank)"}
GAP_WORDS |= {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"}
GAP_WORDS |= {"0000-00-00", "0000-00-00 00:00:00"}
# White space, and the characters that pad a cell unseen.
_PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\0\u200b\ufeff\u061c\u200e\u200f\u202a\u202b\u202c"


@dataclass(frozen=True)
class Distinct:
    """`codes` index `texts`, which are trimmed, with -1 for a gap."""

    codes: NDArray[np.int32]
    texts: pa.Array

    @classmethod
    def of(cls, cells: pa.ChunkedArray, gaps: Iterable[str] = GAPS) -> Distinct:
        """The texts come in order of first appearance."""
        cells = pc.dictionary_encode(as_text(cells))
        if not (parts := chunks(cells)):
            return cls(np.empty(0, np.int32), strings([]))
        codes = to_numpy(pa.chunked_array([part.indices for part in parts]), np.int32, -1)
        texts = trimmed(parts[0].dictionary)
        return cls(codes, texts).without(among(texts, gaps))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def text(self, index: Any) -> str:
        return str(self.texts[int(index)].as_py())

    def first_row(self, chosen: NDArray[np.bool_]) -> int:
        return int(np.argmax(self.spread(chosen, False)))

    def spread(self, values: NDArray[Any], gap: Any) -> NDArray[Any]:
        """One value for each row, from one for each text."""
        return np.append(np.array(gap, values.dtype), values).take(np.add(self.codes, 1, dtype=np.intp), mode="clip")

    def without(self, gaps: NDArray[np.bool_]) -> Distinct:
        if not gaps.any():
            return self
        renumbered = np.where(gaps, -1, np.cumsum(~gaps) - 1).astype(np.int32)
        return Distinct(self.spread(renumbered, -1), self.texts.filter(from_numpy(~gaps)))

    def without_gap_words(self) -> Distinct:
        return self.without(self.gap_words())

    def gap_words(self) -> NDArray[np.bool_]:
        return among(pc.ascii_lower(self.texts), GAP_WORDS)


def trimmed(texts: pa.Array | pa.ChunkedArray) -> Any:
    return pc.utf8_trim(texts, _PADDING)
