"""A cluster whose workloads are deployed, scaled and rolled back, with planted incidents that spread downstream."""

import random
from dataclasses import dataclass, field
from itertools import accumulate

from tests.support.promtool import slo
from tests.support.slos import HOUR

SCRAPE, NAMESPACE, APART = 30, "shop", 2 * HOUR
_LETTERS = "bcdfghjklmnpqrstvwxz2456789"
# What the backend has of a workload's versions.
SIGNS = ("kube-state-metrics", "kube-state-metrics, no pod label", "pods", "build_info", "statefulset")


@dataclass
class Pod:
    name: str
    version: int
    start: int
    end: int


@dataclass
class Workload:
    name: str
    signs: str
    chance: random.Random
    start: int
    end: int
    calls: "Workload | None" = None
    pods: list = field(default_factory=list)
    created: dict = field(default_factory=dict)
    faults: list = field(default_factory=list)
    """Each is a start, an end, an error ratio, and the version that fails, or None for all."""

    def __post_init__(self):
        self.version, self.hashes = 1, {}
        self.created[1] = self.start - 9 * HOUR
        self.pods += [self._pod(index, self.start) for index in range(3)]

    def revision(self, version):
        return f"{self.name}-{self.hashes.setdefault(version, ''.join(self.chance.choices(_LETTERS, k=9)))}"

    def _pod(self, index, start, end=None):
        suffix = "".join(self.chance.choices(_LETTERS, k=5))
        name = f"{self.name}-{index}" if self.signs == "statefulset" else f"{self.revision(self.version)}-{suffix}"
        return Pod(name, self.version, start, end or self.end)

    def deploy(self, time, version=None, pause=30):
        """Replace one pod after the other. An earlier version has its ReplicaSet already."""
        self.version = version or max(self.created) + 1
        self.created.setdefault(self.version, time)
        running = [pod for pod in self.pods if pod.end == self.end]
        for index, old in enumerate(running):
            old.end = max(old.start, time + 20 + index * pause)
            self.pods.append(self._pod(index, old.end))
        return self.version

    def scale_up(self, start, end):
        self.pods += [self._pod(index, start, end) for index in (3, 4)]

    def error_ratio(self, time, version):
        own = (ratio for start, end, ratio, only in self.faults if start < time <= end and only in (None, version))
        return max(own, default=0.0002)

    def kubernetes_series(self):
        labels = f'namespace="{NAMESPACE}"'
        for pod in self.pods if self.signs.startswith("kube") else ():
            image = f'container="app",image="{self.name}:1.{pod.version}"'
            yield _constant(f'kube_pod_container_info{{{labels},pod="{pod.name}",{image}}}', pod.start - 10, pod.end)
        for version, time in self.created.items() if self.signs.startswith("kube") else ():
            series = f'kube_replicaset_created{{{labels},replicaset="{self.revision(version)}"}}'
            last = max(pod.end for pod in self.pods if pod.version == version)
            yield _constant(series, max(time, self.start), min(self.end, last + 3 * HOUR), time, step=120)
        for pod in self.pods if self.signs == "statefulset" else ():
            name = f'statefulset="{self.name}",revision="{self.revision(pod.version)}"'
            if pod.name.endswith("-0"):
                yield _constant(f"kube_statefulset_status_update_revision{{{labels},{name}}}", pod.start - 20, pod.end)

    def own_series(self):
        has_pods = self.signs in ("kube-state-metrics", "pods", "statefulset")
        for number, pod in enumerate(self.pods):
            labels = f'job="{self.name}",instance="10.0.0.{number}"'
            labels += f',namespace="{NAMESPACE}",pod="{pod.name}"' * has_pods
            times = range(pod.start, pod.end, SCRAPE)
            rates = [300 * self.error_ratio(time, pod.version) for time in times]
            bad = [int(rate) + (self.chance.random() < rate % 1) for rate in rates[1:]]
            if times:
                yield f'requests_total{{{labels},code="500"}}', times, list(accumulate([0, *bad]))
                yield f'requests_total{{{labels},code="200"}}', times, list(accumulate([0, *(300 - n for n in bad)]))
            if self.signs == "build_info":
                yield _constant(f'app_build_info{{{labels},version="1.{pod.version}"}}', pod.start, pod.end)

    @property
    def manifest(self):
        selectors = {"errors": f'requests_total{{job="{self.name}",code="500"}}'}
        selectors["total"] = f'requests_total{{job="{self.name}"}}'
        depends = {"dependsOn": [{"name": self.calls.name}]} if self.calls else {}
        return slo(self.name, NAMESPACE, window="6h", indicator={"ratio": selectors}, **depends)


