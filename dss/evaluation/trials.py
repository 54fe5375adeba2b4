"""Learns and tests on each split of a plan, several at once."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import fmean
from typing import NamedTuple

from dss.data.dataset import Dataset
from dss.engine.engine import Engine
from dss.errors import DssError, Problem
from dss.evaluation.decisions import Decisions
from dss.evaluation.plans import Split
from dss.rules.model import RuleSet
from dss.threads import cores

log = logging.getLogger("dss")

Fit = Callable[[Dataset], RuleSet]

_WORKER = "dss-fold"


class Trial(NamedTuple):
    """The rows learned from, the size of the rules, and their decisions on the test rows."""

    rows: float
    rules: float
    conditions: float
    decisions: Decisions

    @classmethod
    def of(cls, ruleset: RuleSet, training: Dataset, test: Dataset) -> Trial:
        decisions = Decisions.on(test, Engine(ruleset))
        return cls(len(training), len(ruleset.rules), ruleset.condition_count(), decisions)


def run_trials(fit: Fit, data: Dataset, splits: Sequence[Split], threads: int | None = None, title: str = "") -> Trial:
    """The mean sizes, and all the decisions in the order of the splits, so that no figure depends on `threads`.

    `fit` is handed the training rows and nothing else.
    """

    def run(split: Split) -> Trial:
        training = split.training(data)
        return Trial.of(fit(training), training, split.test(data))

    trials: list[Trial] = []
    pool = ThreadPoolExecutor(threads or cores(), _WORKER)
    try:
        log.info("%s: fold 1 of %d", title, len(splits))
        for trial in pool.map(run, splits):
            trials.append(trial)
            fold, tested = min(len(trials) + 1, len(splits)), len(trials) / len(splits)
            log.info("%s: fold %d of %d", title, fold, len(splits), extra={"tested": tested})
    except DssError as error:
        place = Problem("in-a-fold", f"this came from the training rows of fold {len(trials) + 1} of {len(splits)}")
        raise type(error)(*error.problems, place) from None
    finally:
        pool.shutdown(cancel_futures=True)
    rows, rules, conditions, decisions = zip(*trials, strict=True)
    return Trial(fmean(rows), fmean(rules), fmean(conditions), Decisions.joined(decisions))


@contextmanager
def quiet_folds() -> Iterator[None]:
    """A fold's steps and notices are about rules that nobody sees, and would be taken for those that are shown."""

    def outside(record: logging.LogRecord) -> bool:
        return not threading.current_thread().name.startswith(_WORKER)

    log.addFilter(outside)
    try:
        yield
    finally:
        log.removeFilter(outside)
