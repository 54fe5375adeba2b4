"""An evaluation as plain text."""

from dss.drawing.columns import aligned
from dss.drawing.style import one_line
from dss.evaluation import tables
from dss.evaluation.measures import ClassScores
from dss.evaluation.results import Evaluation
from dss.evaluation.tables import Table
from dss.text import printable

_RULES = 15
_WIDEST = 100
_WIDEST_RULE = 1_000


def report_text(evaluation: Evaluation) -> str:
    """Several models are only compared; their details are in the JSON and the page."""
    blocks = [tables.introduction(evaluation), _aligned(tables.overview(evaluation))]
    first, costs = evaluation.models[0], bool(evaluation.costs)
    for model in evaluation.models if first.curve else ():
        blocks.append(_aligned(tables.curve(model, costs)._replace(title=f"Learning curve of {model.name}")))
    if len(evaluation.models) == 1:
        blocks.append(tables.statuses(first))
        if isinstance(first.scores, ClassScores):
            blocks += [_aligned(tables.confusion(first.scores)), _aligned(tables.by_class(first.scores))]
        # A list that is short enough to show whole is there to be read.
        widest = _WIDEST if len(first.by_rule) > _RULES else _WIDEST_RULE
        blocks.append(_aligned(tables.by_rule(first, _RULES), widest))
    return printable("\n\n".join(blocks))


def _aligned(table: Table, widest: int = _WIDEST) -> str:
    rows = [[one_line(cell, widest) for cell in row] for row in (table.header, *table.rows)]
    lines = [f"  {line}" for line in aligned(rows, right=set(range(len(table.header))).difference(table.words))]
    return "\n".join([table.title, *lines] if table.title else lines)
