"""How long a list should be: the search runs at falling prices, and one score picks among the lists that it passes."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from dss_plugins.algorithms.compact.boxes import Fitter
from dss_plugins.algorithms.compact.cases import Cases
from dss_plugins.algorithms.compact.forest import taught
from dss_plugins.algorithms.compact.search import Draft, Search
from dss_plugins.algorithms.compact.tune import P

# Keeps the score's slope finite for a list without errors.
_LEAST_LOSS = 0.001


class Sizer:
    def __init__(self, cases: Cases, brevity: float, seed: int) -> None:
        self.random = np.random.RandomState(seed)
        self.fitter = Fitter(taught(cases, self.random))
        self.rows = len(cases.rows)
        self.penalty = P["m"] * brevity / sqrt(cases.weight)
        self.drafts = list(self._explore())
        self.best = min(self.drafts, key=self.score)

    def score(self, draft: Draft) -> float:
        """Lower is better. It has the form of Vapnik's bound on the error of a rule with few mistakes."""
        return sqrt(draft.loss + _LEAST_LOSS) + self.penalty * sqrt(draft.conditions)

    def price(self, draft: Draft) -> float:
        """The reward that one more condition must earn to leave the score as it is."""
        return self.rows * self.penalty * sqrt((draft.loss + _LEAST_LOSS) / (draft.conditions + 1))

    def ladder(self, rung: int | None = None) -> Iterator[Draft]:
        """The best list, and then the best for ever fewer rules. `rung` is a count of rules not to skip."""
        draft = self.best
        yield draft
        while draft.rules > 1:
            rules = draft.rules - 1 if draft.rules <= 12 else draft.rules * 3 // 4
            draft = self._shortened(draft, rung if rung and rules < rung < draft.rules else rules)
            yield draft

    def _explore(self) -> Iterator[Draft]:
        """Lowers the price until the list is too long, and raises it again, so that only the sturdy rules stay."""
        totals = self.fitter.cases.rewards.sum(1)
        search = Search(self.fitter, Draft((), (int(totals.argmax()),), 0), self.random)
        yield (best := search.draft())
        if not len(self.fitter.cases.codes):
            return
        price = search.regret() / 8
        while True:
            yield (draft := self._improved(search, price))
            best = min(best, draft, key=self.score)
            if price < 0.7 * self.price(draft):
                break
            price *= P["step"]
        while price < 1.5 * self.price(best):
            price /= P["step"]
            search.polish(price)
            yield (draft := self._improved(search, price))
            best = min(best, draft, key=self.score)
        for _ in range(P["rounds"]):
            search = Search(self.fitter, best, self.random)
            self._improved(search, 0.6 * self.price(best))
            search.polish(self.price(best))
            yield (draft := self._improved(search, self.price(best)))
            best = min(best, draft, key=self.score)

    def _improved(self, search: Search, price: float) -> Draft:
        search.extend(price, P["patience"] + len(search.boxes) // 2)
        search.polish(price)
        return search.draft()

    def _shortened(self, longer: Draft, rules: int) -> Draft:
        """Starts both from the longer list and from the best short one met on the way up, and tries exchanges."""
        shorter = min((draft for draft in self.drafts if draft.rules <= rules), key=self.score)
        found = [shorter]
        for start in (longer, shorter):
            search, price = Search(self.fitter, start, self.random), self.price(longer)
            for _ in range(3):
                search.shrink(rules, price)
                search.polish(price)
                found.append(search.draft())
                search.extend(price, P["patience"], rules + 2)
        return min(found, key=self.score)
