"""The algorithms that come with dss. They are imported when asked for, so that reading a table does without them."""

from typing import TYPE_CHECKING

import dss

if TYPE_CHECKING:
    from dss.plugin.algorithms import Algorithm


@dss.hookimpl
def register_algorithms() -> list[Algorithm]:
    from dss_plugins.algorithms import c45, c45rules, c50, cls, compact, gini, id3, sprint

    return [cls.CLS, id3.ID3, c45.C45, c45rules.C45RULES, c50.C50, gini.SLIQ, sprint.SPRINT, gini.CART, compact.COMPACT]
