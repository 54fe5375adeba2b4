"""What a learned rule file declares."""

from collections.abc import Iterable

from dss.data.dataset import Dataset
from dss.rules.model import Input, Rule, RuleSet, Target
from dss.rules.values import Kind


def rule_set(data: Dataset, rules: Iterable[Rule]) -> RuleSet:
    """Open sets and no ranges, since the next case may lie outside the table. A column left out shows no values."""
    used = {
        column.name: Input(column.name, column.kind, column.labels, open=column.kind is Kind.LABELS)
        for column in data.inputs
        if column.kind.ordered or column.labels
    }
    inputs = tuple(used.get(name) or Input(name, Kind.TEXT) for name in data.names)
    return RuleSet(
        data.target.name, inputs, Target(data.target.name, data.target.kind, data.target.labels), tuple(rules)
    )
