"""Errors typed by what happens next, each with the reason that the status shows."""

from collections.abc import Iterable
from dataclasses import dataclass

from slo_operator.api.status import Reason

FieldPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Mistake:
    """Something wrong in a manifest. The message includes the fix."""

    path: FieldPath
    message: str

    @property
    def field(self) -> str:
        return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.path).lstrip(".")

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.path else self.message


class Problem(Exception):
    """Something that stops an evaluation. Its message is fit for a status: it holds no secret."""

    reason: Reason


class InvalidSpec(Problem):
    """Permanent: nothing but an edit helps, so the SLO stalls."""

    reason = Reason.INVALID_SPEC

    def __init__(self, mistakes: Iterable[Mistake]) -> None:
        self.mistakes = tuple(mistakes)
        super().__init__("; ".join(map(str, self.mistakes)))


class Forbidden(InvalidSpec):
    """The spec reaches beyond the namespace that its datasource confines it to."""

    reason = Reason.FORBIDDEN


class UnknownDatasource(Problem):
    reason = Reason.UNKNOWN_DATASOURCE


class BackendUnavailable(Problem):
    """Temporary: the same query may well work later."""

    reason = Reason.BACKEND_UNAVAILABLE


class BackendUnauthorized(Problem):
    reason = Reason.BACKEND_UNAUTHORIZED


class QueryFailed(Problem):
    """Permanent for this query on this data."""

    reason = Reason.QUERY_FAILED


class QueryTooLarge(QueryFailed):
    """The query or its answer is past a limit. A smaller piece of it may work."""


class QueryUnparsable(QueryFailed):
    """The backend does not know some of its syntax, perhaps that of a later version."""


class SeriesClash(QueryFailed):
    """The series of some moment do not match up. At other moments the query may work."""


class QueryTimedOut(BackendUnavailable):
    """The backend took too long. A smaller piece of the query may work."""


class SLIOutOfRange(Problem):
    reason = Reason.SLI_OUT_OF_RANGE


class AmbiguousResult(Problem):
    reason = Reason.AMBIGUOUS_RESULT


class NoFigures(Problem):
    reason = Reason.NO_DATA
