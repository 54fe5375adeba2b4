"""The ways to write an outline, by the ending of the file's name."""

from collections.abc import Callable

from dss.drawing.dot import outline_dot
from dss.drawing.outline import Outline, outline_text
from dss.drawing.svg import outline_svg

DRAWINGS: dict[str, Callable[[Outline], str]] = {".txt": outline_text, ".svg": outline_svg, ".dot": outline_dot}
