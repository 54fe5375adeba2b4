"""dss as scikit-learn estimators."""

from dss.extras import extra

with extra("sklearn", "scikit-learn"):
    from dss.sklearn.estimators import RuleClassifier, RuleRegressor

__all__ = ["RuleClassifier", "RuleRegressor"]
