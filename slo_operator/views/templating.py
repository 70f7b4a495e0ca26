"""Renders the templates. HTML is escaped, and may load nothing but its own inline style."""

from __future__ import annotations

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from slo_operator.api.durations import DAY, format_duration
from slo_operator.api.status import Phase
from slo_operator.core.report.statement import Attainment, Statement
from slo_operator.views import phrases
from slo_operator.views.burn_down import burn_down
from slo_operator.views.report_data import status_of


def _styled(*sheets: str) -> dict[str, str]:
    """A page's inline style, and the policy that allows it and nothing else."""
    style = "".join((files(__package__) / "templates" / sheet).read_text(encoding="utf-8") for sheet in sheets)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; base-uri 'none'; form-action 'self'"
    return {"style": Markup(style), "policy": policy}


_PAGE_STYLE, REPORT_STYLE = _styled("style.css"), _styled("style.css", "report.css")
CONTENT_SECURITY_POLICY = _PAGE_STYLE["policy"]
_AT_RISK = "At risk"

# Whatever is not listed is neutral, so that nothing unknown looks good.
_TONES: dict[str, str] = {
    Attainment.MET: "good",
    Attainment.MET_SO_FAR: "good",
    Attainment.MET_WITH_GAPS: "warn",
    Attainment.INCOMPLETE: "unknown",
    Attainment.MISSED: "bad",
    Phase.COMPLIANT: "good",
    Phase.VIOLATED: "bad",
    Phase.ERROR: "warn",
    _AT_RISK: "warn",
}


def _look(*statements: Statement) -> str:
    """The state whose colour statements of one attainment get. Nothing that is violated or burning is green."""
    attainment = statements[0].attainment
    return _AT_RISK if _TONES.get(attainment) == "good" and any(s.is_at_risk for s in statements) else attainment


_environment = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_environment.globals |= {
    **_PAGE_STYLE,
    "look": _look,
    "burn_down": burn_down,
    "status_of": status_of,
    "DAY": DAY,
    "NOTHING": phrases.NOTHING,
}
_environment.filters |= {
    "percent": phrases.percent,
    "share": phrases.share,
    "amount": phrases.amount,
    "moment": phrases.moment,
    "hour": phrases.hour,
    "day": phrases.day,
    "cause": phrases.cause,
    "unanswered": phrases.unanswered,
    "amendment": phrases.amendment,
    "text": phrases.markdown_text,
    "duration": format_duration,
    "tone": lambda state: _TONES.get(state, "unknown"),
}


def render(template: str, **context: object) -> str:
    return _environment.get_template(template).render(context)
