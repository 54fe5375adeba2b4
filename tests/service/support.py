"""Rule files that say which edit they are, and clients for a service in this process or in its own."""

import http.client
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from dss.rules.source import version_of

ADMIN_TOKEN, DECIDE_TOKEN = "admin-secret", "decide-secret"
ADMIN = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
DECIDER = {"Authorization": f"Bearer {DECIDE_TOKEN}"}
PATIENCE = 60


def edit(n):
    """A good file, whose every decision and rule is marked with `n`."""
    return f"""RULESET "Edit {n}"
INPUT age: INTEGER 0..120
INPUT name: TEXT
DECIDE band: {{"young {n}", "old {n}"}}
RULE young_{n}: IF age < 30 THEN band = "young {n}"
RULE old_{n}: IF age >= 30 THEN band = "old {n}"
TEST "a child": GIVEN age = 5 EXPECT band = "young {n}"
END
"""


def version(n):
    return version_of(edit(n))


def broken(n):
    """An error on line 5."""
    return edit(n).replace("IF age < 30", "IF agee < 30")


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            pytest.fail("the condition never came true")
        time.sleep(0.02)
    return result


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        return self.body.decode()


class Client:
    """Subclasses supply `send`."""

    def request(self, method, path, body=None, headers=None):
        data = json.dumps(body) if isinstance(body, dict | list) else body
        return self.send(method, path, data.encode() if isinstance(data, str) else data, headers or {})

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def post(self, path, body=None, headers=None):
        return self.request("POST", path, body, headers)

    def decide(self, case=None, name="bands", query="", headers=None):
        return self.post(f"/v1/rulesets/{name}/decide{query}", {"input": case or {"age": 20}}, headers)

    def put(self, text, base=None, name="bands", query=""):
        headers = ADMIN | ({"If-Match": f'"{base}"'} if base else {})
        return self.request("PUT", f"/v1/rulesets/{name}/source{query}", text, headers)

    def delete(self, name="bands"):
        return self.request("DELETE", f"/v1/rulesets/{name}/source", None, ADMIN)

    def rollback(self, body=None, name="bands"):
        return self.post(f"/v1/rulesets/{name}/rollback", body, ADMIN)

    def reload(self):
        answer = self.post("/v1/reload", None, ADMIN)
        assert answer.status == 200, answer.text
        return {each["name"]: each for each in answer.json["rulesets"]}

    def listed(self, name="bands"):
        return next((each for each in self.get("/v1/rulesets").json["rulesets"] if each["name"] == name), {})

    def live(self, name="bands"):
        return self.decide(name=name).json.get("version")

    def history(self, name="bands"):
        """Oldest first."""
        revisions = self.get(f"/v1/rulesets/{name}/versions?limit=1000").json["versions"]
        return [each["version"] for each in reversed(revisions)]

    def logged(self, query="", name="bands"):
        return self.get(f"/v1/rulesets/{name}/decisions{query}", ADMIN).json


class InProcess(Client):
    def __init__(self, app):
        self.app = app
        self.peer = "127.0.0.1"

    def send(self, method, path, body, headers):
        client = self.app.test_client()
        reply = client.open(path, method=method, data=body, headers=headers, environ_base={"REMOTE_ADDR": self.peer})
        return Answer(reply.status_code, {key.lower(): value for key, value in reply.headers}, reply.data)

    def stop(self):
        self.app.close()


class Server(Client):
    """`dss serve` in its own process group. Each request has its own connection, so any worker may answer it."""

    def __init__(self, path, *options, environment=None, prefix=()):
        tokens = {"DSS_ADMIN_TOKEN": ADMIN_TOKEN, "DSS_DECIDE_TOKEN": DECIDE_TOKEN, "DSS_DATABASE": ""}
        self.process = subprocess.Popen(
            [*prefix, sys.executable, "-m", "dss", "serve", str(path), "--port", "0", "--json", *map(str, options)],
            env=os.environ | tokens | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._lines = {self.process.stdout: [], self.process.stderr: []}
        self._readers = [threading.Thread(target=self._drain, args=[stream]) for stream in self._lines]
        for reader in self._readers:
            reader.start()

    def wait_until_ready(self):
        eventually(lambda: "}\n" in self._lines[self.process.stdout] or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.banner = json.loads("".join(self._lines[self.process.stdout]))
        self.url = self.banner["url"]
        self.port = urlsplit(self.url).port
        return self

    @property
    def log(self):
        return "".join(self._lines[self.process.stderr])

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)

    def send(self, method, path, body, headers):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            return Answer(reply.status, {key.lower(): value for key, value in reply.getheaders()}, reply.read())

    def workers(self, folder):
        return [int(path.name.partition("-")[0]) for path in Path(folder).glob(".dss/workers/*/*.worker")]

    def has_ended(self):
        """Whether every process that held its output has gone."""
        return not any(reader.is_alive() for reader in self._readers)

    def stop(self):
        """As `kill -9` of the server and all its workers."""
        if not self.has_ended():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        for reader in self._readers:
            reader.join()

    def _drain(self, stream):
        with stream:
            for line in stream:
                self._lines[stream].append(line)


@contextmanager
def meanwhile(*jobs):
    """Repeats each job in its own thread while the block runs, or until it returns False, and raises what it raised."""
    done, failures, deadline = threading.Event(), [], time.monotonic() + 5 * PATIENCE

    def repeat(job):
        try:
            while not done.is_set() and time.monotonic() < deadline and job() is not False:
                pass
        except Exception as error:
            failures.append(error)

    threads = [threading.Thread(target=repeat, args=[job]) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()
        if failures:
            raise failures[0]
