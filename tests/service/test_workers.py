"""What must hold across real worker processes and replicas."""

import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from tests.service.support import ADMIN, broken, edit, eventually, meanwhile, version


def everywhere(server):
    """The versions that twenty new connections get, which all reach one worker of two once in half a million."""
    return {server.live() for _ in range(20)}


def test_a_thousand_saves_under_load_fail_no_request_and_mix_no_versions(serve, file):
    server, seen = serve(), set()
    good = {version(n): n for n in range(1002)}

    def check(answer):
        n = good[answer["version"]]
        assert (answer["decision"], answer["rule"]) in [(f"young {n}", f"young_{n}"), (f"old {n}", f"old_{n}")]
        seen.add(n)

    def decide():
        answer = server.decide()
        assert answer.status == 200
        check(answer.json)

    def score():
        answer = server.post("/v1/rulesets/bands/score", {"inputs": [{"age": age} for age in range(60)]})
        assert answer.status == 200
        assert {each["version"] for each in answer.json["decisions"]} == {answer.json["version"]}
        for each in answer.json["decisions"]:
            check(each)

    chance, saved_whole = random.Random(1), {0, 1001}
    with meanwhile(decide, decide, score):
        for n in range(1, 1001):
            kind = "good" if n % 50 == 0 else chance.choice(["good", "broken", "cut off"])
            text = {"good": edit(n), "broken": broken(n), "cut off": edit(n)[: chance.randrange(len(edit(n)) - 1)]}[
                kind
            ]
            saved_whole |= {n} if kind == "good" else set()
            way = chance.choice(["truncate", "rename", "delete"])
            if way == "delete":
                file.unlink()
            file.with_suffix(".tmp" if way == "rename" else ".rules").write_text(text)
            if way == "rename":
                file.with_suffix(".tmp").replace(file)
            if n % 50 == 0:
                eventually(lambda n=n: n in seen)
            time.sleep(0.005)
        file.write_text(edit(1001))
        eventually(lambda: everywhere(server) == {version(1001)})

    went_live = [good[each] for each in server.history()]
    assert went_live == sorted(set(went_live))
    assert seen <= set(went_live) <= saved_whole


def test_workers_agree_by_the_time_that_a_change_returns(serve, file):
    server = serve()
    for n in range(1, 6):
        assert server.put(edit(n), version(n - 1)).status == 200
        assert everywhere(server) == {version(n)}
    assert server.rollback({"version": version(2)}).status == 200
    assert everywhere(server) == {version(2)}
    file.write_text(edit(6))
    server.reload()
    assert everywhere(server) == {version(6)}
    assert {server.decide(query=f"?version={version(3)}").json["decision"] for _ in range(20)} == {"young 3"}
    assert server.delete().status == 200
    assert {server.decide().status for _ in range(20)} == {404}


def race(servers, base, candidates):
    with ThreadPoolExecutor(len(candidates)) as pool:
        statuses = list(pool.map(lambda n: servers[n % len(servers)].put(edit(n), base).status, candidates))
    assert sorted(statuses) == [200] + [412] * (len(candidates) - 1)
    return candidates[statuses.index(200)]


def test_of_racing_writers_one_wins(serve, file):
    server, winners = serve(), [0]
    for round_ in range(1, 9):
        winners.append(race([server], version(winners[-1]), range(10 * round_, 10 * round_ + 6)))
        assert file.read_text() == edit(winners[-1])
    assert server.history() == [version(n) for n in winners]


def test_two_replicas_on_one_postgresql_converge(postgres, serve, folder, tmp_path):
    folders = [folder, shutil.copytree(folder, tmp_path / "other")]
    replicas = [serve("--database", postgres, "--log", path=path, wait=False) for path in folders]
    first, second = (replica.wait_until_ready() for replica in replicas)

    def converge(n):
        eventually(lambda: everywhere(first) | everywhere(second) == {version(n)})
        assert [(path / "bands.rules").read_text() for path in folders] == [edit(n)] * 2

    first.put(edit(1), version(0))
    converge(1)
    (folders[1] / "bands.rules").write_text(edit(2))
    converge(2)
    winners = [0, 1, 2]
    for round_ in range(1, 5):
        winners.append(race(replicas, version(winners[-1]), range(10 * round_, 10 * round_ + 4)))
        converge(winners[-1])
    assert first.history() == second.history() == [version(n) for n in winners]
    assert second.get(f"/v1/rulesets/bands/decisions/{first.decide().json['id']}", ADMIN).status == 200


def test_metrics_add_up_across_workers(serve):
    server = serve()
    for total in (30, 60):
        for _ in range(30):
            server.decide()
        samples = {
            (sample.name, *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(server.get("/metrics").text)
            for sample in family.samples
        }
        assert samples["dss_decisions_total", "bands", "decided"] == total
        assert samples["dss_requests_total", "decide", "200"] == total
        assert samples["dss_request_seconds_count", "decide"] == total
        assert samples["dss_ruleset_info", "bands", version(0)] == 1
