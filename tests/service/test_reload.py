import gc
import os
import shutil
import unicodedata
import weakref
from urllib.parse import quote

import pytest

from dss.errors import DssError
from tests.service.support import broken, edit, eventually, version


def rename_over(path, text):
    path.with_name("draft.tmp").write_text(text)
    path.with_name("draft.tmp").replace(path)


def with_swap_files(path, text):
    for name in (".bands.rules.swp", "#bands.rules#", "4913", "._bands.rules"):
        path.with_name(name).write_bytes(b"\0")
    path.with_name(".#bands.rules").symlink_to("someone@somewhere")
    path.rename(path.with_name("bands.rules~"))
    path.write_text(text)


def keeping_size_and_time(path, text):
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


SAVES = {
    "truncate and write": lambda path, text: path.write_text(text),
    "rename over": rename_over,
    "swap files": with_swap_files,
    "same size and time": keeping_size_and_time,
    "bom and crlf": lambda path, text: path.write_text(text, "utf-8-sig", newline="\r\n"),
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
@pytest.mark.parametrize("whole_folder", [True, False])
def test_a_save_goes_live(start, file, save, whole_folder):
    service = start(file.parent if whole_folder else file)
    save(file, edit(1))
    eventually(lambda: service.live() == version(1))
    assert [(name, each["errors"]) for name, each in service.reload().items()] == [("bands", [])]
    assert service.history() == [version(0), version(1)]


def test_a_file_that_is_deleted_and_created_never_stops_serving(start, file, monkeypatch):
    monkeypatch.setattr("dss.service.live.reconcile.DELETION_GRACE_SECONDS", 600)
    service = start()
    file.unlink()
    eventually(lambda: service.listed()["state"] == "missing")
    assert service.live() == version(0)
    file.write_text(edit(1))
    eventually(lambda: service.live() == version(1))
    assert service.history() == [version(0), version(1)]


def test_a_file_that_stays_deleted_stops_serving(start, file, short_grace):
    service = start()
    file.unlink()
    eventually(lambda: service.decide().status == 404)
    assert service.history() == [version(0), None]
    file.write_text(edit(0))
    eventually(lambda: service.live() == version(0))


def test_the_symlink_swap_of_kubernetes(start, folder, file):
    def mount(n):
        (folder / f"..{n}").mkdir()
        (folder / f"..{n}" / "bands.rules").write_text(edit(n))
        (folder / "..data_tmp").symlink_to(f"..{n}")
        (folder / "..data_tmp").replace(folder / "..data")
        shutil.rmtree(folder / f"..{n - 1}", ignore_errors=True)

    mount(1)
    file.unlink()
    file.symlink_to("..data/bands.rules")
    service = start()
    mount(2)
    eventually(lambda: service.live() == version(2))
    assert service.put(edit(3), version(2)).status == 200
    assert (file.is_symlink(), file.read_text()) == (True, edit(3))


BAD_SAVES = {
    "type error": (broken(1).encode(), 5),
    "failed test": (edit(1).replace("age = 5", "age = 50").encode(), 7),
    "cut off": (edit(1).removesuffix("END\n").encode(), None),
    "empty": (b"", None),
    "sketch": (b"IF age < 30 THEN band = young\n", 1),
    "not utf-8": (edit(1).replace("Edit", "Édit").encode("latin-1"), 1),
}


@pytest.mark.parametrize(("data", "line"), BAD_SAVES.values(), ids=BAD_SAVES)
def test_a_bad_save_leaves_the_last_good_version_even_across_a_restart(start, file, data, line):
    service = start()
    file.write_bytes(data)
    service.reload()
    service.stop()
    service = start()
    listed = service.listed()
    assert (service.live(), listed["version"], listed["state"]) == (version(0), version(0), "rejected")
    assert line in (None, listed["errors"][0]["line"])
    assert file.read_bytes() == data
    file.write_text(edit(2))
    assert service.reload()["bands"]["errors"] == []
    assert service.history() == [version(0), version(2)]


def test_the_error_shows_in_the_list_the_log_the_metrics_and_readyz(start, file, caplog):
    service = start()
    file.write_text(broken(1))
    (error,) = service.reload()["bands"]["errors"]
    ready = service.get("/readyz")
    assert (ready.status, ready.json["status"], ready.json["rulesets"][0]["errors"]) == (200, "degraded", [error])
    assert f'dss_reload_error_info{{code="{error["code"]}",line="5",ruleset="bands"}} 1' in service.get("/metrics").text
    eventually(lambda: "bands.rules:5:" in caplog.text)


def test_a_replaced_version_is_freed_without_a_garbage_collection(start):
    """Loading a large file puts collections off, so a version that needed one would pile up."""
    service = start()
    service.decide({"name": "x"})
    engine = weakref.ref(service.app.service.catalog.snapshot.live["bands"].engine)
    parts = [engine, weakref.ref(engine().layout), weakref.ref(engine().judge)]
    gc.disable()
    try:
        service.put(edit(1), version(0))
        eventually(lambda: not any(part() for part in parts))
    finally:
        gc.enable()


def test_a_large_file_goes_live_and_leaves_collection_on(start):
    service = start()
    assert service.put(f"# {'x' * 200_000}\n{edit(1)}", version(0)).status == 200
    assert service.decide().json["decision"] == "young 1"
    assert gc.isenabled()


def test_a_file_with_no_good_version(start, file):
    file.write_text(broken(0))
    with pytest.raises(DssError, match=r"bands\.rules:5"):
        start(file)
    service = start()
    assert (service.decide().status, service.get("/readyz").status, service.listed()["version"]) == (404, 503, None)


def test_edits_made_while_stopped_go_live_even_back_to_an_old_version(database, start, file):
    for n in (0, 1, 0):
        file.write_text(edit(n))
        service = start(database=database)
        assert service.live() == version(n)
        service.stop()


def test_a_name_in_any_script_and_either_composition(start, folder):
    (folder / unicodedata.normalize("NFD", "vay vốn.rules")).write_text(edit(1))
    service = start()
    for form in ("NFC", "NFD"):
        assert service.live(quote(unicodedata.normalize(form, "vay vốn"))) == version(1)


def test_a_folder_that_goes_away_is_no_deletion(start, folder, short_grace):
    service = start()
    away = folder.rename(folder.with_name("away"))
    eventually(lambda: service.get("/readyz").json["status"] == "degraded")
    assert service.live() == version(0)
    away.rename(folder)
    (folder / "bands.rules").write_text(edit(1))
    eventually(lambda: service.live() == version(1))
    assert service.history() == [version(0), version(1)]


def test_clearing_the_state_folder_away_does_not_stop_the_service(start, folder, file):
    service = start()
    file.write_text(broken(1))
    (folder / ".dss").rename(folder.with_name("cleared"))
    eventually(lambda: (folder / ".dss/history.db").exists() and service.get("/readyz").json["errors"] == [])
    assert service.live() == version(0)
    assert service.put(edit(2), version(0)).status == 200
    service.stop()
    assert start().history() == [version(0), version(2)]
