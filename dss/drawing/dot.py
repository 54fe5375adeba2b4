"""A tree in Graphviz's DOT language."""

from collections.abc import Mapping
from html import escape

from dss.drawing.folding import folded
from dss.drawing.outline import Outline
from dss.drawing.style import class_colours, one_line

_BAR = 80


def outline_dot(whole: Outline) -> str:
    root = folded(whole)
    numbers, colours = {node: number for number, node in enumerate(root.by_level())}, class_colours(root)
    lines = [
        "digraph tree {",
        '  graph [rankdir=LR, ordering=out, labelloc=t, fontname="sans-serif", fontsize=11];',
        '  node [shape=box, style="rounded,filled", color="#999999", fontname="sans-serif", fontsize=12];',
        '  edge [color="#999999", fontname="sans-serif", fontsize=11];',
    ]
    if colours:
        keys = (f'<font color="{colour}">■</font> {_text(label)}' for label, colour in colours.items())
        lines.append(f"  label=<{'   '.join(keys)}>;")
    for node, number in numbers.items():
        fill = "#eef2f6" if node.children else "#ffffff"
        lines.append(f'  n{number} [fillcolor="{fill}", label=<{_table(node, colours)}>];')
        lines += [f"  n{number} -> n{numbers[child]} [label=<{_text(child.branch)}>];" for child in node.children]
    return "\n".join([*lines, "}\n"])


def _text(text: str) -> str:
    """Graphviz expands backslash sequences even in these labels, and refuses an empty one."""
    return escape(one_line(text)).replace("\\", "\\\\").replace("]", "&#93;") or " "


def _table(node: Outline, colours: Mapping[str, str]) -> str:
    total = sum(node.weights.values()) or 1
    lengths = {colour: round(_BAR * node.weights.get(label, 0) / total) for label, colour in colours.items()}
    cells = "".join(f'<td width="{n}" height="6" bgcolor="{colour}"></td>' for colour, n in lengths.items() if n)
    rows = [f"<b>{_text(node.title)}</b>"]
    rows += [f'<font point-size="10">{_text(node.remark)}</font>'] if node.remark else []
    size = f'fixedsize="true" width="{sum(lengths.values())}" height="6"'
    rows += [f'<table border="0" cellspacing="0" cellpadding="0" {size}><tr>{cells}</tr></table>'] if cells else []
    return f'<table border="0" cellpadding="0">{"".join(f"<tr><td>{row}</td></tr>" for row in rows)}</table>'
