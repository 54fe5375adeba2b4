"""Reads a table of past cases as a rule file declares them."""

from dataclasses import replace
from typing import Any

import numpy as np

from dss.data.dataset import Dataset
from dss.data.options import ReadOptions
from dss.engine.engine import Engine
from dss.engine.table.columns import Cases
from dss.engine.wording import listed, quoted
from dss.evaluation.answers import read_answers
from dss.scoring import Scorer, open_cases
from dss.text import counted


def read_cases(engine: Engine, source: Any, reading: ReadOptions, *, counting: bool) -> tuple[Dataset, list[str]]:
    """The valid rows that have an outcome, and notices. For `counting` evidence, each class must be declared."""
    ruleset, names = engine.ruleset, tuple(engine.layout.inputs)
    column = str(reading.target or ruleset.target.name)
    with open_cases(source, reading, ruleset) as table:
        target, weights = read_answers(table, reading, ruleset, table.find(column))
        columns = Scorer(engine, table, reading).read_inputs(table.gather()[0])
    if counting and (lacking := target.labels[len(ruleset.target.labels) :]):
        message = f"the rules do not declare the class {listed([*map(quoted, lacking)], 'or', most=5)}"
        hint = "Add it to DECIDE, correct the table, or learn again with --keep."
        raise table.error("unknown-class", message, hint, int((target.values >= len(ruleset.target.labels)).argmax()))
    cases = Cases(engine, columns, len(weights))
    blank, invalid = target.missing(), np.flatnonzero(cases.errors.codes)
    kept = ~blank & (cases.errors.codes == 0)
    notices = list(table.notices)
    if blank.any():
        notices.append(f"left out {counted(int(blank.sum()), 'row')} with no {quoted(target.name)}")
    if len(invalid):
        reason = [*cases.errors.texts][cases.errors.codes[invalid[0]]]
        if not kept.any():
            raise table.error("no-valid-rows", reason, "No row is a valid case; mend the table.", int(invalid[0]))
        notices.append(f"left out {counted(len(invalid), 'invalid row')}; in row {invalid[0] + 1}, {reason}")
    if new := int((cases.warnings.codes[kept] != 0).sum()):
        notices.append(f"a label that is not declared counts as unknown, in {counted(new, 'row')}")
    inputs = tuple(replace(each, unreadable={}) for each in columns.values())
    return Dataset(ruleset.target.name, inputs, target, weights, names).take(kept), notices
