import re
from pathlib import Path

import pytest

from dss.service.live import swap
from dss.store.history import Change
from tests.service.support import ADMIN, broken, edit, version

SOURCE = "/v1/rulesets/bands/source"


def test_put_needs_the_live_version(start, file):
    service = start()
    assert service.get(SOURCE).headers["etag"] == f'"{version(0)}"'
    assert service.put(edit(1)).status == 428
    assert service.put(edit(1), version(9)).status == 412
    assert service.request("PUT", SOURCE, edit(1), ADMIN | {"If-None-Match": "*"}).status == 412
    assert service.put(edit(1), version(0), name="new").status == 412
    assert file.read_text() == edit(0)

    file.chmod(0o640)
    answer = service.put(edit(1), version(0), query="?message=Hu%E1%BA%BF")
    assert (answer.status, answer.headers["etag"], answer.json["warnings"]) == (200, f'"{version(1)}"', [])
    assert (service.live(), file.read_text(), file.stat().st_mode & 0o777) == (version(1), edit(1), 0o640)
    assert service.put(edit(1), version(1)).json["revision"] == 2
    newest, oldest = service.get("/v1/rulesets/bands/versions").json["versions"]
    assert (newest["source"], newest["message"], oldest["source"]) == ("put", "Huế", "file")
    assert sorted(path.name for path in file.parent.iterdir()) == [".dss", "bands.rules"]


def test_a_bad_put_changes_nothing(start, file):
    service = start()
    answer = service.put(broken(1), version(0))
    assert (answer.status, answer.json["errors"][0]["line"]) == (422, 5)
    assert service.put(edit(1).replace("age = 5", "age = 50"), version(0)).status == 422
    form = ADMIN | {"If-Match": "*", "Content-Type": "application/x-www-form-urlencoded"}
    assert "--data-binary" in service.request("PUT", SOURCE, f"# c\n{edit(1)}".replace("\n", ""), form).json["hint"]
    assert (service.history(), file.read_text()) == ([version(0)], edit(0))


def test_rollback_delete_and_restore(database, start, file):
    service = start(database=database)
    assert service.rollback().status == 409
    service.put(edit(1), version(0))
    assert service.decide(query=f"?version={version(0)}").json["decision"] == "young 0"
    assert service.get(f"{SOURCE}?version={version(0)}").text == edit(0)

    assert service.rollback().status == 200
    assert (service.reload()["bands"]["version"], file.read_text()) == (version(0), edit(0))
    assert service.rollback({"version": "abc"}).status == 404
    assert service.rollback({"version": version(1), "message": "again"}).json["message"] == "again"

    assert service.delete().status == 200
    assert (file.exists(), service.decide().status, service.delete().status, service.reload()) == (False, 404, 404, {})
    assert service.rollback().status == 200
    assert (file.read_text(), service.live()) == (edit(1), version(1))
    assert service.history() == [version(0), version(1), version(0), version(1), None, version(1)]

    page = service.get("/v1/rulesets/bands/versions?limit=4").json
    rest = service.get(f"/v1/rulesets/bands/versions?limit=4&before={page['next']}").json
    assert ([each["revision"] for each in page["versions"] + rest["versions"]], rest["next"]) == (
        [6, 5, 4, 3, 2, 1],
        None,
    )


def test_a_new_rule_set_gets_a_file(start, folder):
    service = start()
    assert service.put(edit(1), name="new").status == 201
    assert ((folder / "new.rules").read_text(), service.live("new")) == (edit(1), version(1))


def test_names_cannot_leave_the_folder(start, tmp_path):
    service = start()
    for name in ("..", "..%2Fout", "%2Ftmp%2Fout", "..%5Cout", ".hidden", "a%00b", "a%0Ab", "%20", "x" * 300):
        assert service.put(edit(1), name=name).status in (404, 422)
        assert service.delete(name).status == 404
    assert [path.name for path in tmp_path.rglob("*.rules")] == ["bands.rules"]


def test_a_put_loses_to_a_save_that_the_watcher_has_not_seen(start, file):
    service = start()
    file.write_text(edit(1))
    assert service.put(edit(2), version(0)).status == 412
    assert (file.read_text(), service.reload()["bands"]["version"]) == (edit(1), version(1))


def test_a_save_at_the_last_moment_of_a_put_is_kept(start, file, monkeypatch):
    rename = swap._rename

    def save_first(*arguments):
        monkeypatch.setattr(swap, "_rename", rename)
        file.write_text(edit(2))
        return rename(*arguments)

    service = start()
    monkeypatch.setattr(swap, "_rename", save_first)
    assert service.put(edit(1), version(0)).status == 200
    assert (service.reload()["bands"]["version"], file.read_text()) == (version(2), edit(2))
    assert service.history() == [version(0), version(1), version(2)]


@pytest.mark.parametrize("change", ["put", "rollback", "delete"])
def test_a_rejected_edit_is_set_aside_and_not_lost(start, file, change, monkeypatch):
    monkeypatch.setattr("dss.service.live.editor._SAVE_SECONDS", 0)
    service = start()
    file.write_text(broken(1))
    answer = {
        "put": lambda: service.put(edit(2), version(0)),
        "rollback": lambda: service.rollback({"version": version(0)}),
        "delete": service.delete,
    }[change]()
    assert Path(re.search(r"now in (.*)", answer.json["warnings"][0])[1]).read_text() == broken(1)
    assert (file.read_text() if file.exists() else None) == {"put": edit(2), "rollback": edit(0)}.get(change)


@pytest.mark.parametrize("n", [1, None])
def test_a_crash_between_the_commit_and_the_file_is_made_good_at_the_next_start(start, file, n):
    service = start()
    service.stop()
    service.app.service.catalog.history.append(Change("bands", n and version(n), n and edit(n), "put"), 1)
    assert start().live() == (n and version(n))
    assert (file.read_text() if file.exists() else None) == (n and edit(n))


def test_a_slip_in_the_name_does_not_make_a_second_rule_set(start):
    service = start()
    for name in ("Bands", "bands.rules"):
        answer = service.put(edit(1), name=name)
        assert (answer.status, "'bands'" in answer.json["detail"]) == (422, True)
    assert list(service.reload()) == ["bands"]


def test_a_put_says_when_something_else_holds_the_name_of_its_file(start, folder):
    (folder / "new.rules").mkdir()
    service = start()
    assert "a folder or a broken link" in service.put(edit(1), name="new").json["warnings"][0]
    assert (service.live("new"), service.listed("new")["state"]) == (version(1), "behind")
