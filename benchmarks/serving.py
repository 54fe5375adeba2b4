"""Explained decisions over HTTP, under wrk: beside an echo route and ZEN on the same Flask and granian, and OPA.

`python -m benchmarks.serving PEER PORT` serves one of the Flask peers.
"""

import json
import re
import shutil
import socket
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.harness import WORK, Result

FOLDER = WORK / "serving"
WORKERS = 2
ROUTE = "/v1/rulesets/agrawal/decide"
OPA_ROUTE = "/v1/data/agrawal/decision"
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local e = summary.errors
  print(string.format("figures %f %f %f %d", summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1e3, latency.max / 1e3, e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def flask_peer(peer):
    import flask

    app = flask.Flask(peer)
    if peer == "echo":
        app.post(ROUTE)(lambda: flask.request.get_json())
    else:
        import zen

        model = zen.ZenEngine().create_decision((FOLDER / "zen.json").read_text())
        app.post(ROUTE)(lambda: model.evaluate(flask.request.get_json()["input"], {"trace": True}))
    return app


def rego(ruleset):
    """One Rego rule a leaf."""
    from dss.rules.conditions import Between, Member, atoms

    def test(atom):
        value = f"input[{json.dumps(atom.input)}]"
        if isinstance(atom, Between):
            return f"{atom.low} <{'=' * atom.low_closed} {value}; {value} <{'=' * atom.high_closed} {atom.high}"
        if isinstance(atom, Member):
            return f"{'not ' * atom.negated}{value} in {{{json.dumps(atom.values)[1:-1]}}}"
        return f"{value} {'==' if atom.operator == '=' else atom.operator} {json.dumps(atom.value)}"

    lines = ["package agrawal"]
    for rule in ruleset.rules:
        outcome, tests = json.dumps(rule.outcome), "; ".join(map(test, atoms(rule.condition))) or "true"
        lines.append(f"default decision := {outcome}" if rule.otherwise else f"decision := {outcome} if {{ {tests} }}")
    return "\n".join(lines)


def ask(url, case):
    request = Request(url, json.dumps({"input": case}).encode(), {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
        return json.load(reply)


@contextmanager
def server(*command, route=ROUTE):
    """Yields the URL. `{port}` in the command stands for a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen([str(part).replace("{port}", str(port)) for part in command], stdout=subprocess.DEVNULL)
    try:
        for _ in range(1200):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            assert process.poll() is None, command
            time.sleep(0.1)
        # wrk's connections would all go to the first worker to listen.
        time.sleep(2)
        yield f"http://127.0.0.1:{port}{route}"
    finally:
        process.terminate()
        process.wait()


def dss_server(*options):
    shutil.rmtree(FOLDER / ".dss", ignore_errors=True)
    return server(sys.executable, "-m", "dss", "serve", FOLDER, "--port", "{port}", "--workers", WORKERS, *options)


def wrk(url, seconds):
    """Requests a second, and the 99th percentile and the longest of their waits in milliseconds."""
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "--timeout", "30s", "-s", FOLDER / "post.lua", url]
    report = subprocess.check_output([*command, "--", FOLDER / "bodies"], text=True)
    *figures, failures = map(float, re.search("figures (.*)", report)[1].split())
    assert not failures, report
    return figures


def rate(url, seconds):
    wrk(url, 1)
    return statistics.median(wrk(url, seconds)[0] for _ in range(3))


def save_and_wait(url, text):
    """Seconds from a save until ten new connections in a row get its version."""
    from dss.rules.source import version_of

    (FOLDER / "agrawal.rules").write_text(text)
    saved, version, agreeing = time.perf_counter(), version_of(text), 0
    while agreeing < 10:
        agreeing = agreeing + 1 if ask(url, {})["version"] == version else 0
        assert time.perf_counter() - saved < 300
        if agreeing == 0:
            time.sleep(0.005)
        elif agreeing == 1:
            live = time.perf_counter()
    return live - saved


def peer_rates(rules, cases, seconds):
    from benchmarks.zen import decision_model

    (FOLDER / "zen.json").write_text(json.dumps(decision_model(rules.ruleset)))
    (FOLDER / "agrawal.rego").write_text(rego(rules.ruleset))
    sample = cases[:50]
    expected = [rules.decide(case).decision for case in sample]
    rates = {}
    with server(sys.executable, "-m", "benchmarks.serving", "echo", "{port}") as url:
        rates["a Flask route that only echoes"] = rate(url, seconds)
    with server(sys.executable, "-m", "benchmarks.serving", "zen", "{port}") as url:
        assert [ask(url, case)["result"]["decision"] for case in sample] == expected
        rates["ZEN with trace"] = rate(url, seconds)
    if shutil.which("opa"):
        options = ("--addr", "127.0.0.1:{port}", "--skip-version-check", "--log-level", "error")
        with server("opa", "run", "--server", *options, FOLDER / "agrawal.rego", route=OPA_ROUTE) as url:
            assert [ask(url, case)["result"] for case in sample] == expected
            rates["OPA, with no explanation"] = rate(url, seconds)
    return rates


def run(rows):
    import dss
    from benchmarks import agrawal, parsing
    from dss.rules.printer import format_ruleset

    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    seconds = 5 if rows >= 100_000 else 1
    rules = dss.learn(agrawal.table(min(rows, 100_000)))
    rules.save(FOLDER / "agrawal.rules")
    cases = agrawal.table(1000, seed=2).drop_columns(rules.ruleset.target.name).to_pylist()
    (FOLDER / "bodies").write_text("".join(f"{json.dumps({'input': case})}\n" for case in cases))
    (FOLDER / "post.lua").write_text(WRK_SCRIPT)
    size = f"{len(rules.ruleset.rules)} rules"

    peers = peer_rates(rules, cases, seconds)
    with dss_server("--log") as url:
        logged = rate(url, seconds)
    with dss_server() as url:
        yield Result(f"explained decisions over HTTP, {size}", "requests/s", rate(url, seconds), peers)
        yield Result("the same with the log on, against theirs with none", "requests/s", logged, peers)
        delays = [save_and_wait(url, f"# Save {n}\n{rules.text}") for n in range(10)]
        yield Result(f"from a save until every worker has it, {size}, worst of 10", "s", max(delays), {})

        count = max(rows // 100, 10)
        large = format_ruleset(parsing.random_ruleset(count))
        usual = wrk(url, seconds)[1]
        check = Request(url.replace("/decide", "/check"), large.encode())
        for what, disturb in {
            "are checked": lambda: build_opener(ProxyHandler({})).open(check, timeout=300).close(),
            "load": lambda: (FOLDER / "large.rules").write_text(large),
        }.items():
            with ThreadPoolExecutor(1) as pool:
                load = pool.submit(wrk, url, 4 * seconds)
                time.sleep(0.5)
                disturb()
                longest = load.result()[2]
            job = f"longest wait of a request while {count:,} rules {what}"
            yield Result(job, "ms", longest, {"ten times the usual 99th percentile": 10 * usual})


if __name__ == "__main__":
    from dss.service.server import run_workers

    # One thread a worker is their fastest setting.
    run_workers(partial(flask_peer, sys.argv[1]), "127.0.0.1", int(sys.argv[2]), WORKERS, threads=1)
