"""A seeded service whose true counts are known, seen through the faults that real pipelines have.

The service itself has what clean data has too: outages, flash sales, bursts before a crash, crash loops and rollouts.
"""

import math
import random
from dataclasses import dataclass, field

HOUR = 3600
HOURS, WINDOW_HOURS = 8, 6
SHAPES = ("errors among the total", "errors apart", "histogram")


@dataclass
class Pod:
    """Each list has one entry for each scrape. A counter is None while it is not exposed."""

    labels: dict
    times: list
    events: dict
    counters: dict = field(default_factory=dict)


@dataclass
class Simulation:
    job: str
    shape: str
    end: int
    interval: int
    rng: random.Random
    pods: list = field(default_factory=list)
    unscraped: list = field(default_factory=list)
    """Pods whose events count, but which have no series of their own."""
    copies: list = field(default_factory=list)
    """Pods whose series repeat another's events."""
    eventful: list = field(default_factory=list)
    """The scrapes at which a process started or ended."""

    @property
    def scrapes(self):
        return HOURS * HOUR // self.interval

    @property
    def truth(self):
        def added(kind):
            pods = (*self.pods, *self.unscraped)
            each = (pair for pod in pods for pair in zip(pod.times, pod.events[kind], strict=True))
            return sum(events for time, events in each if self.end - WINDOW_HOURS * HOUR < time <= self.end)

        return added("bad"), added("bad") + added("good")

    @property
    def indicator(self):
        job = f'job="{self.job}"'
        if self.shape == "histogram":
            return {"latency": {"histogram": f"took_seconds{{{job}}}", "threshold": "1s"}}
        errors = f"failures_total{{{job}}}" if self.shape == "errors apart" else f'requests_total{{{job},code=~"5.."}}'
        return {"ratio": {"errors": errors, "total": f"requests_total{{{job}}}"}}

    @property
    def history(self):
        for pod in (*self.pods, *self.copies):
            labels = ",".join(f'{name}="{value}"' for name, value in ({"job": self.job} | pod.labels).items())
            good, bad = pod.counters["good"], pod.counters["bad"]
            both = [None if g is None and b is None else (g or 0) + (b or 0) for g, b in zip(good, bad, strict=True)]
            columns = {
                SHAPES[0]: {
                    f'requests_total{{{labels},code="200"}}': good,
                    f'requests_total{{{labels},code="500"}}': bad,
                },
                SHAPES[1]: {f"requests_total{{{labels}}}": both, f"failures_total{{{labels}}}": bad},
                SHAPES[2]: {f"took_seconds_count{{{labels}}}": both, f'took_seconds_bucket{{{labels},le="1.0"}}': good},
            }
            for series, values in columns[self.shape].items():
                if shown := [pair for pair in zip(pod.times, values, strict=True) if pair[1] is not None]:
                    yield series, *zip(*shown, strict=True)

    def moment(self, *, on_an_edge=False):
        """A scrape in the window, away from other such moments and from the starts and ends of processes."""
        per_hour, margin = HOUR // self.interval, 15 * 60 // self.interval
        while True:
            scrape = self.rng.randrange((HOURS - WINDOW_HOURS) * per_hour + margin, self.scrapes - margin)
            if on_an_edge:
                scrape = scrape // per_hour * per_hour + self.rng.choice([-2, -1, 0])
            if scrape > (HOURS - WINDOW_HOURS) * per_hour + margin and all(abs(scrape - o) > 8 for o in self.eventful):
                self.eventful.append(scrape)
                return scrape

    def new_pod(self, labels, per_minute, error_ratio):
        rng, offset = self.rng, self.rng.randrange(1, self.interval)
        times = [self.end - HOURS * HOUR + scrape * self.interval + offset for scrape in range(self.scrapes)]
        totals = [int(per_minute * self.interval / 60 * rng.uniform(0.7, 1.3) + rng.random()) for _ in times]
        bad = [int(total * error_ratio + rng.random()) for total in totals]
        return Pod(labels, times, {"good": [t - b for t, b in zip(totals, bad, strict=True)], "bad": bad})


def expose(pod, *, restarts=(), age=0, lazy=False, alive=None):
    """`age` is how many scrapes' events its counters held at the start."""
    alive = alive or range(len(pod.times))
    for kind, events in pod.events.items():
        value, values = round(age * sum(events[:100]) / 100), []
        for scrape in range(len(events)):
            events[scrape] *= scrape in alive
            value = events[scrape] + (0 if scrape in restarts else value)
            values.append(value if scrape in alive and (value or not lazy or kind == "good") else None)
        pod.counters[kind] = values


