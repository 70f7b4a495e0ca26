"""Renders the templates. HTML is escaped, and may load nothing but its own inline style."""

from __future__ import annotations

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from slo_operator.api.durations import format_duration
from slo_operator.api.status import Phase
from slo_operator.core.report.statement import Attainment
from slo_operator.views import phrases
from slo_operator.views.burn_down import burn_down
from slo_operator.views.report_data import status_of

_STYLE = (files(__package__) / "templates/style.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
CONTENT_SECURITY_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; base-uri 'none'; form-action 'self'"
)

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
}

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
    "style": Markup(_STYLE),
    "policy": CONTENT_SECURITY_POLICY,
    "burn_down": burn_down,
    "status_of": status_of,
    "NOTHING": phrases.NOTHING,
}
_environment.filters |= {
    "percent": phrases.percent,
    "share": phrases.share,
    "amount": phrases.amount,
    "moment": phrases.moment,
    "text": phrases.markdown_text,
    "duration": format_duration,
    "tone": lambda state: _TONES.get(state, "unknown"),
}


def render(template: str, **context: object) -> str:
    return _environment.get_template(template).render(context)
