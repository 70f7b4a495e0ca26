"""Fills the placeholders of the texts that are no queries."""

from __future__ import annotations

import re

from slo_operator.core.go_template import literal
from slo_operator.core.labels import WORD_RULE, as_label_value, is_label_value
from slo_operator.core.templates.placeholders import BadPlaceholder, Lookup, MarkedText, UnfitMatch

_STRING = r""""(?:[^"\\]|\\.)*+"|`[^`]*+`"""
_ACTION = re.compile(rf"(\{{\{{(?:/\*.*?\*/|{_STRING}|'(?:[^'\\]|\\.)*+'|(?!\}}\}}).)*+(?:\}}\}})?)", re.DOTALL)


def fill_text(text: str, lookup: Lookup) -> str:
    marked = MarkedText(text)
    return marked.fill_plain(marked.text, lookup)


def fill_label(text: str, lookup: Lookup) -> str:
    filled = fill_text(text, lookup)
    if filled == text and not is_label_value(text):
        raise BadPlaceholder(f"is no label value: {WORD_RULE}")
    return as_label_value(filled)


def fill_selected_label(text: str, lookup: Lookup) -> str:
    """The nearest valid value would select nothing, unnoticed."""
    filled = fill_text(text, lookup)
    if filled != text and not is_label_value(filled):
        raise UnfitMatch("InvalidValue", f"{text} gives no label value: {WORD_RULE}")
    return filled


def fill_alert_text(text: str, lookup: Lookup) -> str:
    """Prometheus runs these as Go templates."""
    marked = MarkedText(text)

    def in_action(placeholder: str, _: str, __: str) -> str:
        # The string may be a query or a format in its turn, which no one escape is right for.
        if not re.fullmatch(r"[-\w./]*", value := lookup(placeholder)):
            raise UnfitMatch("InvalidValue", f"inside {{{{ }}}}, $({placeholder}) may hold only letters, digits, -_./")
        return value

    parts = _ACTION.split(marked.text)
    for index, part in enumerate(parts):
        if not marked.is_in(part):
            continue
        if index % 2 == 0:
            parts[index] = literal(marked.fill_plain(part, lookup))
        elif marked.is_in(re.sub(_STRING, "", part)):
            raise BadPlaceholder("a placeholder inside {{ }} must be in quotes: add them, or move it out")
        else:
            parts[index] = marked.fill(part, in_action)
    return "".join(parts)
