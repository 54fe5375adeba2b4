"""`dss.evaluate`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from dss.api import Rules, as_rules
from dss.data.options import ReadOptions
from dss.evaluation.algorithms import evaluate_algorithms, learners_for
from dss.evaluation.plans import Method, wrong
from dss.evaluation.results import Evaluation
from dss.evaluation.rule_file import evaluate_rules
from dss.files import StrPath

log = logging.getLogger("dss")

DEFAULT_ALGORITHM = "c45"


def evaluate(
    data: Any,
    *,
    rules: Rules | StrPath | None = None,
    algorithm: str | Sequence[str] = (),
    threads: int | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Evaluation:
    """Measures `rules` on a file or table, or else one or more algorithms on rows that they did not learn from.

    `options` are `folds`, `fold_file`, `holdout`, `seed`, `repeats` and `curve`, and those of `dss.learn`.
    An algorithm's own option with one of those six names goes in `settings`.
    """
    reading = ReadOptions(**_take(options, ReadOptions))
    method = Method(**_take(options, Method))
    names = [algorithm] if isinstance(algorithm, str) else algorithm
    return evaluate_with(data, reading, rules, names, {**options, **(settings or {})}, method, threads)


def evaluate_with(
    data: Any,
    reading: ReadOptions,
    rules: Rules | StrPath | None,
    algorithms: Sequence[str],
    options: Mapping[str, Any],
    method: Method,
    threads: int | None = None,
) -> Evaluation:
    if threads is not None and not (isinstance(threads, int) and threads > 0):
        raise wrong(f"threads cannot be {threads!r}", "Give a whole number of 1 or more.")
    if rules is not None and (algorithms or options.keys() - {"cost"} or method != Method() or reading.drop_duplicates):
        hint = "Leave out the options for learning and for splitting the rows, or leave out --rules."
        raise wrong("a rule file is measured as it stands, on every row", hint)
    learners = learners_for(algorithms or [DEFAULT_ALGORITHM], options)
    if rules is None:
        return evaluate_algorithms(data, reading, learners, method, threads)
    if reading.ignore or reading.use or reading.types:
        log.warning("the rule file says which columns count and as what, so --ignore, --use and --type change nothing")
    # The learner has checked the costs, which are its only option here.
    return evaluate_rules(data, reading, as_rules(rules), learners[0].costs)


def _take(options: dict[str, Any], kind: type[ReadOptions | Method]) -> dict[str, Any]:
    given = {field.name: options.pop(field.name, None) for field in fields(kind)}
    return {name: value for name, value in given.items() if value is not None}
