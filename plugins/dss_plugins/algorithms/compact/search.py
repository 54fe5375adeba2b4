"""Local search over ordered lists. A list's worth is the reward of its decisions, less a price for each condition."""

from typing import NamedTuple

import numpy as np

from dss_plugins.algorithms.compact.boxes import Box, Fitter, length_of
from dss_plugins.algorithms.compact.cases import Array
from dss_plugins.algorithms.compact.scanning import SLACK


class Draft(NamedTuple):
    """A list of rules. The last outcome is that of ELSE.

    `loss` is the share of the reward that it forgoes: the mean of that on all the cases and that on the real ones.
    """

    boxes: tuple[Box, ...]
    outcomes: tuple[int, ...]
    loss: float

    @property
    def rules(self) -> int:
        return len(self.outcomes)

    @property
    def conditions(self) -> int:
        return sum(map(len, self.boxes))


class Search:
    """A list being improved. For each row, `first` is the place of the rule that decides it and `earned` its reward."""

    def __init__(self, fitter: Fitter, draft: Draft, random: np.random.RandomState) -> None:
        self.fitter, self.random, self.rewards = fitter, random, fitter.cases.rewards
        self.ideal = self.rewards.max(0)
        count = len(self.ideal)
        self.boxes: list[Box] = []
        self.covers = [np.ones(count, bool)]
        self.outcomes = [draft.outcomes[-1]]
        self.first, self.earned = np.zeros(count, np.int32), self.rewards[draft.outcomes[-1]].copy()
        for place, box in enumerate(draft.boxes):
            self._insert(place, box, draft.outcomes[place], fitter.rows_in(box))

    def draft(self) -> Draft:
        real = len(self.fitter.cases.rows)
        shares = self.earned.sum() / real, self.earned[:real].sum() / self.ideal[:real].sum()
        return Draft(tuple(self.boxes), tuple(self.outcomes), max(0.0, 1 - float(np.mean(shares))))

    def regret(self) -> float:
        return float(self.ideal.sum() - self.earned.sum())

    def extend(self, price: float, patience: int, most_rules: float = np.inf) -> None:
        """Tries new rules of each kind, until `patience` more of them have failed than paid."""
        for propose in (self._fresh_rule, self._sibling_rule):
            left = patience
            while left > 0 and len(self.outcomes) < most_rules and self.regret() > price:
                box, outcome, place = propose(price)
                left += 1 if box and self._settle(box, outcome, place, price) else -1

    def _fresh_rule(self, price: float) -> tuple[Box, int, int]:
        """A rule grown around a row that the list gets wrong, to stand somewhere above the rule that decides it."""
        spot, height, caution = self.random.random_sample(3)
        regrets = (self.ideal - self.earned).cumsum()
        seed = int(regrets.searchsorted(spot * regrets[-1], "right"))
        outcome = int(self.rewards[:, seed].argmax())
        place = int(min(max(2 * height - 0.5, 0), 1) * self.first[seed])
        return self.fitter.grow(self._gains(place, outcome), seed, price, 1 + 2 * caution), outcome, place

    def _sibling_rule(self, price: float) -> tuple[Box, int, int]:
        """A copy of a rule with one test loosened. Refining tightens another, which adds a step to a sloping border."""
        if not self.boxes:
            return (), 0, 0
        place = self.random.randint(len(self.boxes))
        return self.fitter.loosened(self.boxes[place], self.random), self.outcomes[place], place

    def polish(self, price: float) -> None:
        """Takes out each rule in turn, and puts it back as and where it is worth the most, if anywhere."""
        for cover in self.covers[-2::-1]:
            place = next(place for place, other in enumerate(self.covers) if other is cover)
            self._settle(*self._remove(place), place, price)
        self._relabel()

    def shrink(self, rules: int, price: float) -> None:
        """Drops the rule that is worth the least, until no more than `rules` are left."""
        while len(self.outcomes) > rules:
            worths = [self._worth(place) - price * length_of(box) for place, box in enumerate(self.boxes)]
            for place in sorted(
                np.argsort(worths, kind="stable")[: 1 + (len(self.outcomes) - rules) // 4], reverse=True
            ):
                self._remove(int(place))
            self._relabel()

    def _worth(self, place: int) -> float:
        rows, _, rewards = self._succession(place)
        return float(self.earned.take(rows).sum() - rewards.sum())

    def _succession(self, place: int) -> tuple[Array, Array, Array]:
        """The rows that a rule decides, and the rule and the reward that each would have without it."""
        rows = (self.first == place).nonzero()[0]
        heirs = place + 1 + np.array([cover.take(rows) for cover in self.covers[place + 1 :]]).argmax(0)
        return rows, heirs, self.rewards[np.take(self.outcomes, heirs), rows]

    def _gains(self, place: int, outcome: int) -> Array:
        gains: Array = self.rewards[outcome] - self.earned
        return gains * (self.first >= place) if place else gains

    def _settle(self, box: Box, outcome: int, place: int, price: float) -> bool:
        """Fits a rule to the others and inserts it, unless it is not worth its price."""
        box = self.fitter.refine(box, self._gains(place, outcome), price)
        rows = self.fitter.rows_in(box)
        gains = self.rewards[outcome].take(rows) - self.earned.take(rows)
        by_place = np.bincount(self.first.take(rows), gains, len(self.outcomes))[::-1].cumsum()[::-1]
        best = by_place.max()
        if not box or best <= price * length_of(box) + SLACK:
            return False
        places = (by_place >= best - SLACK).nonzero()[0]
        self._insert(int(places[self.random.randint(len(places))]), box, outcome, rows)
        return True

    def _insert(self, place: int, box: Box, outcome: int, rows: Array) -> None:
        cover = np.zeros(len(self.first), bool)
        cover[rows] = True
        self.boxes.insert(place, box)
        self.covers.insert(place, cover)
        self.outcomes.insert(place, outcome)
        self.first += self.first >= place
        taken = rows[self.first.take(rows) > place]
        self.first[taken], self.earned[taken] = place, self.rewards[outcome].take(taken)

    def _remove(self, place: int) -> tuple[Box, int]:
        rows, heirs, rewards = self._succession(place)
        self.first[rows], self.earned[rows] = heirs, rewards
        self.first -= self.first > place
        del self.covers[place]
        return self.boxes.pop(place), self.outcomes.pop(place)

    def _relabel(self) -> None:
        for place in range(len(self.outcomes)):
            rows = (self.first == place).nonzero()[0]
            if len(rows):
                self.outcomes[place] = int(self.rewards.take(rows, 1).sum(1).argmax())
                self.earned[rows] = self.rewards[self.outcomes[place]].take(rows)
