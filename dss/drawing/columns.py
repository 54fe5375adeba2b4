"""Rows of text in columns, for a terminal."""

from collections.abc import Container, Sequence

from rich.cells import cell_len


def aligned(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[str]:
    """A line for each row. The columns of `right` hold figures."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_len(cell))
        return padding + cell if index in right else cell + padding

    return ["  ".join(map(padded, range(len(row)), row, strict=True)).rstrip() for row in rows]
