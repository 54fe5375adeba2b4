from contextlib import closing

import pytest

from dss.store.database import Database
from tests.store.databases import empty_database


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    with empty_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def database(url):
    with closing(Database(url)) as database:
        yield database
