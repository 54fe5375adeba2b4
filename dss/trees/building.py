"""From a dataset to a tree: encode, grow, collapse, prune."""

import logging
import math
from dataclasses import replace
from numbers import Real

import numpy as np

from dss.data.dataset import Dataset
from dss.jit import fastest
from dss.threads import pool_for
from dss.trees import search
from dss.trees.arrays import Floats
from dss.trees.cases import Cases, new_spare
from dss.trees.decoding import Decoder
from dss.trees.encoding import Encoded, encode
from dss.trees.growing import Grower, grow_subtree
from dss.trees.nodes import INPUT, Nodes, total_and_error
from dss.trees.pessimistic import Pessimism, Training, collapse, prune
from dss.trees.pruners import Pessimistic
from dss.trees.recording import record_steps
from dss.trees.settings import Growth, Pruner
from dss.trees.steps import Comparison, Step
from dss.trees.tree import Tree

log = logging.getLogger("dss")

# Up to this many cells, the kernels finish as plain Python sooner than Numba loads.
TINY = 5_000
_LOGS_AT_ONCE = 2**15

_CHOICES = {"order": search.IN_ORDER, "gain": search.BY_GAIN, "gain ratio": search.BY_GAIN_RATIO}
_GROUPINGS = {"each": search.EACH_LABEL, "two groups": search.TWO_GROUPS, "merged groups": search.MERGED_GROUPS}


def build_tree(data: Dataset, growth: Growth, pruner: Pruner | None = None) -> Tree:
    if isinstance(pruner, Pessimistic):
        # Raising sends cases down new paths, which the kernels do before the tree leaves their arrays.
        return _build(data, growth, pruner.settings(data))
    return pruner(data, lambda part: _build(part, growth, None)) if pruner else _build(data, growth, None)


def _build(data: Dataset, growth: Growth, pessimism: Pessimism | None) -> Tree:
    tiny, numeric = len(data) * (len(data.inputs) + 2) <= TINY, data.target.kind.ordered
    if not growth.min_cases:
        # Cases with gaps go down every branch, and splitting ever smaller fractions of them has no end in sight.
        growth = replace(growth, min_cases=float(data.weights.min(initial=data.weights.sum(), where=data.weights > 0)))
    pool = pool_for(len(data) * len(data.inputs))
    try:
        log.info("sorting the columns")
        encoded, cases = encode(data, growth.thresholds, growth.corrections, pool, tiny)
        settings, columns = _search(data, growth, cases), 3 if numeric else len(data.target.labels)
        run = grow_subtree if settings.plugin else fastest(grow_subtree, tiny)
        grower = Grower(cases, lambda bud, *rest: run(bud, columns, encoded.inputs, settings, *rest))
        del cases
        watched = grower.watch(growth.steps)
        nodes = grower.finish(pool)
        del grower
    finally:
        pool.shutdown(cancel_futures=True)
    decoder = Decoder(data, encoded, lowering=growth.corrections)
    steps = record_steps(watched, nodes, decoder, growth)
    if growth.collapse and not numeric:
        errors = fastest(collapse, tiny)(nodes)
        for step, (node, _) in zip(steps, watched, strict=True):
            own = total_and_error(nodes.weights[node].tolist())[1]
            if nodes.links[node, INPUT] >= 0 and errors[node] >= own - 1e-3:
                figures = {"errors_as_a_leaf": own, "errors_as_a_subtree": float(errors[node])}
                step.pruning.append(Comparison("collapse", figures, "made a leaf"))
    if pessimism:
        nodes = _prune(nodes, data, encoded, pessimism, steps, tiny)
    return Tree(decoder.root(nodes, steps), data.target, steps=tuple(steps))


def _prune(nodes: Nodes, data: Dataset, encoded: Encoded, pessimism: Pessimism, steps: list[Step], tiny: bool) -> Nodes:
    log.info("pruning the tree")
    rows, weights = np.arange(len(data), dtype=np.int32), np.array(data.weights, np.float64)
    classes, unit = np.array(data.target.values, np.int32), encoded.complete and bool((weights == 1).all())
    training = Training(encoded.keys, encoded.inputs.widths, classes, encoded.complete, unit)
    nodes, comparisons = fastest(prune, tiny)(nodes, training, rows, weights, pessimism, new_spare(len(data)))
    for step, verdict, *charges in comparisons:
        named = zip(("as_a_leaf", "as_a_subtree", "as_its_largest_branch"), map(float, charges), strict=True)
        outcome = ("kept", "made a leaf", "replaced by its largest branch")[verdict]
        steps[step - 1].pruning.append(
            Comparison("pessimistic pruning", {k: x for k, x in named if x < math.inf}, outcome)
        )
    return nodes


def _finite(measure: search.Measure) -> search.Measure:
    """NaN loses every comparison, so it would silently keep an input from being tested."""

    def checked(branches: Floats) -> float:
        gain = measure(branches)
        if not (isinstance(gain, Real) and math.isfinite(gain)):
            raise ValueError(f"its measure gave {gain}, and not a finite number, for the branches {branches.tolist()}")
        return gain

    return checked


def _search(data: Dataset, growth: Growth, cases: Cases) -> search.Search:
    numeric = data.target.kind.ordered
    plugin = _finite(growth.measure) if callable(growth.measure) and not numeric else None
    places = {column.name: index for index, column in enumerate(data.inputs)}
    logs = np.arange(cases.weights.sum() + 1 if cases.whole else 1.0)
    for start in range(1, len(logs), _LOGS_AT_ONCE):
        part = logs[start : start + _LOGS_AT_ONCE]
        part *= np.log2(part)
    return search.Search(
        choice=_CHOICES[growth.choice],
        measure=search.PLUGIN if plugin else search.SQUARED if numeric or growth.measure == "gini" else search.ENTROPY,
        grouping=_GROUPINGS[growth.labels] if growth.thresholds else search.EACH_LABEL,
        corrected=growth.corrections,
        order=np.array([places[name] for name in dict.fromkeys([*growth.order, *places])], np.int64),
        min_cases=float(growth.min_cases),
        min_gain=float(growth.min_gain),
        max_depth=len(data) * (len(places) + 1) if growth.max_depth is None else growth.max_depth,
        purity=float(growth.purity),
        logs=logs,
        plugin=plugin,
    )
