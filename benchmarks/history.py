"""A Prometheus that holds a month of the mixed fleet, and what each product's rules would have recorded of it."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import cycle, islice, pairwise
from pathlib import Path
from urllib.parse import urlencode

import orjson

from benchmarks import services
from benchmarks.peers import Rule
from slo_operator.demo.sandbox import Prometheus, Series, find_program
from slo_operator.demo.sandbox.server import fetch
from slo_operator.promql import quote
from slo_operator.times import DAY, HOUR, Span, parse_duration, round_down
from tests.support.slos import NOW

# The sizes that compaction leaves. A selector pays for each block that it touches.
LARGE, SMALL = 54 * HOUR, 2 * HOUR
# It stays the same for half a day, and so do the blocks, which take minutes to make.
END = round_down(NOW, 12 * HOUR)
START = END - 31 * DAY
BLOCKS = Path(tempfile.gettempdir()) / "slo-fleet-blocks"
_EVALUATED = Span(END - 2 * HOUR, END)
_FLAGS = ["--storage.tsdb.max-block-duration=2h"]


@cache
def _scraped() -> list[Series]:
    return services.fleet_series(START, END)


@contextmanager
def fleet_prometheus(recorded: Sequence[Series] = ()) -> Iterator[Prometheus]:
    fresh = END - 12 * HOUR
    edges = [*range(round_down(START, LARGE), fresh, LARGE), *range(fresh, END + 1, SMALL)]
    BLOCKS.mkdir(exist_ok=True)
    with Prometheus(flags=_FLAGS) as prometheus:
        prometheus.stop()
        for span in map(Span._make, pairwise(edges)):
            own = "".join(sorted(_lines(recorded, span)))
            made_of = f"{END}{span}{own}{Path(services.__file__).read_text()}"
            block = BLOCKS / hashlib.sha256(made_of.encode()).hexdigest()[:16]
            if not block.exists():
                _write_block([*_lines(_scraped(), span), own], prometheus.folder / "new")
                shutil.move(prometheus.folder / "new", block)
            shutil.copytree(block, prometheus.folder / "data", dirs_exist_ok=True, copy_function=os.link)
        prometheus.start()
        yield prometheus


def recorded_by(products: Iterable[Sequence[Rule]], exported: Sequence[Series]) -> list[Series]:
    """Each rule is run over two hours. Its results are repeated as far back as any rule of its product reads them."""
    stages: dict[int, list[tuple[Rule, int]]] = {}
    for rules in products:
        stage_of: dict[str, int] = {}
        for rule in rules:
            if rule.record:
                stage = 1 + max((at for name, at in stage_of.items() if name in rule.query), default=0)
                stage_of.setdefault(rule.record, stage)
                stages.setdefault(stage, []).append((rule, _reach(rule.record, rules)))
    recorded = list(exported)
    with Prometheus(flags=_FLAGS) as scratch:
        new = [*_scraped(), *exported]
        for _, stage in sorted(stages.items()):
            if lines := list(_lines(new, Span(_EVALUATED.start - HOUR, END))):
                scratch.stop()
                _write_block(lines, scratch.folder / "data")
                scratch.start()
            new = [series for rule, reach in stage for series in _results(scratch, rule, reach)]
            recorded += new
    # Rules that share a name may also share a series.
    return list({series[0]: series for series in recorded}.values())


def _reach(name: str, rules: Sequence[Rule]) -> int:
    pattern = re.compile(rf"{re.escape(name)}(?:\{{[^}}]*\}})?(?:\[(\w+)[:\w]*\])?(?: ?offset (\w+))?")
    found = (lengths for rule in rules for lengths in pattern.findall(rule.query))
    return int(max((sum(parse_duration(length or "0s") for length in lengths) for lengths in found), default=0))


def _results(prometheus: Prometheus, rule: Rule, reach: int) -> Iterator[Series]:
    form = {"query": rule.query, "start": _EVALUATED.start, "end": END, "step": rule.interval}
    answer = orjson.loads(fetch(f"{prometheus.url}/api/v1/query_range", urlencode(form).encode()))
    times = range(max(START, _EVALUATED.start - reach), END, rule.interval)
    # Such a rule hands on the time of its first evaluation.
    is_start = f"{rule.record}{{" in rule.query and rule.query.endswith("vector(time())")
    for series in answer["data"]["result"]:
        labels = sorted((series["metric"] | dict(rule.labels)).items())
        pairs = ",".join(f"{name}={quote(value)}" for name, value in labels if name != "__name__")
        # Rounded, since the last digit of a sum depends on the order of its series.
        values = [START] if is_start else [float(f"{float(value):.10g}") for _, value in series["values"]]
        yield f"{rule.record}{{{pairs}}}", times, list(islice(cycle(values), len(times)))


def _lines(history: Iterable[Series], span: Span) -> Iterator[str]:
    for name, times, values in history:
        if times and times[0] < span.end and times[-1] >= span.start:
            inside = slice(bisect_left(times, span.start), bisect_left(times, span.end))
            yield "".join([f"{name} {v} {t}\n" for t, v in zip(times[inside], values[inside], strict=True)])


def _write_block(lines: Iterable[str], folder: Path) -> None:
    with tempfile.NamedTemporaryFile("w") as text:
        text.writelines([*lines, "# EOF\n"])
        text.flush()
        backfill = ["tsdb", "create-blocks-from", "--max-block-duration=54h", "openmetrics", text.name, folder]
        subprocess.run([find_program("promtool"), *backfill], check=True, capture_output=True)
