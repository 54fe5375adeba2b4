"""How long a list should be: the search runs at falling prices, and one score picks among the lists that it passes."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from dss_plugins.algorithms.compact.boxes import Fitter
from dss_plugins.algorithms.compact.cases import Cases
from dss_plugins.algorithms.compact.forest import taught
from dss_plugins.algorithms.compact.search import Draft, Search

PENALTY = 0.29
DOUBT = 0.6
PATIENCE = 6
# Each price on the way down is this share of the one before. Then it swings around the fair price by these factors.
STEP = 0.6
MARKUPS = (1, 1.6, 0.6, 1, 1.6)
# Keeps the score's slope finite for a list without errors.
LEAST_LOSS = 0.001
# The shape of a list is found on at most this many rows, and the rest come in to finish it.
MOST_EXPLORED = 60_000


class Sizer:
    """Finds the `best` list, and shorter ones on request."""

    def __init__(self, cases: Cases, brevity: float, seed: int) -> None:
        self.brevity, self.random = brevity, np.random.RandomState(seed)
        explored, self.forest_loss = taught(cases.thinned(MOST_EXPLORED), self.random)
        self.fitter = Fitter(explored)
        self.drafts = list(self._explore())
        self.best = min(self.drafts, key=self._score)
        if len(cases.rows) > MOST_EXPLORED:
            search = Search(Fitter(cases), self.best, self.random)
            # So many rows would bear a far longer list than anyone wants to wait for, or to read.
            for _ in range(2):
                self.best = self._improved(search, self._price(self.best, cases, 2.2))

    def ladder(self, rung: int | None = None) -> Iterator[Draft]:
        """The best list, and then the best for ever fewer rules. `rung` is a count of rules not to skip."""
        yield (draft := self.best)
        while draft.rules > 1:
            rules = draft.rules - 1 if draft.rules <= 12 else draft.rules * 2 // 3
            yield (draft := self._shortened(draft, rung if rung and rules < rung < draft.rules else rules))

    def _score(self, draft: Draft) -> float:
        """Lower is better. It has the form of Vapnik's bound on the error of a rule with few mistakes."""
        length = draft.conditions / self.fitter.cases.weight
        # What a list gains beyond the forest's loss on unseen rows is mostly noise, learned by heart.
        loss = draft.loss + DOUBT * max(0, 0.95 * self.forest_loss - draft.loss)
        return sqrt(loss + LEAST_LOSS) + PENALTY * self.brevity * sqrt(length)

    def _price(self, draft: Draft, cases: Cases, markup: float = 1) -> float:
        """About the reward that one more condition must earn to leave the score as it is, times `markup`.

        It is always more than a real case is worth, or the list would grow by learning them one at a time.
        """
        real = cases.rewards[:, : len(cases.rows)].max(0)
        slope = PENALTY * self.brevity * sqrt((draft.loss + LEAST_LOSS) / (draft.conditions + 1) / cases.weight)
        one_case = np.average(real, weights=real) * min(1, len(real) / cases.weight) * min(1, self.brevity)
        # The loss counts the real rows twice, so it falls faster than the reward that the search sees.
        return float((1 + real.mean()) * max(markup * slope * len(real) / 2, one_case))

    def _explore(self) -> Iterator[Draft]:
        """Lowers the price until the list is too long, and raises it again, so that only the sturdy rules stay."""
        cases = self.fitter.cases
        search = Search(self.fitter, Draft((), (int(cases.rewards.sum(1).argmax()),), 0), self.random)
        yield (best := search.draft())
        if not cases.codings:
            return
        draft, price = best, search.regret() / 8
        while price > (least := self._price(draft, cases, STEP)):
            yield (draft := self._improved(search, price))
            best, price = min(best, draft, key=self._score), price * STEP
        for price in (least, *(self._price(best, cases, markup) for markup in MARKUPS)):
            search.polish(price)
            yield self._improved(search, price)

    def _improved(self, search: Search, price: float) -> Draft:
        search.extend(price, PATIENCE + len(search.boxes) // 2)
        search.polish(price)
        return search.draft()

    def _shortened(self, longer: Draft, rules: int) -> Draft:
        """Starts both from the longer list and from the best short one met on the way, and tries exchanges."""
        shorter = min((draft for draft in self.drafts if draft.rules <= rules), key=self._score)
        found, price = [shorter], self._price(longer, self.fitter.cases)
        for start in (longer, shorter):
            search = Search(self.fitter, start, self.random)
            for _ in range(2):
                search.extend(price, PATIENCE, rules + 2)
                search.shrink(rules, price)
                search.polish(price)
                found.append(search.draft())
        return min(found, key=self._score)
