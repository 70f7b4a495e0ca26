"""Parses the PromQL in a spec's fields, and collects the mistakes instead of stopping at the first."""

from __future__ import annotations

from dataclasses import dataclass, replace

from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.problems import FieldPath, Mistake
from slo_operator.promql import PromQLError, Selector, Template
from slo_operator.promql.template import Dialect


@dataclass(frozen=True)
class Fields:
    """Each method returns what to query, and the canonical form of what the user wrote."""

    path: FieldPath
    dialect: Dialect
    mistakes: list[Mistake]

    def under(self, *path: str | int) -> Fields:
        return replace(self, path=(*self.path, *path))

    def refuse(self, name: str, message: str) -> None:
        self.mistakes.append(Mistake((*self.path, name), message))

    def selector(self, name: str, text: str) -> tuple[Selector, str]:
        try:
            selector = Selector.parse(text)
        except PromQLError as error:
            self.refuse(name, str(error))
            return Selector("invalid", ()), ""
        return selector.where(*self.dialect.matchers), selector.canonical()

    def template(self, name: str, text: str, *, needs_window: bool = False) -> tuple[Template, str]:
        try:
            template = Template.parse(text, opaque=self.dialect.opaque)
            scoped = template.where(*self.dialect.matchers) if self.dialect.matchers else template
        except PromQLError as error:
            self.refuse(name, str(error))
            return Template.parse("vector(0)"), ""
        if needs_window and not template.has_window:
            example = f"sum(increase(requests_total[{WINDOW_PLACEHOLDER}]))"
            self.refuse(name, f"must count events over {WINDOW_PLACEHOLDER}, as in {example}")
        return scoped, template.canonical()
