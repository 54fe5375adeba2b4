"""The algorithms that come with dss."""

import dss
from dss.plugin.algorithms import Algorithm
from dss_plugins.algorithms.c45 import C45
from dss_plugins.algorithms.c45rules import C45RULES
from dss_plugins.algorithms.c50 import C50
from dss_plugins.algorithms.cls import CLS
from dss_plugins.algorithms.compact import COMPACT
from dss_plugins.algorithms.gini import CART, SLIQ
from dss_plugins.algorithms.id3 import ID3


@dss.hookimpl
def register_algorithms() -> list[Algorithm]:
    return [CLS, ID3, C45, C45RULES, C50, SLIQ, CART, COMPACT]
