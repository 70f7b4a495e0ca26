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
    """Seconds of polling that no pause has made up for."""

    def pause_after(self, took: float) -> float:
        """Return how long to wait after a poll of so many seconds."""
        owed = self._owed + took
        pause = min(max((owed - ALLOWANCE) / SHARE_OF_TIME, self.shortest), self.longest)
        self._owed = min(max(owed - pause * SHARE_OF_TIME, 0), ALLOWANCE)
        return pause
