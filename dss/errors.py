"""What dss says when it refuses: each problem has a code, a place where one exists, and a next step."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing that is wrong. `line` and `column` count from 1; `excerpt` is the line itself."""

    code: str
    message: str
    hint: str = ""
    source: str | None = None
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None

    @property
    def place(self) -> str:
        if self.source is None and self.line is not None:
            return f"line {self.line}" + (f", column {self.column}" if self.column else "")
        return ":".join(str(part) for part in (self.source, self.line, self.column) if part is not None)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.message}" if self.place else self.message]
        if self.excerpt:
            lines += _point_at(self.excerpt, self.column)
        if self.hint:
            lines.append(f"  {self.hint}")
        return "\n".join(lines)


def _point_at(line: str, column: int | None, width: int = 120) -> list[str]:
    start = max(0, min((column or 1) - width // 2, len(line) - width))
    shown = line[start : start + width].replace("\t", " ")
    return [f"    {shown}"] + ([f"    {' ' * (column - 1 - start)}^"] if column else [])


OUT_OF_MEMORY = Problem(
    "out-of-memory", "there is not enough memory for this", "Use fewer rows, columns or rules, or a larger machine."
)


class DssError(Exception):
    """The root of every error that a user can cause and mend."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class RuleFileError(DssError):
    """A rule file does not parse or type-check, or is past a limit."""


class DataError(DssError):
    """A table cannot be read, or cannot be read in only one way."""


class OptionError(DssError):
    """An algorithm or one of its options is unknown, or has a wrong value."""


class MissingExtraError(DssError, ImportError):
    """An optional library is not installed."""
