"""What every task of one tree is told."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from dss.data.dataset import Column
from dss.spark.coding import Block
from dss.spark.routing import Test, depth, route
from dss.trees.arrays import Floats, Ints
from dss.trees.settings import Growth


@dataclass(frozen=True)
class Plan:
    """`inputs` and `target` are legends, with the value for each code. `factors` weigh the classes, if costs do.

    A job works on the `nodes`, whose places in that list are its keys, and `tests` lead to them.
    """

    inputs: Sequence[Column]
    target: Column
    factors: Floats | None
    growth: Growth
    tests: Mapping[int, Test]
    nodes: Sequence[int] = ()

    def rows(self, block: Block, only: int | None = None) -> Iterator[tuple[int, Ints, Floats | None]]:
        """Each key, or `only` one, with the block's rows at its node and their weights."""
        keys = {node: key for key, node in enumerate(self.nodes) if only in (None, key)}
        start = None if self.factors is None else self.factors[block.classes]
        return ((keys[node], rows, weights) for node, rows, weights in route(block, start, self.tests, keys))

    def growth_below(self, key: int) -> Growth:
        most = self.growth.max_depth
        return replace(self.growth, max_depth=None if most is None else most - depth(self.nodes[key]))

    def most_labels(self) -> int:
        return max((len(column.labels) for column in self.inputs), default=0)
