"""A tree as SVG. It runs from left to right with a row for each leaf, so that no label can meet another."""

from collections.abc import Iterator, Mapping
from html import escape

from dss.drawing.folding import folded
from dss.drawing.outline import Outline
from dss.drawing.style import class_colours, ems, one_line

_MARGIN, _ROW, _HEIGHT, _PAD, _ELBOW, _LEGEND_ROW = 20, 58, 48, 10, 16, 22
_STYLE = (
    "text{font:12px system-ui,sans-serif;fill:#444}.title{font-size:13px;font-weight:600;fill:#111}"
    ".remark{font-size:11px;fill:#666}path{fill:none;stroke:#999;stroke-width:1.3}"
    ".test{fill:#eef2f6;stroke:#8796a5}.leaf{fill:#fff;stroke:#bbb}"
)


def outline_svg(whole: Outline) -> str:
    root = folded(whole)
    nodes, colours = root.by_level(), class_colours(root)
    widths = {n: max(13 * ems(one_line(n.title)), 11 * ems(one_line(n.remark)), 60) + 2 * _PAD for n in nodes}
    lefts = {root: float(_MARGIN)}
    for node in nodes:
        longest = max((12 * ems(one_line(child.branch)) for child in node.children), default=0)
        lefts |= dict.fromkeys(node.children, lefts[node] + widths[node] + 2 * _ELBOW + longest + _PAD)
    width = max(max(lefts[node] + widths[node] for node in nodes) + _MARGIN, 320)
    legend, top = _legend(colours, width)
    middles, bottom = _middles(root, top)

    parts = list(legend)
    for node in nodes:
        right = lefts[node] + widths[node]
        for child in node.children:
            y = middles[child]
            parts.append(f'<path d="M{right:.0f} {middles[node]:.0f}h{_ELBOW}V{y:.0f}H{lefts[child]:.0f}"/>')
            parts.append(_text(right + _ELBOW + 8, y - 6, child.branch))
        parts += _box(node, lefts[node], middles[node] - _HEIGHT / 2, widths[node], colours)
    size = f'width="{width:.0f}" height="{bottom:.0f}" viewBox="0 0 {width:.0f} {bottom:.0f}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" aria-label="Decision tree">'
    background = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([opening, f"<style>{_STYLE}</style>", background, *parts, "</svg>\n"])


def _middles(root: Outline, top: float) -> tuple[dict[Outline, float], float]:
    """Leaves take rows in order, and a test sits midway between its first and last child."""
    middles: dict[Outline, float] = {}
    pending = [root]
    while pending:
        node = pending.pop()
        pending += reversed(node.children)
        if not node.children:
            middles[node] = top + (len(middles) + 0.5) * _ROW
    bottom = top + len(middles) * _ROW + _MARGIN / 2
    for node in reversed(root.by_level()):
        if node.children:
            middles[node] = (middles[node.children[0]] + middles[node.children[-1]]) / 2
    return middles, bottom


def _legend(colours: Mapping[str, str], width: float) -> tuple[list[str], float]:
    parts, x, y = [], float(_MARGIN), float(_MARGIN)
    for label, colour in colours.items():
        needed = 12 * ems(one_line(label)) + 32
        if x > _MARGIN and x + needed > width:
            x, y = _MARGIN, y + _LEGEND_ROW
        parts += [
            f'<rect x="{x:.0f}" y="{y - 6:.0f}" width="12" height="12" fill="{colour}"/>',
            _text(x + 17, y + 4, label),
        ]
        x += needed
    return parts, y + _MARGIN if colours else _MARGIN / 2


def _box(node: Outline, x: float, y: float, width: float, colours: Mapping[str, str]) -> Iterator[str]:
    counts = ", ".join(f"{weight:,.6g} {label}" for label, weight in node.weights.items() if weight)
    yield f"<g><title>{escape(one_line('; '.join(filter(None, [node.condition, node.title, counts])), 1000))}</title>"
    kind = "test" if node.children else "leaf"
    yield f'<rect class="{kind}" x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{_HEIGHT}" rx="6"/>'
    lowered = (0 if counts else 5) + (0 if node.remark else 6)
    yield _text(x + _PAD, y + 17 + lowered, node.title, "title")
    if node.remark:
        yield _text(x + _PAD, y + 31 + lowered, node.remark, "remark")
    start, total = x + _PAD, sum(node.weights.values())
    for label, colour in colours.items():
        if weight := node.weights.get(label):
            length = (width - 2 * _PAD) * weight / total
            yield f'<rect x="{start:.1f}" y="{y + 36:.0f}" width="{length:.1f}" height="6" fill="{colour}"/>'
            start += length
    yield "</g>"


def _text(x: float, y: float, text: str, kind: str = "branch") -> str:
    shown, whole = one_line(text), one_line(text, 1000)
    tip = f"<title>{escape(whole)}</title>" if whole != shown else ""
    return f'<text class="{kind}" x="{x:.0f}" y="{y:.0f}">{escape(shown)}{tip}</text>'
