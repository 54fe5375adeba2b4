from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from dss.store.history import Change, History


@pytest.fixture
def history(database):
    return History(database)


def change(version, name="loans"):
    return Change(name, version, version and f"text {version}", "file")


def test_every_revision_is_kept_with_its_text(history):
    text = "nul \0, crlf \r\n, 'quotes', Tiếng Việt"
    history.append(Change("loans", "a", text, "put", "first"), 0)
    for after, version in enumerate(["b", None, "a"], 1):
        history.append(change(version), after)

    revisions = history.revisions("loans", 10)
    assert [(each.revision, each.version) for each in revisions] == [(4, "a"), (3, None), (2, "b"), (1, "a")]
    assert (revisions[-1].source, revisions[-1].message) == ("put", "first")
    assert abs(datetime.now(UTC) - revisions[0].time) < timedelta(minutes=10)
    assert history.heads() == {"loans": revisions[0]}
    assert history.revisions("loans", 2, before=4) == revisions[1:3]
    assert history.text("loans", "a") == text
    assert history.text("other", "a") is None
    assert [history.first_holding("loans", "a", since) for since in (0, 1, 2, 5)] == [1, 1, 4, None]


@pytest.mark.parametrize("after", [0, 1])
def test_one_of_many_racing_writers_wins(history, after):
    if after:
        history.append(change("first"), 0)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda i: history.append(change(f"v{i}"), after), range(8)))
    (winner,) = filter(None, results)
    assert history.heads() == {"loans": winner}
    assert len(history.revisions("loans", 10)) == after + 1


def test_only_the_marks_that_another_folder_shares_are_forgotten(history):
    history.append(change("a", "shared"), 0, folder="here")
    history.append(change("a", "own"), 0, folder="here")
    history.mark("there", "shared", 1)
    history.forget_shared_marks("here", only="own")
    assert history.marks("here") == {"shared": 1, "own": 1}
    history.forget_shared_marks("here")
    assert (history.marks("here"), history.marks("there")) == ({"own": 1}, {"shared": 1})
