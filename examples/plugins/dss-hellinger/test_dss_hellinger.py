from dss_hellinger import ALGORITHM

from dss.testing import AlgorithmConformance


class TestConformance(AlgorithmConformance):
    algorithm = ALGORITHM
