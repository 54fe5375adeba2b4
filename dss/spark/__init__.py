"""Scoring and learning on Spark, for a table that no one machine holds."""

from dss.extras import extra

with extra("spark", "pyspark"):
    from dss.spark.scoring import score

__all__ = ["score"]
