"""An evaluation as one printable page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from dss.drawing.style import one_line
from dss.evaluation import plots, tables
from dss.evaluation.measures import ClassScores
from dss.evaluation.results import Evaluation
from dss.text import printable

# Past this many rules, nobody reads them on paper.
MOST_RULES = 200


def report_html(evaluation: Evaluation) -> str:
    loader = PackageLoader("dss.evaluation")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.globals.update(plots=plots, tables=tables, one_line=one_line, most_rules=MOST_RULES)
    classes = isinstance(evaluation.models[0].scores, ClassScores)
    return printable(templates.get_template("report.html").render(evaluation=evaluation, classes=classes))
