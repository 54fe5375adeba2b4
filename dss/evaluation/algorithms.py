"""Measures algorithms on rows that they did not learn from."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from dss.data.dataset import Dataset
from dss.data.reading import Reading, ReadOptions, read_dataset
from dss.engine.wording import listed
from dss.evaluation.measures import count, count_statuses, measure, score_rules
from dss.evaluation.plans import Method, Plan
from dss.evaluation.results import CurvePoint, Evaluation, Model
from dss.evaluation.trials import Trial, quiet_folds, run_trials
from dss.learner import Learner, class_costs
from dss.plugin.options import shared_options
from dss.plugin.registry import installed
from dss.rules.model import RuleSet

log = logging.getLogger("dss")


def evaluate_algorithms(
    source: Any, reading: ReadOptions, learners: Sequence[Learner], method: Method, threads: int | None = None
) -> Evaluation:
    log.info("reading the table")
    table = read_dataset(source, reading)
    for notice in table.notices:
        log.warning("%s", notice)
    return _evaluation(table, learners, method, threads)


def evaluate_learned(table: Reading, learner: Learner, ruleset: RuleSet, method: Method) -> Evaluation:
    """For a caller who has already read the table, and learned `ruleset` from all of it."""
    return _evaluation(table, [learner], method, None, ruleset)


def _evaluation(
    table: Reading, learners: Sequence[Learner], method: Method, threads: int | None, learned: RuleSet | None = None
) -> Evaluation:
    data, plan = table.dataset, method.plan(table)
    costs = class_costs(learners[0].costs, data.target)
    with quiet_folds():
        models = tuple(_model(learner, data, plan, costs, method.curve, threads, learned) for learner in learners)
    rows = len(models[0].decisions.weights) // plan.repeats
    return Evaluation(data.name, data.target.name, plan.description, rows, costs, models)


def learners_for(names: Sequence[str], options: Mapping[str, Any]) -> list[Learner]:
    """Each algorithm gets the options that it has. One that none of them has is an error."""
    algorithms = {name: installed().algorithm(name) for name in names}
    known = {name: {"cost", *each.options().fields, *shared_options(each).fields} for name, each in algorithms.items()}
    takers = {key: [name for name in known if key in known[name]] or list(known) for key in options}
    learners = [Learner.named(name, {k: value for k, value in options.items() if name in takers[k]}) for name in known]
    for key in options:
        if len(takers[key]) < len(known):
            log.warning("%s applies only to %s", key, listed(takers[key]))
    return learners


def _model(
    learner: Learner,
    data: Dataset,
    plan: Plan,
    costs: Mapping[str, float],
    curve: bool,
    threads: int | None,
    learned: RuleSet | None,
) -> Model:
    name, single = learner.algorithm.name, len(plan.splits) == 1

    def run(plan: Plan, title: str) -> Trial:
        return run_trials(lambda training: learner.fit(training)[0], data, plan.splits, threads, title)

    def point(trial: Trial) -> CurvePoint:
        scores = measure(trial.decisions, data.target, costs, plan.repeats)
        return CurvePoint(round(trial.rows), count(trial.rules), count(trial.conditions), scores)

    # The rules to show come first, so that a refusal is about them and not about some fold.
    training, test = (plan.splits[0].training(data), plan.splits[0].test(data)) if single else (data, data)
    ruleset = learned if learned and not single else learner.fit(training)[0]
    shown = Trial.of(ruleset, training, test)
    trial = shown if single else run(plan, name)
    whole = point(trial)
    smaller = [point(run(less, f"{name} on {less.splits[0].share:.0%}")) for less in (plan.smaller() if curve else ())]
    return Model(
        name=name,
        description=learner.describe(),
        scores=whole.scores,
        rules=whole.rules,
        conditions=whole.conditions,
        statuses=count_statuses(trial.decisions, plan.repeats),
        by_rule=score_rules(ruleset, shown.decisions),
        by_rule_on="test" if single else "training",
        decisions=trial.decisions,
        curve=(*smaller, whole) if curve else (),
    )
