from dss_oner import ALGORITHM

from dss.testing import AlgorithmConformance


class TestConformance(AlgorithmConformance):
    algorithm = ALGORITHM
