"""Rules as one printable page that needs no other file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from dss.plugin.exporters import Options, Rules, printable, value_text
from dss_plugins.exporters.decision_table import HOW_TO_READ, accepted, rows


def export(rules: Rules, options: Options) -> str:
    loader = PackageLoader("dss_plugins.exporters", ".")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.globals.update(accepted=accepted, value_text=value_text, how_to_read=HOW_TO_READ)
    page = templates.get_template("page.html").render(rules=rules, ruleset=rules.ruleset, rows=rows(rules))
    return printable(page) + "\n"