def simulate(job, fault, seed, end):
    rng = random.Random(f"{fault}-{seed}")
    shape = SHAPES[0] if fault in ("expiring", "one series' glitch") else SHAPES[seed % len(SHAPES)]
    simulation = Simulation(job, shape, end, rng.choice([15, 30, 60]), rng)
    FAULTS[fault](simulation)
    return simulation


def clean(simulation):
    rng, lazy = simulation.rng, simulation.rng.random() < 0.5
    per_minute, error_ratio = rng.choice([60, 600, 6000]), rng.choice([0, 0.0005, 0.002])
    for number in range(rng.randint(1, 3)):
        pod = simulation.new_pod({"instance": f"pod-{number}"}, per_minute, error_ratio)
        good, bad, restarts, at = (
            pod.events["good"],
            pod.events["bad"],
            set(),
            simulation.moment(on_an_edge=number == 1),
        )
        story = rng.choice(["outage", "flash sale", "burst before a crash", "crash loop", "rollout", "restart"])
        if story == "outage":
            for scrape in range(at, at + rng.randint(1, 8)):
                good[scrape], bad[scrape] = 0, good[scrape] + bad[scrape]
        elif story == "flash sale":
            factor = rng.choice([10, 200])
            for scrape in range(at, at + rng.randint(1, 6)):
                good[scrape], bad[scrape] = factor * good[scrape], factor * bad[scrape]
        elif story == "burst before a crash":
            for scrape in range(at - rng.randint(1, 3), at):
                bad[scrape] += 60 * good[scrape]
            restarts = {at + rng.randint(0, 2)}
        elif story != "rollout":
            restarts = set(range(at, at + 40, rng.randint(4, 9))) if story == "crash loop" else {at}
        simulation.eventful += restarts
        expose(pod, restarts=restarts, age=rng.choice([500, 50_000]), lazy=lazy, alive=story == "rollout" and range(at))
        simulation.pods.append(pod)
        if story == "rollout":
            successor = simulation.new_pod({"instance": f"pod-{number}-new"}, per_minute, error_ratio)
            expose(successor, restarts={at + rng.randint(4, 7)}, lazy=lazy, alive=range(at, simulation.scrapes))
            simulation.pods.append(successor)


def _spoil(simulation, kinds, spoilt):
    clean(simulation)
    pod = simulation.new_pod({"instance": "spoilt"}, 600, 0.001)
    expose(pod, age=50_000)
    simulation.pods.append(pod)
    for on_an_edge in (True, False):
        at = simulation.moment(on_an_edge=on_an_edge)
        for scrape in range(at, at + simulation.rng.randint(1, 3)):
            for kind in kinds:
                pod.counters[kind][scrape] = spoilt(pod.counters[kind][scrape])


def not_numbers(simulation):
    value = simulation.rng.choice([math.nan, math.inf])
    _spoil(simulation, ("good", "bad"), lambda _: value)


def process_glitch(simulation):
    factor = simulation.rng.choice([0, 0.5, 2, 1000])
    _spoil(simulation, ("good", "bad"), lambda value: int(value * factor))


def series_glitch(simulation):
    factor = simulation.rng.choice([0, 0.5, 2, 1000])
    _spoil(simulation, [simulation.rng.choice(["good", "bad"])], lambda value: int(value * factor))


def recorded_sum(simulation):
    """The events of the scrape in which a member leaves are hidden, and so are left out of the truth."""
    rng, members = simulation.rng, []
    leaving = [simulation.moment(on_an_edge=number == 0) for number in range(rng.randint(1, 4))]
    for number in range(rng.choice([6, 20])):
        member = simulation.new_pod({}, 100, 0.001)
        member.times = members[0].times if members else member.times
        for scrape in leaving:
            member.events["good"][scrape] = member.events["bad"][scrape] = 0
        gone = leaving[number] if number < len(leaving) else simulation.scrapes
        if number == 0:
            member.events["bad"][gone - rng.randint(2, 30)] += 300
        expose(member, age=rng.choice([3000, 30_000]), alive=range(gone))
        members.append(member)
    sums = {
        kind: [sum(filter(None, each)) for each in zip(*(m.counters[kind] for m in members), strict=True)]
        for kind in ("good", "bad")
    }
    simulation.unscraped += members
    simulation.copies.append(Pod({}, members[0].times, {}, sums))


