"""When to try again after a failure, and why a child of an SLO is not as it should be."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from slo_operator.api.status import Reason
from slo_operator.kube.objects import Conflict, KubeError, NotLeading, Unreachable

LONGEST = 300.0
JITTER = 0.1
FIRST_RETRY = 10


def backoff(first: float, failures: int) -> float:
    """The wait after this many failures in a row. Jitter only shortens it, so the cap holds and waits still grow."""
    return min(first * 2.0 ** min(failures - 1, 32), LONGEST) * (1 - JITTER * random.random())


class ChildConflict(Exception):
    """The name belongs to someone else's object, or someone keeps changing ours."""


class ChildFailed(Exception):
    """The child cannot be made."""


@dataclass(slots=True)
class ChildHealth:
    """Children back off by themselves, so that their SLO is still evaluated on time."""

    fault: tuple[Reason, str] | None = None
    retry_at: float = 0
    failures: int = 0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self.retry_at

    def reset(self) -> None:
        self.retry_at, self.failures = 0, 0

    @contextmanager
    def attempt(self, interval: float) -> Iterator[None]:
        try:
            yield
        except (NotLeading, Unreachable, Conflict):
            # None of these is about the child. The whole reconcile is tried again.
            raise
        except (ChildConflict, ChildFailed, KubeError, OSError) as error:
            reason = Reason.CHILD_CONFLICT if isinstance(error, ChildConflict) else Reason.CHILD_FAILED
            self.fault, self.failures = (reason, str(error)), self.failures + 1
            self.retry_at = time.monotonic() + backoff(min(interval, FIRST_RETRY), self.failures)
        else:
            self.fault = None
            self.reset()
