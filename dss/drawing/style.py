"""The colours and the short labels that every drawing uses."""

import colorsys
import unicodedata
from collections.abc import Mapping

from dss.drawing.outline import Outline
from dss.text import printable

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
_PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777")


def class_colours(root: Outline) -> dict[str, str]:
    labels = dict.fromkeys(label for node in root.by_level() for label, weight in node.weights.items() if weight)
    return {label: _colour(index) for index, label in enumerate(labels)}


def main_classes(weights: Mapping[str, float]) -> list[str]:
    """Those that occur, in their order. Of too many for the palette, the commonest: its grey is for the others."""
    labels = [label for label, weight in weights.items() if weight]
    if len(labels) <= len(_PALETTE):
        return labels
    commonest = sorted(labels, key=lambda label: -weights[label])[: len(_PALETTE) - 1]
    return [label for label in labels if label in commonest]


def _colour(index: int) -> str:
    if index < len(_PALETTE):
        return _PALETTE[index]
    # Steps of the golden ratio keep any number of hues apart.
    red, green, blue = colorsys.hls_to_rgb(index * 0.618 % 1, 0.35 + 0.15 * (index % 3), 0.6)
    return f"#{int(red * 255):02x}{int(green * 255):02x}{int(blue * 255):02x}"


def one_line(text: str, most: int = 40) -> str:
    text = printable(" ".join(text.split())).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    return text if len(text) <= most else text[: most - 1] + "…"


def ems(text: str) -> float:
    """A generous guess at the text's width, since the reader's font is unknown."""
    return sum(map(_em, text))


def _em(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF" or character in "MW@…m":
        return 1.0
    return 0.36 if character in " .,:;'il()/" else 0.76 if character.isupper() or character > "\u02ff" else 0.64