def absent_member(simulation):
    """A member of a recorded sum is not scraped for a while. It serves nothing in that time or at its edges."""
    rng, first = simulation.rng, simulation.moment()
    away = range(first, min(first + rng.choice([12, 45, 90]) * 60 // simulation.interval, simulation.scrapes - 20))
    rest, member = (simulation.new_pod({}, per_minute, 0.001) for per_minute in (1000, 100))
    member.times = rest.times
    for kind in ("good", "bad"):
        rest.events[kind][first] = 0
        member.events[kind][first : away.stop + 1] = [0] * (len(away) + 1)
        # Its fall is then the same at any resolution.
        quiet = slice(first - 600 // simulation.interval, first + 600 // simulation.interval)
        rest.events["bad"][quiet] = member.events["bad"][quiet] = [0] * len(rest.times[quiet])
    member.events["bad"][0] = 3000
    for pod in (rest, member):
        expose(pod, age=30_000)
    sums = {
        kind: [value + member.counters[kind][scrape] * (scrape not in away) for scrape, value in enumerate(values)]
        for kind, values in rest.counters.items()
    }
    simulation.unscraped += rest, member
    simulation.copies.append(Pod({}, rest.times, {}, sums))


def expiring(simulation):
    idle = simulation.rng.choice([5, 10]) * 60 // simulation.interval
    for number in range(2):
        pod = simulation.new_pod({"instance": "collector", "route": f"/{number}"}, 200, 0.0004)
        pod.times = simulation.pods[0].times if simulation.pods else pod.times
        expose(pod, age=5000)
        bad, value = pod.events["bad"], 0
        for scrape in range(len(bad)):
            value = value + bad[scrape] if any(bad[max(0, scrape - idle) : scrape + 1]) else 0
            pod.counters["bad"][scrape] = value or None
        simulation.pods.append(pod)


def _scrape_twice(simulation, first, second, since):
    clean(simulation)
    pod = simulation.new_pod({"instance": "twice"} | first, 600, 0.01)
    expose(pod, age=5000)
    later = {kind: [None] * since + values[since:] for kind, values in pod.counters.items()}
    simulation.pods.append(pod)
    simulation.copies.append(Pod(pod.labels | second, [time + 0.5 for time in pod.times], {}, later))
    pod.times = [time - 0.75 for time in pod.times]


def two_services(simulation):
    _scrape_twice(
        simulation, {"service": "main"}, {"service": "headless"}, simulation.rng.choice([0, simulation.moment()])
    )


def two_addresses(simulation):
    _scrape_twice(simulation, {}, {"instance": "by-its-service"}, simulation.moment())


def workers(simulation):
    rng = simulation.rng
    for _ in range(rng.choice([2, 4, 8])):
        worker = simulation.new_pod({}, rng.choice([200, 300]), 0.0005)
        worker.times = simulation.unscraped[0].times if simulation.unscraped else worker.times
        expose(worker, age=2000)
        simulation.unscraped.append(worker)
    asked = [rng.choice(simulation.unscraped) for _ in range(simulation.scrapes)]
    counters = {
        kind: [worker.counters[kind][scrape] for scrape, worker in enumerate(asked)] for kind in ("good", "bad")
    }
    simulation.copies.append(Pod({"instance": "shared"}, asked[0].times, {}, counters))


def deltas(simulation):
    pod = simulation.new_pod({"instance": "statsd"}, simulation.rng.choice([20, 600, 6000]), 0.0005)
    pod.counters = pod.events
    simulation.pods.append(pod)


def batches(simulation):
    every = simulation.rng.choice([5, 15, 30]) * 60 // simulation.interval
    pod = simulation.new_pod({"instance": "pushgateway"}, 3000 * 60 / simulation.interval, 0.0005)
    for kind, events in pod.events.items():
        pod.events[kind] = [count * (scrape % every == 0) for scrape, count in enumerate(events)]
        pod.counters[kind] = [events[scrape // every * every] for scrape in range(len(events))]
    simulation.pods.append(pod)


REPAIRABLE = {
    "not numbers": not_numbers,
    "a process's glitch": process_glitch,
    "one series' glitch": series_glitch,
    "a recorded sum": recorded_sum,
    "an absent member": absent_member,
    "expiring": expiring,
    "two services": two_services,
}
DOUBTFUL = {"two addresses": two_addresses, "workers": workers, "deltas": deltas, "batches": batches}
FAULTS = {"clean": clean, **REPAIRABLE, **DOUBTFUL}
