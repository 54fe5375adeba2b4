"""C4.5's files: .names declares the columns, and .data and .test hold cases with the class last."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from dss.plugin.loaders import Batch, Field, Kind, ReadOptions, Source, Table, strings
from dss_plugins.loaders import delimited

# An escaped character hides behind a private-use one while the line is cut up.
_HIDDEN = {character: chr(0xF8F0 + n) for n, character in enumerate("\\,:.|?")}
_SHOWN = str.maketrans({hidden: character for character, hidden in _HIDDEN.items()})
_KINDS = {"continuous": Kind.NUMBER, "date": Kind.DATE, "timestamp": Kind.DATETIME}


def read(source: Source, options: ReadOptions) -> Table:
    names, data = (source, source.beside(".data")) if source.suffix == ".names" else (source.beside(".names"), source)
    if data is None:
        raise source.error("no-data", "this file only declares columns", f"Put {source.stem}.data beside it.")
    if names is None:
        return delimited.read(data, options)
    fields, ignored, target = _declarations(names.as_utf8(options.encoding))
    if not fields:
        table = delimited.read(data, options)
        return replace(table, notices=[f"{names.name} is not in C4.5's form, so it is not used", *table.notices])
    kept = [index for index in range(len(fields)) if index not in ignored and index != target] + [target]
    body = _Body(data.as_utf8(options.encoding), len(fields), kept)
    notices = [f'left out "{fields[index].name}", as {names.name} asks' for index in ignored]
    return Table([fields[i] for i in kept], body.batches, body.line_of, {"encoding": str(body.text.encoding)}, notices)


def _bare(text: str) -> str:
    """Without comments or closing periods, and with escapes hidden."""
    text = re.sub(r"\\(.)", lambda match: _HIDDEN.get(match[1], match[1]), re.sub(r"\r\n?", "\n", text))
    return re.sub(r"\|.*", "", text) if "|" in text else text


def _values(text: str) -> list[str]:
    return [" ".join(value.split()).translate(_SHOWN) for value in text.strip().removesuffix(".").split(",")]


def _declarations(names: Source) -> tuple[list[Field], list[int], int]:
    """The fields, those to ignore, and which is the class. No fields if the file is only prose, as many are."""
    # A line that ends in a comma or a colon runs on.
    text = re.sub(r"([,:])\s*\n", r"\1 ", _bare("".join(names.lines())))
    entries = [entry for entry in re.split(r"\n|\.[ \t]+(?=[^,:\n]+:)", text) if entry.strip(" \t.\x1a")]
    if len(entries) < 2 or ":" in entries[0] or not all(entry.count(":") == 1 for entry in entries[1:]):
        return [], [], 0
    fields, ignored = [], []
    for index, entry in enumerate(entries[1:]):
        name, _, declared = entry.partition(":")
        name, labels = ",".join(_values(name)), _values(declared)
        if labels in (["ignore"], ["label"]):
            ignored.append(index)
        if len(labels) == 1 and (labels[0] in _KINDS or re.fullmatch(r"discrete \d+|ignore|label", labels[0])):
            fields.append(Field(name, _KINDS.get(labels[0], Kind.LABELS)))
        else:
            fields.append(Field(name, Kind.LABELS, labels))
    classes = _values(entries[0])
    # C5.0 names the target, where C4.5 lists its classes.
    if named := [index for index, field in enumerate(fields) if [field.name] == classes]:
        return fields, ignored, named[0]
    return [*fields, Field("class", Kind.LABELS, classes)], ignored, len(fields)


@dataclass(frozen=True)
class _Body:
    text: Source
    width: int
    kept: list[int]

    def batches(self) -> Iterator[Batch]:
        start = row = 0
        while block := self.text.after(start).block():
            lines = pc.split_pattern(strings([_bare(block.decode())]), "\n").flatten()
            lines = pc.utf8_trim_whitespace(pc.utf8_rtrim(lines, " \t.\x1a"))
            rows = pc.split_pattern(lines.filter(pc.utf8_length(lines).cast(pa.bool_())), ",")
            widths = pc.list_value_length(rows)
            if wrong := set(widths.unique().to_pylist()) - {self.width}:
                index, found = next(pair for pair in enumerate(widths.to_pylist()) if pair[1] in wrong)
                message, hint = f"expected {self.width} values, found {found}", "Write ? for a missing value."
                raise self.text.error("ragged-row", message, hint, self.line_of(row + index))
            yield Batch([_cells(pc.list_slice(rows, index, index + 1).flatten()) for index in self.kept])
            start, row = start + len(block), row + len(rows)

    def line_of(self, row: int) -> int | None:
        filled = (number for number, line in enumerate(self.text.lines(), 1) if _bare(line).strip(" \t\n.\x1a"))
        return next(islice(filled, row, None), None)


def _cells(texts: pa.Array) -> pa.Array:
    coded = texts.dictionary_encode()
    words = (" ".join(text.split()) for text in coded.dictionary.to_pylist())
    return strings(None if word in ("?", "") else word.translate(_SHOWN) for word in words).take(coded.indices)
