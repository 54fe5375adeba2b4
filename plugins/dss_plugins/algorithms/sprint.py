"""SPRINT (Shafer, Agrawal and Mehta, 1996): SLIQ's tree, from a table that Spark holds. In memory they are one."""

from dss.plugin.algorithms import Algorithm, SparkOptions
from dss_plugins.algorithms.gini import GROWTH, SLIQOptions, learn


class SPRINTOptions(SLIQOptions, SparkOptions):
    pass


SPRINT = Algorithm(
    "sprint",
    "The tree of sliq, on Spark, for a table too large for one machine.",
    learn,
    SPRINTOptions,
    on_spark=GROWTH,
)
