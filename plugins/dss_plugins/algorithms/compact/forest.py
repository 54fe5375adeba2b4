"""The teacher: a forest labels made-up cases near the real ones (Breiman and Shang, 1996).

A list that is fitted to a few hundred rows follows their accidents. Fitted to these as well, it follows the forest.
"""

from dataclasses import replace

import numpy as np

from dss.plugin.kernels import fastest, kernel, lean
from dss_plugins.algorithms.compact.cases import FIRST, GAP, Array, Cases

# Past this many rows a table has few accidents left to smooth out.
MOST_TAUGHT = 50_000
TREES = 60
# Each tree is grown without one fold of the rows, and is tested on it.
FOLDS = 4
LEAST_REAL_SHARE = 0.15
# For a made-up case: the chance that a cell is from the second row, and that this row is of the first one's class.
SWAP, SAME_CLASS = 0.35, 0.6
# The standard deviation of the nudge to a number, as a share of its input's codes.
NUDGE = 0.08
_MODULUS, _MULTIPLIER = 2**31 - 1, 48271


def taught(cases: Cases, random: np.random.RandomState) -> tuple[Cases, float]:
    """The cases followed by made-up ones, which take over most of the reward, and the forest's loss on unseen rows."""
    inputs, real = cases.codes.shape
    if real > MOST_TAUGHT or real < FOLDS or not inputs:
        return cases, 0
    count = max(min(50 * real, 12_000), min(3 * real, 20_000))
    classes, weights = cases.rewards.argmax(0), cases.rewards.max(0)
    codes = np.hstack([cases.codes, _blends(cases, classes, count, random)])
    votes, vote = np.zeros((len(cases.rewards), real + count)), fastest(_vote, cases.tiny)
    tries, leaf = int(3 * inputs**0.5) + 1, int(0.2 * real**0.5)
    for tree, seed in enumerate(random.randint(1, _MODULUS, TREES).tolist()):
        if tree % FOLDS == 0:
            folds = np.append(random.permutation(real) % FOLDS, np.full(count, -1))
        seen = (folds >= 0) & (folds != tree % FOLDS)
        vote(codes, cases.ordered, classes, weights, seen, tries, leaf, seed, votes)
    loss = weights[votes[:, :real].argmax(0) != classes].sum() / real
    share, made_up = max(LEAST_REAL_SHARE, cases.weight / (cases.weight + count)), votes[:, real:]
    rewards = np.hstack([cases.rewards * share, made_up * ((1 - share) * real / made_up.sum())])
    return replace(cases, codes=codes, rewards=rewards), float(loss)


def _blends(cases: Cases, classes: Array, count: int, random: np.random.RandomState) -> Array:
    """Real rows, each with some cells from a second row, which is often of its own class, and its numbers nudged."""
    base = np.resize(random.permutation(len(classes)), count)
    totals, own = np.bincount(classes), classes[base]
    fellow = np.argsort(classes, kind="stable")[(totals.cumsum() - totals)[own] + random.randint(totals[own])]
    second = np.where(random.random_sample(count) < SAME_CLASS, fellow, random.randint(len(classes), size=count))
    # The more rows there are, the less far from them a made-up case needs to stray.
    reach = min(1, 500 / len(classes)) ** (1 / 3)
    blends = np.empty((len(cases.codes), count), np.uint8)
    for blend, codes, size, ordered in zip(blends, cases.codes, cases.sizes, cases.ordered, strict=True):
        blend[:] = codes[np.where(random.random_sample(count) < SWAP * reach, second, base)]
        if ordered:
            nudged = np.rint(random.normal(blend, NUDGE * reach * (size - FIRST))).clip(FIRST, size - 1)
            blend[:] = np.where(blend == GAP, GAP, nudged)
    return blends


@kernel
def _vote(
    codes: Array,
    ordered: Array,
    classes: Array,
    weights: Array,
    seen: Array,
    tries: int,
    leaf: int,
    seed: int,
    votes: Array,
) -> None:
    """Grows an extremely randomised tree (Geurts and others, 2006) on the rows `seen`, and adds its votes on the rest.

    A leaf votes its mean weight in each class, so that a costly class still counts for more.
    """
    pending = [(np.flatnonzero(seen), np.flatnonzero(~seen))]
    while pending:
        rows, unseen = pending.pop()
        outcomes, masses = classes[rows], weights[rows]
        totals = np.bincount(outcomes, masses)
        record, best_input, best_code, left = 0.0, -1, 0, tries
        # Many draws leave every row on one side, and do not count as tries.
        for _ in range(8 * tries if len(unseen) and len(rows) > leaf and np.count_nonzero(totals) > 1 else 0):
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
                votes[outcome][unseen] += totals[outcome] / len(rows)
        else:
            passes = _passes(codes[best_input][rows], best_code, ordered[best_input])
            follows = _passes(codes[best_input][unseen], best_code, ordered[best_input])
            pending.append((rows[passes], unseen[follows]))
            pending.append((rows[~passes], unseen[~follows]))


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