def _constant(series, start, end, value=1, step=60):
    times = range(start, end, step)
    return series, times, [value] * len(times)


@dataclass(frozen=True)
class Planted:
    seen_in: str
    start: int
    guilty: str | None
    """The workload whose deploy began it."""
    deployed: int | None
    upstream: str | None


def simulate(seed, incidents, end, *, chains=4, bystanders=60, deploy_every=6 * HOUR):
    """Return the history, the SLOs and the incidents. Harmless deploys come at random, also just before an incident."""
    chance, rounds = random.Random(seed), -(-incidents // chains)
    start, planted, services = end - (rounds + 2) * APART, [], []

    def harmless(workload):
        times = accumulate(int(chance.expovariate(1 / deploy_every)) + 200 for _ in range(10 * rounds))
        return [(start + time, workload, {}) for time in times if start + time < end - HOUR]

    for number in range(chains):
        chain = []
        for tier in ("store", "orders", "web"):
            signs = SIGNS[len(services) % len(SIGNS)]
            chain.append(Workload(f"{tier}{number}", signs, chance, start, end, chain[-1] if chain else None))
            services.append(chain[-1])
        deploys = [deploy for workload in chain for deploy in harmless(workload)]
        for index in range(rounds):
            at = start + (index + 1) * APART + chance.randint(0, 1800)
            deploys, incident = _plant(chance, chain, at, deploys)
            planted.append(incident)
        for time, workload, how in sorted(deploys, key=lambda deploy: deploy[0]):
            _act(workload, time, **how)
    others = [Workload(f"other{number}", SIGNS[0], chance, start, end) for number in range(bystanders)]
    for time, workload, _ in [deploy for other in others for deploy in harmless(other)]:
        workload.deploy(time)
    history = [series for workload in services for series in workload.own_series()]
    history += [series for workload in services + others for series in workload.kubernetes_series()]
    return joined(history), [workload.manifest for workload in services], planted[:incidents]


def _plant(chance, chain, at, deploys):
    place, is_deploy = chance.randrange(len(chain)), chance.random() < 0.5
    broken, seen_in = chain[place], chain[chance.randrange(place, len(chain))]
    ratio, lasts = chance.uniform(0.05, 0.5), chance.randint(8, 25) * 60
    start = at + 20 + chance.choice((0, 0, 30, 90, 180)) if is_deploy else at
    if is_deploy:
        # Nobody deploys over a rollout, or between it and its rollback.
        deploys = [one for one in deploys if one[1] is not broken or not at - 300 < one[0] < start + lasts + 300]
        how = {"fault": (start, start + lasts + 90, ratio), "pause": chance.choice((15, 30, 120))}
        deploys += [(at, broken, how), (start + lasts, broken, {"rolls_back": True})]
    else:
        broken.faults.append((start, start + lasts, ratio, None))
    for index, workload in enumerate(chain[place:]):
        deploys.append((start + chance.randint(40, 180), workload, {"scales_until": start + lasts}))
        if index:
            workload.faults.append((start + index * chance.randint(0, 40), start + lasts, ratio / 3, None))
    guilty, upstream = broken.name if is_deploy else None, broken.name if seen_in is not broken else None
    return deploys, Planted(seen_in.name, start, guilty, at if is_deploy else None, upstream)


def _act(workload, time, *, fault=None, pause=30, rolls_back=False, scales_until=None):
    if scales_until:
        workload.scale_up(time, scales_until)
        return
    before = workload.version
    version = workload.deploy(time, workload.earlier if rolls_back else None, pause)
    workload.earlier = before
    if fault:
        workload.faults.append((*fault, version))


def joined(history):
    """A revision that is rolled back to has the series that it had before."""
    points = {}
    for series, times, values in history:
        points.setdefault(series, {}).update(zip(times, values, strict=True))
    return [(series, sorted(own), [own[time] for time in sorted(own)]) for series, own in points.items() if own]
