"""A service of 2,160 series over six labels, with decoys, into which incidents are planted."""

import itertools
import math
from dataclasses import dataclass

ROUTES = [f"/r{number}" for number in range(18)]
# The first route is the busiest, the last has a hundredth of the traffic, and one always fails a little.
ROUTE_SHARES = dict(zip(ROUTES, [0.3, *[0.69 / 16] * 16, 0.01], strict=True))
FLAKY, SMALL = ROUTES[5], ROUTES[-1]
METHODS = {"GET": 0.7, "POST": 0.3}
ZONES, VERSIONS, PODS_EACH = "abc", ("v1", "v2"), 5
KINDS = ("one label", "two together", "two causes", "rollout", "small")
INDICATOR = {"ratio": {"errors": 'requests_total{code="500"}', "total": "requests_total"}}
STEP = 60


@dataclass(frozen=True)
class Planted:
    start: int
    end: int
    causes: tuple
    """Label sets with the share of their requests that fails, the largest first."""


def rows(new_version="v2"):
    """Each pod has one address, zone and version, so those labels go together."""
    for number, (zone, version, _) in enumerate(itertools.product(ZONES, ("v1", new_version), range(PODS_EACH))):
        pod = {
            "pod": f"web-{version}-{number}",
            "instance": f"10.0.{number}.{version[1:]}:80",
            "zone": zone,
            "version": version,
        }
        for (route, share), (method, part) in itertools.product(ROUTE_SHARES.items(), METHODS.items()):
            yield pod | {"route": route, "method": method}, share * part / (len(ZONES) * 2 * PODS_EACH)


def plant(kind, chance, start, minutes):
    def pick(name):
        values = {"route": ROUTES[:-1], "zone": ZONES, "version": VERSIONS, "method": list(METHODS)}
        return {name: chance.choice(values[name])} if name in values else {name: chance.choice(list(rows()))[0][name]}

    def failing(labels, overall):
        return labels, min(0.9, overall / sum(share for own, share in rows() if labels.items() <= own.items()))

    size, simple = chance.uniform(0.005, 0.03), ["route", "zone", "version", "method"]
    causes = {
        "one label": lambda: [failing(pick(chance.choice([*simple, "pod"])), size)],
        "two together": lambda: [
            failing({k: v for name in chance.sample(simple, 2) for k, v in pick(name).items()}, size)
        ],
        "two causes": lambda: [failing(pick("route"), size), failing(pick(chance.choice(["zone", "pod"])), size / 2.5)],
        "rollout": lambda: [({"version": "v3"}, chance.uniform(0.03, 0.2))],
        "small": lambda: [({"route": SMALL}, chance.uniform(0.3, 0.9))],
        "everything": lambda: [({}, size)],
    }[kind]()
    return Planted(start, start + minutes * 60, tuple(causes))


def simulate(chance, start, end, planted, per_minute=30_000):
    """Return the series, and the true bad and total events by the end of each minute. v3 replaces v2 in a rollout."""
    times = range(start, end + 1, STEP)
    rollouts = [one for one in planted if one.causes[0][0] == {"version": "v3"}]
    waves = [per_minute * (1 + 0.3 * math.sin(time / 13_750)) for time in times]
    history, bad_by_minute, total_by_minute = [], [0] * len(times), [0] * len(times)
    for labels, share in [*rows(), *(row for row in rows("v3") if rollouts and row[0]["version"] == "v3")]:
        usual = 0.004 if labels["route"] == FLAKY else 0.00005
        own = [(one, rate) for one in planted for cause, rate in one.causes if cause.items() <= labels.items()]
        # Pods are replaced one after the other, over the first third of a rollout.
        turn = int(labels["pod"].rpartition("-")[2]) % PODS_EACH / PODS_EACH / 3
        new = [(one.start + turn * (one.end - one.start), one.end) for one in rollouts]
        samples, counts = {"200": ([], []), "500": ([], [])}, {"200": 0, "500": 0}
        for index, time in enumerate(times):
            is_new = any(first < time <= last for first, last in new) if new else False
            if labels["version"] != "v1" and is_new != (labels["version"] == "v3"):
                continue
            total = int(waves[index] * share * chance.uniform(0.8, 1.2) + chance.random())
            bad = _binomial(chance, total, usual + sum(rate for one, rate in own if one.start < time <= one.end))
            bad_by_minute[index] += bad
            total_by_minute[index] += total
            for code, count in (("200", total - bad), ("500", bad)):
                counts[code] += count
                if counts[code] or code == "200":
                    samples[code][0].append(time)
                    samples[code][1].append(counts[code])
        written = ",".join(f'{name}="{value}"' for name, value in labels.items())
        history += [(f'requests_total{{{written},code="{code}"}}', *own) for code, own in samples.items() if own[0]]
    return history, dict(zip(times, zip(bad_by_minute, total_by_minute, strict=True), strict=True))


def _binomial(chance, count, share):
    if count * share > 20:
        return min(count, max(0, round(chance.gauss(count * share, math.sqrt(count * share * max(0, 1 - share))))))
    found, waited = 0, 0
    while (
        waited := waited + (1 if share >= 1 else math.ceil(math.log(1 - chance.random()) / math.log1p(-share) + 1e-12))
    ) <= count:
        found += 1
    return found


def counts_by_series(chance, planted, minutes, per_minute=30_000):
    """The same without a backend: each series' bad and total events, with or without the incident."""
    is_rollout = planted and planted.causes[0][0] == {"version": "v3"}
    for labels, share in rows("v3" if is_rollout else "v2"):
        rate = 0.004 if labels["route"] == FLAKY else 0.00005
        rate += sum(own for cause, own in (planted.causes if planted else ()) if cause.items() <= labels.items())
        total = round(per_minute * minutes * share * chance.uniform(0.8, 1.2))
        yield tuple(sorted(labels.items())), (_binomial(chance, total, rate), total)
