import pickle

import numpy as np
import pytest

from dss.spark.coding import Block, _ranks


@pytest.mark.parametrize("count", [0, 1, 7, 8, 999])
def test_many_cells_get_the_codes_that_few_do(count):
    random = np.random.default_rng(count)
    tops = np.sort(random.choice(2000, count, replace=False)) / 10 - 100
    tops = np.append(tops, [np.finfo(float).max] * (count % 2))
    values = random.choice([*tops, *np.nextafter(tops, np.finfo(float).max), np.nan, -1e9, 1e9, 0.0, -0.0], 60_000)
    assert np.array_equal(_ranks(tops, values), np.hstack([_ranks(tops, part) for part in np.split(values, 6)]))


@pytest.mark.parametrize("positions", [[], [2**41], [5, 6, 9], [7, 3, 2**41]])
@pytest.mark.parametrize("tops", [[], [255], [256, 2]])
def test_a_block_comes_back_from_its_packed_form(positions, tops):
    codes = np.repeat(np.array(tops, np.uint16)[:, None], len(positions), axis=1)
    block = Block(codes, np.arange(len(positions), dtype=np.uint16), np.array(positions, np.int64))
    for sent, received in zip(block, pickle.loads(pickle.dumps(block)), strict=True):
        np.testing.assert_array_equal(received, sent, strict=True)
