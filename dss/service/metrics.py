"""Prometheus metrics. Each worker counts in memory, and writes its counts down only when one of them is scraped."""

import threading
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

import orjson
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from dss.service.live.catalog import Snapshot
from dss.service.live.roster import Roster

_BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10.0)
_GATHER_SECONDS = 5

# A kind of count, and its two labels.
Key = tuple[str, str, str | int]


class Metrics:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._counts: defaultdict[Key, float] = defaultdict(float)
        self._counting = threading.Lock()

    def count_request(self, route: str, status: int, seconds: float) -> None:
        counts, bucket = self._counts, bisect_left(_BUCKETS, seconds)
        with self._counting:
            counts["requests", route, status] += 1
            counts["bucket", route, bucket] += 1
            counts["seconds", route, 0] += seconds

    def count_decisions(self, name: str, status: str, count: int = 1) -> None:
        with self._counting:
            self._counts["decisions", name, status] += count

    def publish(self) -> bool:
        """The file outlives its worker, so that totals never fall."""
        with suppress(OSError):
            draft = self._roster.me.with_suffix(".draft")
            draft.write_bytes(orjson.dumps(self._own()))
            draft.replace(self._roster.me.with_suffix(".counts"))
        return True

    def exposition(self, snapshot: Snapshot) -> bytes:
        self._roster.ask("count", _GATHER_SECONDS)
        totals: Counter[Key] = Counter()
        for path in self._roster.path.glob("*.counts"):
            with suppress(OSError, ValueError):
                totals.update({tuple(key): count for key, count in orjson.loads(path.read_bytes())})
        return generate_latest(_Scrape(totals, snapshot))

    def _own(self) -> list[tuple[Key, float]]:
        with self._counting:
            return list(self._counts.items())


@dataclass
class _Scrape:
    totals: Counter[Key]
    snapshot: Snapshot

    def collect(self) -> Iterator[Metric]:
        yield from self._traffic()
        yield from self._rule_sets()

    def _traffic(self) -> Iterator[Metric]:
        requests = CounterMetricFamily("dss_requests", "Requests answered.", labels=["route", "status"])
        decisions = CounterMetricFamily("dss_decisions", "Decisions answered.", labels=["ruleset", "status"])
        latency = HistogramMetricFamily("dss_request_seconds", "Time to answer a request.", labels=["route"])
        for (kind, first, second), count in sorted(self.totals.items()):
            if kind == "seconds":
                counts = accumulate(self.totals["bucket", first, i] for i in range(len(_BUCKETS) + 1))
                latency.add_metric([first], list(zip([*map(str, _BUCKETS), "+Inf"], counts, strict=True)), count)
            elif kind != "bucket":
                (requests if kind == "requests" else decisions).add_metric([first, str(second)], count)
        yield from (requests, decisions, latency)

    def _rule_sets(self) -> Iterator[Metric]:
        snapshot = self.snapshot
        live = GaugeMetricFamily("dss_ruleset_info", "The live version.", labels=["ruleset", "version"])
        failed = GaugeMetricFamily("dss_reload_failed", "1 while the file is not what is live.", labels=["ruleset"])
        errors = GaugeMetricFamily(
            "dss_reload_error_info", "The first error of such a file.", labels=["ruleset", "code", "line"]
        )
        for name in snapshot.names():
            if name in snapshot.live:
                live.add_metric([name, snapshot.live[name].version], 1)
            problems = snapshot.standings[name].problems if name in snapshot.standings else ()
            failed.add_metric([name], bool(problems))
            if problems:
                errors.add_metric([name, problems[0].code, str(problems[0].line or "")], 1)
        yield from (live, failed, errors)
        yield GaugeMetricFamily("dss_store_up", "1 while changes can be stored.", snapshot.outage is None)
