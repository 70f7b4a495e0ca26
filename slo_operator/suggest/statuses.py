"""Which values of a status label are the service's fault."""

import re
from collections.abc import Collection

from slo_operator.promql import Matcher, escape_regex
from slo_operator.suggest.conventions import BY_SHAPE
from slo_operator.suggest.metrics import RequestMetric, underscored

# The codes that OpenTelemetry takes for a server's errors. The others, such as NotFound, are the caller's doing.
_GRPC_FAULTS = {2: "Unknown", 4: "DeadlineExceeded", 12: "Unimplemented", 13: "Internal", 14: "Unavailable"}
_GRPC_FAULTS |= {15: "DataLoss"}
_GRPC_OTHERS = (
    "ok|cancell?ed|invalidargument|notfound|alreadyexists|permissiondenied|resourceexhausted|failedprecondition"
    "|aborted|outofrange|unauthenticated"
)
_GOOD = "ok|okay|success(ful)?|succeeded|good|completed?|done|served|accepted|processed|redirect(ion)?|informational"
# As in user_service_error and auth_backend_unavailable, which only begin like a client's.
_OF_A_SERVER = "(.*(service|server|backend|upstream|provider|database|db|internal|unavailable)|(auth|user).*timeout)"
_CLIENTS_FAULT = (
    f"(?!{_OF_A_SERVER})(err|error)?((client|user|caller|validation|input|auth|invalid).*|bad(request|input)|notfound"
    "|unauthori[sz]ed|forbidden|unauthenticated|(permission)?denied|declined|rejected|cancell?ed|conflict|ratelimit(ed)?"
    "|throttled|toomanyrequests)(err|error|exception)?"
)
_FAULT = (
    ".*(err|error|fail|failed|failure|timeout|timedout|unavailable|exception|fault)|(error|fail|internal).*|ko|panic"
    "|conn(ection)?(reset|refused)|overload(ed)?|dropped"
)
_ONLY_IN_GRPC = (
    "deadlineexceeded|dataloss|invalidargument|alreadyexists|resourceexhausted|failedprecondition|outofrange"
)


def fault_matcher(label: str, values: Collection[str], metric: RequestMetric) -> Matcher | None:
    """Return what matches the service's failures, or None if these values are not the outcomes of requests.

    An unknown metric must also show a success: it may count only errors, or have codes of its own.
    """
    plain, words = underscored(label), {value: re.sub("(?!^-)[-_ ]", "", value).lower() for value in values if value}
    is_known = metric.convention is not BY_SHAPE

    def has(pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words.values())

    def fits(pattern: str, success: str) -> bool:
        return all(re.fullmatch(pattern, word) for word in words.values()) and (is_known or has(success))

    if not words:
        return None
    if plain == "classification":
        return Matcher(label, "=", "failure")
    if "grpc" in plain and fits("[0-9]|1[0-6]", "0"):
        return Matcher(label, "=~", "|".join(map(str, _GRPC_FAULTS)))
    if plain.endswith("class") and fits("[1-5]", "2"):
        return Matcher(label, "=", "5")
    if has("[1-5]([0-9]{2}|xx)") and (is_known or fits("[1-5]([0-9]{2}|xx)|0+|-1|[a-z]+", "[23]..")):
        # Some write 0, or a word, when there was no response at all.
        others = sorted(value for value, word in words.items() if re.fullmatch(_FAULT, word) and _is_fault(word))
        no_response = {value for value in words if re.fullmatch("0+|-1", value)}
        if plain == "response_code":
            no_response.add("0")
        return Matcher(label, "=~", "|".join(["5..", *sorted(no_response), *map(escape_regex, others)]))
    if fits("true|false", "false" if plain in ("error", "failed") else "true"):
        verdict = {"success": "false", "ok": "false", "error": "true", "failed": "true"}.get(plain)
        return Matcher(label, "=~", f"(?i){verdict}") if verdict else None
    is_grpc = "grpc" in plain or ("code" in plain.lower() and "OK" in words) or has(_ONLY_IN_GRPC)
    if is_grpc and fits(f"{_GRPC_OTHERS}|{'|'.join(_GRPC_FAULTS.values()).lower()}", "ok"):
        return Matcher(label, "=~", _grpc_faults(label, words))
    # Orders are completed or cancelled too.
    can_fail = metric.speaks_of_requests or any(map(_is_fault, words.values()))
    if can_fail and fits(f"{_GOOD}|{_CLIENTS_FAULT}|{_FAULT}", _GOOD):
        # By exclusion, so that a kind of failure that has not happened yet will count.
        fine = sorted(value for value, word in words.items() if not _is_fault(word))
        if "" in values:
            fine.append("")
        return Matcher(label, "!~", "|".join(map(escape_regex, fine)))
    return None


def _is_fault(word: str) -> bool:
    return not re.fullmatch(f"{_GOOD}|{_CLIENTS_FAULT}", word)


def _grpc_faults(label: str, values: Collection[str]) -> str:
    """Go writes DataLoss, and the other languages DATA_LOSS. OK does not tell which."""
    camel = list(_GRPC_FAULTS.values())
    telling = [value for value in values if value != "OK"]
    if label == "grpc_code" and telling and all(value not in (value.upper(), value.lower()) for value in telling):
        return "|".join(camel)
    return "(?i)" + "|".join(re.sub("(?<=[a-z])(?=[A-Z])", "_?", name) for name in camel)
