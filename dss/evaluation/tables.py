"""An evaluation as sentences and tables of text, which the terminal and the page both show."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from dss.engine.wording import listed, rounded, value_text
from dss.evaluation.measures import ClassScores, NumberScores, RuleScore, Scores
from dss.evaluation.results import Evaluation, Model
from dss.text import counted

# With more classes than this, a confusion matrix is wider than a page.
MOST_CLASSES = 10
_MISTAKES = 10


class Table(NamedTuple):
    """The `words` columns hold text, and the others figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: tuple[int, ...] = (0,)


def share(value: float | None) -> str:
    """Never 0% or 100% for what is only nearly so."""
    return (
        "-" if value is None else ">99.9%" if 0.9995 <= value < 1 else "<0.1%" if 0 < value < 0.0005 else f"{value:.1%}"
    )


def amount(value: float | None) -> str:
    return "-" if value is None else f"{value:.2g}" if 0 < value < 1 else f"{value:,.1f}".removesuffix(".0")


def error(value: float | None) -> str:
    return "-" if value is None else rounded(value)


def introduction(evaluation: Evaluation) -> str:
    text = f"Deciding {evaluation.target} for {counted(evaluation.rows, 'row')} of {evaluation.data}"
    costs = [f"{value_text(cost)} for {label}" for label, cost in evaluation.costs.items()]
    return f"{text}: {evaluation.method}." + (f" A miss costs {listed(costs)}, and otherwise 1." if costs else "")


def figures(scores: Scores, costs: bool) -> dict[str, str]:
    if isinstance(scores, NumberScores):
        return {"RMSE": error(scores.rmse), "MAE": error(scores.mae)}
    return {
        "accuracy": share(scores.accuracy),
        "95% interval": " to ".join(map(share, scores.interval)),
        "kappa": "-" if scores.kappa is None else f"{scores.kappa:z.3f}",
        **({"cost": amount(scores.cost)} if costs else {}),
    }


def baselines(scores: Scores) -> dict[str, dict[str, str]]:
    """The figures to beat: those of the most accurate single class, and of the cheapest."""
    if isinstance(scores, NumberScores):
        return {"always the mean": {name.upper(): error(value) for name, value in scores.baselines["mean"].items()}}
    each = scores.baselines
    best = max(each, key=lambda label: each[label].accuracy), min(each, key=lambda label: each[label].cost)
    return {f"always {c}": {"accuracy": share(each[c].accuracy), "cost": amount(each[c].cost)} for c in best}


def overview(evaluation: Evaluation) -> Table:
    rows = {
        model.name: figures(model.scores, bool(evaluation.costs)) | _sizes(model.rules, model.conditions)
        for model in evaluation.models
    }
    columns = list(next(iter(rows.values())))
    named = [*rows.items(), *baselines(evaluation.models[0].scores).items()]
    return Table("", ["", *columns], [[name, *(row.get(key, "") for key in columns)] for name, row in named])


def headlines(evaluation: Evaluation) -> list[tuple[str, str, str]]:
    """The main figures of the first model, each with its name and a remark."""
    model = evaluation.models[0]
    own, guesses = figures(model.scores, bool(evaluation.costs)), list(baselines(model.scores).items())
    label, cheapest = guesses[-1]
    remarks = {name: f"{label}: {value}" for name, value in cheapest.items()}
    remarks |= {"accuracy": own.pop("95% interval", ""), "kappa": "0 is chance, 1 is faultless"}
    name = "rules" if model.by_rule_on == "test" else "rules, on average"
    size = (name, amount(model.rules), f"with {amount(model.conditions)} conditions")
    return [*((name, value, remarks[name]) for name, value in own.items()), size]


def statuses(model: Model) -> str:
    text = "Statuses: " + ", ".join(f"{amount(n)} {status}" for status, n in model.statuses.items() if n) + "."
    if isinstance(model.scores, NumberScores):
        return text + (" The errors leave out the rows with no decision." if model.scores.undecided else "")
    undecided = any(n for status, n in model.statuses.items() if status not in ("decided", "estimated"))
    return text + (" A row with no decision counts as wrong." if undecided else "")


def by_class(scores: ClassScores) -> Table:
    rows = [[label, amount(c.cases), share(c.precision), share(c.recall)] for label, c in scores.classes.items()]
    return Table("By class", ["class", "cases", "precision", "recall"], rows)


def confusion(scores: ClassScores) -> Table:
    matrix = scores.confusion
    if len(matrix) <= MOST_CLASSES:
        rows = [[actual, *map(amount, row.values())] for actual, row in matrix.items()]
        return Table("Confusion matrix", ["actual \\ decided", *next(iter(matrix.values()))], rows)
    wrong = [(a, d, n) for a, row in matrix.items() for d, n in row.items() if n and a != d]
    rows = [[a, d, amount(n)] for a, d, n in sorted(wrong, key=lambda cell: -cell[2])[:_MISTAKES]]
    return Table("Commonest mistakes", ["actual", "decided", "cases"], rows, (0, 1))


def curve(model: Model, costs: bool) -> Table:
    rows = [
        {"rows learned from": amount(point.rows)} | figures(point.scores, costs) | _sizes(point.rules, point.conditions)
        for point in model.curve
    ]
    return Table("Learning curve", list(rows[0]), [list(row.values()) for row in rows], ())


def busiest(model: Model, most: int) -> list[RuleScore]:
    """The rules in their order or, of more than `most`, those that decide the most cases."""
    rules = model.by_rule
    return [rules[index] for index in sorted(sorted(range(len(rules)), key=lambda i: -rules[i].cases)[:most])]


def rules_title(model: Model, most: int) -> str:
    title = "The rules" if len(model.by_rule) <= most else f"The {most} busiest of {len(model.by_rule):,} rules"
    return title + (
        ", on the test rows" if model.by_rule_on == "test" else " learned from all rows, on those same rows"
    )


def outcome(rule: RuleScore) -> str:
    return value_text(rule.outcome)


def by_rule(model: Model, most: int) -> Table:
    numeric = isinstance(model.scores, NumberScores)
    header = ["rule", "then", "cases", "coverage", "RMSE" if numeric else "errors", "if"]
    rows = [
        [
            rule.rule,
            outcome(rule),
            amount(rule.cases),
            share(rule.coverage),
            error(rule.rmse) if numeric else amount(rule.errors),
            rule.condition or "no rule above holds",
        ]
        for rule in busiest(model, most)
    ]
    return Table(rules_title(model, most), header, rows, (0, 1, 5))


def in_words(evaluation: Evaluation, most_rules: int) -> dict[str, Any]:
    """The first model's report as plain data, for a page that lays it out itself."""
    model = evaluation.models[0]
    classes = model.scores if isinstance(model.scores, ClassScores) else None
    return {
        "introduction": introduction(evaluation),
        "headlines": [
            {"name": name, "value": value, "remark": remark} for name, value, remark in headlines(evaluation)
        ],
        "baselines": baselines(model.scores),
        "statuses": statuses(model),
        "confusion": classes and confusion(classes)._asdict(),
        "by_class": classes and by_class(classes)._asdict(),
        "by_rule": by_rule(model, most_rules)._asdict(),
    }


def _sizes(rules: float, conditions: float) -> dict[str, str]:
    return {"rules": amount(rules), "conditions": amount(conditions)}
