"""Spaces out the polls of a ruler, whose answers grow with the number of SLOs."""

from dataclasses import dataclass

SHARE_OF_TIME = 0.02
# So many seconds of polling are free. An answer that was slow by chance then does not put off the next poll.
ALLOWANCE = 3


@dataclass(slots=True)
class Pacing:
    shortest: float
    longest: float
    _owed: float = 0
    """Seconds of polling that no pause had made up for when the last poll ended."""
    _ended: float = 0

    def pause_after(self, began: float, ended: float) -> float:
        """Return how long to wait after a poll between these times of the monotonic clock."""
        earlier = self._owed - (began - self._ended) * SHARE_OF_TIME
        self._owed, self._ended = min(max(earlier, 0), ALLOWANCE) + ended - began, ended
        return min(max((self._owed - ALLOWANCE) / SHARE_OF_TIME, self.shortest), self.longest)
