"""How long jobs, tools and requests take. Each is one log line, which is counted here and summed up in Redis.

So any web process can answer for every machine. To Prometheus, a Redis that was emptied is a counter's reset.
"""

import json
import logging
import math
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from prometheus_client.core import HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from webapp.operations.presence import client

KEY = "vto:tally"
SUM = "sum"


@dataclass(frozen=True)
class Event:
    help: str
    labels: tuple[str, ...]
    bounds_s: tuple[float, ...]


EVENTS = {
    "job": Event("Attempts at jobs", ("queue", "kind", "outcome"), (0.1, 1, 5, 15, 60, 300, 1800, 7200, math.inf)),
    "tool": Event("Calls of tools", ("tool", "status"), (0.1, 0.5, 2, 5, 15, 60, 300, 1800, math.inf)),
    "request": Event("HTTP requests", ("route", "method", "status"), (0.02, 0.05, 0.1, 0.2, 0.5, 1, 5, math.inf)),
}

_counted: defaultdict[str, float] = defaultdict(float)
_counting = threading.Lock()


class Counting(logging.Handler):
    """Takes the records whose facts have an `event`, its labels and `seconds`."""

    def emit(self, record: logging.LogRecord) -> None:
        facts = getattr(record, "facts", {})
        if event := EVENTS.get(facts.get("event", "")):
            series = [facts["event"], *(str(facts[label]) for label in event.labels)]
            bound = event.bounds_s[bisect_left(event.bounds_s, facts["seconds"])]
            with _counting:
                _counted[json.dumps([*series, _named(bound)])] += 1
                _counted[json.dumps([*series, SUM])] += facts["seconds"]


def hand_over(url: str) -> None:
    """If Redis is down, these few seconds' counts are lost."""
    with _counting:
        counted = _counted.copy()
        _counted.clear()
    with client(url).pipeline() as pipeline:
        for field, amount in counted.items():
            pipeline.hincrbyfloat(KEY, field, amount)
        pipeline.execute()


def histograms(url: str) -> Iterator[HistogramMetricFamily]:
    series: defaultdict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    for field, amount in client(url).hgetall(KEY).items():
        *key, part = json.loads(field)
        series[tuple(key)][part] = float(amount)
    for name, event in EVENTS.items():
        family = HistogramMetricFamily(f"vto_{name}_seconds", event.help, labels=event.labels)
        bounds = [_named(bound) for bound in event.bounds_s]
        for (kind, *labels), parts in sorted(series.items()):
            if kind == name:
                counts = accumulate(parts.get(bound, 0) for bound in bounds)
                family.add_metric(labels, list(zip(bounds, counts, strict=True)), parts[SUM])
        yield family


def _named(bound: float) -> str:
    return str(floatToGoString(bound))  # type: ignore[no-untyped-call]
