"""Several services on one database or one folder."""

import shutil

import pytest

from tests.service.support import edit, eventually, version


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other").mkdir()
    return tmp_path / "other"


def test_a_replica_with_an_empty_folder_gets_the_files(database, start, other, file):
    first, second = start(database=database), start(other, database=database)
    assert (second.live(), (other / "bands.rules").read_text()) == (version(0), edit(0))
    for n in (1, 0):
        (other / "bands.rules").write_text(edit(n))
        eventually(lambda n=n: first.live() == version(n))
        assert file.read_text() == edit(n)
    assert first.delete().status == 200
    assert (second.reload(), list(other.glob("*.rules"))) == ({}, [])


@pytest.mark.parametrize("old_copy", ["left behind", "put back", "copied with its state", "missing"])
def test_a_replica_with_an_old_copy_does_not_roll_the_others_back(database, start, folder, other, old_copy):
    first = start(database=database)
    if old_copy == "copied with its state":
        shutil.copy(folder / ".dss/id", (other / ".dss").mkdir() or other / ".dss")
        shutil.copy(folder / "bands.rules", other)
    else:
        start(other, database=database).stop()
    first.put(edit(1), version(0))
    if old_copy in ("put back", "missing"):
        start(other, database=database).stop()
        (other / "bands.rules").write_text(edit(0)) if old_copy == "put back" else (other / "bands.rules").unlink()

    second = start(other, database=database)
    assert (second.live(), (other / "bands.rules").read_text()) == (version(1), edit(1))
    assert first.history() == [version(0), version(1)]


def test_a_container_that_starts_anew_does_not_undo_a_put(database, start, folder, file, caplog):
    service = start(database=database)
    service.put(edit(1), version(0))
    service.stop()
    shutil.rmtree(folder / ".dss")
    file.write_text(edit(0))
    assert start(database=database).live() == version(1)
    assert f"held the old version {version(0)}" in caplog.text


def test_a_replica_that_brings_a_new_text_deploys_it(database, start, other):
    first = start(database=database)
    (other / "bands.rules").write_text(edit(1))
    start(other, database=database)
    assert first.reload()["bands"]["version"] == version(1)


def test_single_files_and_their_folder_are_served_side_by_side(start, folder, file):
    (folder / "more.rules").write_text(edit(1))
    (folder / "bands.txt").write_text(edit(2))
    one, two, text, whole = start(file), start(folder / "more.rules"), start(folder / "bands.txt"), start()
    assert [list(each.reload()) for each in (one, two, whole)] == [["bands"], ["more"], ["bands", "more"]]
    assert one.put(edit(3), version(1), name="more").status == 404
    assert one.decide(name="more", query=f"?version={version(1)}").status == 404
    assert one.put(edit(3), version(0)).status == 200
    assert (whole.reload()["bands"]["version"], text.reload()["bands"]["version"]) == (version(3), version(2))
    assert whole.history() == [version(0), version(3)]
