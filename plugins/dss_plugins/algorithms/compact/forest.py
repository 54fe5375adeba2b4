"""The teacher: a forest labels made-up cases near the real ones (Breiman and Shang, 1996).

A list that is fitted to a few hundred rows follows their accidents. Fitted to these as well, it follows the forest.
"""

from dataclasses import replace

import numpy as np

from dss.plugin.kernels import fastest, kernel, lean
from dss_plugins.algorithms.compact.cases import FIRST, GAP, Array, Cases
from dss_plugins.algorithms.compact.tune import P

# Past this many rows a table has few accidents left to smooth out.
MOST_TAUGHT = 50_000
_MODULUS, _MULTIPLIER = 2**31 - 1, 48271


def taught(cases: Cases, random: np.random.RandomState) -> Cases:
    """The cases followed by made-up ones, which take over most of the reward."""
    inputs, real = cases.codes.shape
    if real > MOST_TAUGHT or not inputs:
        return cases
    count = max(min(P["times"] * real, P["most"]), min(P["per"] * real, 20_000))
    classes, weights = cases.rewards.argmax(0), cases.rewards.max(0)
    blends = _blends(cases, classes, count, random)
    votes, vote = np.zeros((len(cases.rewards), count)), fastest(_vote, cases.tiny)
    for seed in random.randint(1, _MODULUS, P["trees"]).tolist():
        vote(
            cases.codes,
            cases.ordered,
            classes,
            weights,
            int(P["tried"] * inputs**0.5) + 1,
            seed,
            blends,
            votes,
            P["leaf"],
        )
    share = max(P["real"], cases.weight / (cases.weight + count))
    rewards = np.hstack([cases.rewards * share, votes * ((1 - share) * real / votes.sum())])
    return replace(cases, codes=np.hstack([cases.codes, blends]), rewards=rewards)


def _blends(cases: Cases, classes: Array, count: int, random: np.random.RandomState) -> Array:
    """Real rows, each with some cells from a second row, which is often of its own class, and its numbers nudged."""
    base = np.resize(random.permutation(len(classes)), count)
    totals, own = np.bincount(classes), classes[base]
    fellow = np.argsort(classes, kind="stable")[(totals.cumsum() - totals)[own] + random.randint(totals[own])]
    second = np.where(random.random_sample(count) < P["same"], fellow, random.randint(len(classes), size=count))
    blends = np.empty((len(cases.codes), count), np.uint8)
    for blend, codes, size, ordered in zip(blends, cases.codes, cases.sizes, cases.ordered, strict=True):
        blend[:] = codes[np.where(random.random_sample(count) < P["swap"], second, base)]
        if ordered:
            nudged = np.rint(random.normal(blend, P["jitter"] * (size - FIRST))).clip(FIRST, size - 1)
            blend[:] = np.where(blend == GAP, GAP, nudged)
    return blends


@kernel
def _vote(
    codes: Array,
    ordered: Array,
    classes: Array,
    weights: Array,
    tries: int,
    seed: int,
    blends: Array,
    votes: Array,
    leaf: int,
) -> None:
    """Grows one extremely randomised tree (Geurts and others, 2006), and adds its votes on `blends`.

    A leaf votes its mean weight in each class, so that a costly class still counts for more.
    """
    pending = [(np.arange(len(classes)), np.arange(blends.shape[1]))]
    while pending:
        rows, made_up = pending.pop()
        outcomes, masses = classes[rows], weights[rows]
        totals = np.bincount(outcomes, masses)
        record, best_input, best_code, left = 0.0, -1, 0, tries
        # Many draws leave every row on one side, and do not count as tries.
        for _ in range(8 * tries if len(made_up) and len(rows) > leaf and np.count_nonzero(totals) > 1 else 0):
            seed = seed * _MULTIPLIER % _MODULUS
            tested = seed % len(codes)
            code = int(codes[tested, rows[seed // len(codes) % len(rows)]])
            passes = _passes(codes[tested][rows], code, ordered[tested])
            if not passes.all():
                purity = _purity(np.bincount(outcomes, masses * passes), totals)
                if purity > record * (1 + 1e-9):
                    record, best_input, best_code = purity, tested, code
                left -= 1
                if not left:
                    break
        if best_input < 0:
            for outcome in np.flatnonzero(totals):
                votes[outcome][made_up] += totals[outcome] / len(rows)
        else:
            passes = _passes(codes[best_input][rows], best_code, ordered[best_input])
            follows = _passes(blends[best_input][made_up], best_code, ordered[best_input])
            pending.append((rows[passes], made_up[follows]))
            pending.append((rows[~passes], made_up[~follows]))


@kernel
def _passes(codes: Array, code: int, ordered: bool) -> Array:
    passes: Array = codes <= code if ordered else codes == code
    return passes


@lean
def _purity(left: Array, totals: Array) -> float:
    """Gini's measure, but for its sign and a constant."""
    left_sum = right_sum = 1e-12
    left_squares = right_squares = 0.0
    for outcome in range(len(totals)):
        right = totals[outcome] - left[outcome]
        left_sum += left[outcome]
        right_sum += right
        left_squares += left[outcome] * left[outcome]
        right_squares += right * right
    return left_squares / left_sum + right_squares / right_sum
