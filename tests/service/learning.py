"""Uploading and learning over HTTP, for the tests of the API and of the pages."""

import io

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from tests.service.support import ADMIN, eventually

# An algorithm that says which process it is in, and then waits to be killed.
ENDLESS = """
import logging, os, threading, dss
from dss.plugin.algorithms import Algorithm

def learn(data, options):
    logging.getLogger("dss").info("waiting in process %d", os.getpid())
    threading.Event().wait()

@dss.hookimpl
def register_algorithms():
    return [Algorithm("endless", "It never ends.", learn)]
"""


def install(site, **modules):
    """Makes each text a plugin, for a process that has `site` on its PYTHONPATH."""
    (info := site / "other-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: other\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[dss]\n" + "".join(f"{name} = {name}\n" for name in modules))
    for name, text in modules.items():
        (site / f"{name}.py").write_text(text)
    return str(site)


def upload(service, content, name="table.csv", **others):
    content = content.encode() if isinstance(content, str) else content
    boundary, body = encode_multipart({"data": FileStorage(io.BytesIO(content), name), **others})
    return service.post("/v1/tables", body, ADMIN | {"Content-Type": f"multipart/form-data; boundary={boundary}"})


def start_run(service, table, query=""):
    answer = service.post(f"/v1/runs?table={table}&{query}", None, ADMIN)
    assert answer.status == 202, answer.text
    return answer.json["id"]


def run_when(service, run, ready):
    return eventually(lambda: ready(status := service.get(f"/v1/runs/{run}", ADMIN).json) and status)


def learned(service, table, query=""):
    """The run, once it has ended."""
    return run_when(service, start_run(service, table, query), lambda run: run["state"] not in ("waiting", "running"))


def process_of(service, run):
    """Of a run of ENDLESS."""
    status = run_when(service, run, lambda run: "in process" in (run["progress"] or {}).get("step", ""))
    return int(status["progress"]["step"].split()[-1])
