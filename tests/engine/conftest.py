import pytest

from dss.engine import table


@pytest.fixture(params=[0, 10**9], ids=["compiled", "plain"])
def _compiled_or_not(request, monkeypatch):
    monkeypatch.setattr(table, "ROWS_BEFORE_COMPILING", 0)
    monkeypatch.setattr(table, "SMALL_BATCH", request.param)
