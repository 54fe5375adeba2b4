"""From a table to its list, and to the table of size against error that helps to choose a size."""

import logging

import numpy as np

from dss.plugin.algorithms import Dataset, Options, RuleSet, rule_set, stratified_folds
from dss_plugins.algorithms.compact.cases import Array, Cases
from dss_plugins.algorithms.compact.sizing import Sizer
from dss_plugins.algorithms.compact.thresholds import Listing, deciders, exact
from dss_plugins.algorithms.compact.writing import rules_of

FOLDS = 5
# Once this many rows have been held out, further folds would barely move the estimate.
ENOUGH_HELD_OUT = 10_000

log = logging.getLogger("dss")


def learn_list(data: Dataset, options: Options) -> RuleSet:
    most = options["max_rules"]
    listings = _listings(data, options, shorter_too=bool(most or options["sizes"]))
    chosen = _within(listings, most or len(listings[0]))
    if most or options["sizes"]:
        hint = "" if options["sizes"] else " (--set sizes=true adds the error on rows held out)"
        log.warning("the best list of each size%s:\n%s", hint, _size_table(data, options, listings, chosen))
    return rule_set(data, rules_of(chosen, data))


def _listings(data: Dataset, options: Options, shorter_too: bool) -> list[Listing]:
    """The best list, and perhaps the best of each smaller size, longest first."""
    cases = Cases.of(data)
    sizer = Sizer(cases, options["brevity"], options["seed"])
    return [exact(draft, cases) for draft in (sizer.ladder(options["max_rules"]) if shorter_too else [sizer.best])]


def _within(listings: list[Listing], rules: int) -> Listing:
    return next(listing for listing in listings if len(listing) <= rules)


def _size_table(data: Dataset, options: Options, listings: list[Listing], chosen: Listing) -> str:
    shown = [_within(listings, rules) for rules in sorted(set(map(len, listings)))]
    error = "error" if np.ptp(data.weights) == 0 else "weighted error"
    columns = {
        "rules": [str(len(listing)) for listing in shown],
        "conditions": [str(sum(len(clauses) for clauses, _ in listing)) for listing in shown],
        f"{error} on these rows": [f"{_missed(listing, data) / data.weights.sum():.1%}" for listing in shown],
    }
    if options["sizes"] and np.count_nonzero(data.weights) >= FOLDS:
        columns["on rows held out"] = [f"{share:.1%}" for share in _held_out(data, options, list(map(len, shown)))]
    lines = [
        "  ".join(cell.rjust(len(title)) for title, cell in zip(columns, row, strict=True))
        for row in (list(columns), *zip(*columns.values(), strict=True))
    ]
    lines[1 + [len(listing) for listing in shown].index(len(chosen))] += "  <- chosen"
    return "\n".join(lines)


def _held_out(data: Dataset, options: Options, sizes: list[int]) -> Array:
    """The share of the weight that lists of at most these sizes get wrong, when learned without it."""
    data = data.take(data.weights > 0)
    folds = stratified_folds(data, FOLDS, options["seed"])
    tested = min(FOLDS, 1 + ENOUGH_HELD_OUT * FOLDS // len(data))
    missed = np.zeros(len(sizes))
    for fold in range(tested):
        listings, test = _listings(data.take(folds != fold), options, shorter_too=True), data.take(folds == fold)
        missed += [_missed(_within(listings, rules), test) for rules in sizes]
    return missed / float(data.weights[folds < tested].sum())


def _missed(listing: Listing, data: Dataset) -> float:
    first = deciders(listing, [column.values for column in data.inputs], len(data))
    return float(data.weights[np.array([outcome for _, outcome in listing])[first] != data.target.values].sum())
