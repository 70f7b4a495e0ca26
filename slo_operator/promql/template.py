"""A user's own PromQL, which may hold {{window}}."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby

from slo_operator.api.labels import is_among
from slo_operator.api.names import WINDOW_PLACEHOLDER
from slo_operator.promql import tree
from slo_operator.promql.fallbacks import may_answer_without_series, series_behind_fallback, without_nan_verdict
from slo_operator.promql.parser import parse
from slo_operator.promql.selector import Selector
from slo_operator.promql.tokens import PromQLError, Token, check_shape, significant, split, tokenize, unquote
from slo_operator.promql.tree import Matcher
from slo_operator.times import format_duration

_CanonicalToken = str | list[str]
"""A string's value is in a list, which tells it from a name."""


@dataclass(frozen=True)
class Template:
    """The author's text is what is sent, unless matchers were added. An opaque template has no tree."""

    _between_windows: tuple[str, ...]
    root: tree.Node | None = field(compare=False, repr=False)

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(text: str, *, opaque: bool = False) -> Template:
        """Check a query. With opaque, only its brackets and quotes are checked, so MetricsQL passes."""
        tokens = tokenize(text)
        if opaque:
            check_shape(tokens)
            return Template(_split_at_windows(tokens), None)
        root = parse(tokens)
        result = tree.unwrapped(root)
        if isinstance(result, tree.String):
            raise PromQLError("the query gives a string, not numbers: remove the quotes around it")
        if isinstance(result, tree.Ranged) and result.range:
            raise PromQLError("the query gives a range: wrap it in a function, such as increase() or avg_over_time()")
        return Template(_split_at_windows(tokens), root)

    @property
    def has_window(self) -> bool:
        return len(self._between_windows) > 1

    @property
    def is_scalar(self) -> bool:
        return self.root is not None and tree.is_scalar(self.root)

    def over(self, seconds: float) -> str:
        """Return an instant vector query over this many seconds. It is safe to wrap in parentheses."""
        query = format_duration(seconds).join(self._between_windows)
        return f"vector({query})" if self.is_scalar else query

    def where(self, *matchers: Matcher) -> Template:
        """Add matchers to every selector."""
        if not matchers:
            return self
        if self.root is None:
            raise PromQLError("matchers cannot be added to a query that is passed through unparsed: write them into it")

        def narrow(node: tree.Node) -> tree.Node:
            if not isinstance(node, tree.VectorSelector):
                return node
            return replace(node, matchers=tuple(dict.fromkeys((*node.matchers, *matchers))))

        root = tree.rewrite(self.root, narrow)
        return Template(_split_at_windows(split(str(root))), root)

    def selectors(self) -> tuple[Selector, ...]:
        """Return each distinct selector, in the order of the text. An opaque template shows none."""
        return _distinct(tree.series_in(self.root)) if self.root else ()

    def named_selectors(self) -> tuple[Selector, ...]:
        """Return the selectors of one metric each. An opaque template shows them if it is PromQL."""
        return tuple(one for one in _distinct(tree.series_in(root)) if one.name) if (root := self._as_promql()) else ()

    def selectors_behind_fallback(self) -> tuple[Selector, ...]:
        """Return the selectors that carry the query's value, if it answers even without them."""
        return _distinct(series_behind_fallback(root)) if (root := self._as_promql()) else ()

    @property
    def may_answer_without_series(self) -> bool:
        root = self._as_promql()
        return root is not None and may_answer_without_series(root)

    def without_nan_verdicts(self) -> Template:
        """Return the query with `bool` comparisons that say nothing of NaN. One that is not PromQL stays as it is."""
        root = self._as_promql()
        if root is None or (changed := tree.rewrite(root, without_nan_verdict)) == root:
            return self
        return Template(_split_at_windows(split(str(changed))), changed)

    def _as_promql(self) -> tree.Node | None:
        try:
            return self.root or Template.parse(str(self)).root
        except PromQLError:
            return None

    def canonical(self) -> str:
        """Return a form without layout, quote style or matcher order. It keys stored ledgers: never change it."""
        tokens = _with_sorted_matchers([_canonical(token) for token in significant(split(str(self)))])
        return json.dumps(tokens, separators=(",", ":"))

    def __str__(self) -> str:
        return WINDOW_PLACEHOLDER.join(self._between_windows)


def _distinct(series: list[tree.VectorSelector]) -> tuple[Selector, ...]:
    return tuple(dict.fromkeys(Selector(one.name, one.matchers) for one in series))


def _split_at_windows(tokens: tuple[Token, ...]) -> tuple[str, ...]:
    texts = [""]
    for kind, text in tokens:
        if kind == "window":
            texts.append("")
        else:
            texts[-1] += text
    texts[0] = texts[0].lstrip()
    texts[-1] = texts[-1].rstrip()
    return tuple(texts)


def _with_sorted_matchers(tokens: list[_CanonicalToken]) -> list[_CanonicalToken]:
    done: list[_CanonicalToken] = []
    opened = 0
    for token in tokens:
        # MetricsQL has alternatives within the braces, and there the order has a meaning.
        if token == "}" and "or" not in done[opened:]:
            matchers = [list(run) for is_comma, run in groupby(done[opened:], lambda one: one == ",") if not is_comma]
            done[opened:] = [one for matcher in sorted(matchers, key=json.dumps) for one in (",", *matcher)][1:]
        done.append(token)
        if token == "{":
            opened = len(done)
    return done


def _canonical(token: Token) -> _CanonicalToken:
    try:
        return [unquote(token.text)] if token.kind == "string" else token.text
    except PromQLError:
        # MetricsQL takes escapes that PromQL does not.
        return token.text


@dataclass(frozen=True)
class Confinement:
    """Each namespace reads only the series that have its name in this label."""

    label: str
    excepted: tuple[str, ...] = ()
    """Names or globs."""


@dataclass(frozen=True)
class Dialect:
    """How a datasource wants its queries."""

    opaque: bool = False
    """Pass queries through unparsed, as MetricsQL needs."""
    matchers: tuple[Matcher, ...] = ()
    """Added to every selector."""
    confinements: tuple[Confinement, ...] = ()

    def confining(self, namespace: str) -> tuple[Matcher, ...]:
        own = (one for one in self.confinements if not is_among(namespace, one.excepted))
        return tuple(dict.fromkeys(Matcher(one.label, "=", namespace) for one in own))

    def of(self, namespace: str) -> Dialect:
        """Return it with the matchers of this namespace. What cannot be parsed cannot be confined."""
        if not (own := self.confining(namespace)):
            return self
        return replace(self, opaque=False, matchers=tuple(dict.fromkeys((*self.matchers, *own))))

    def run_on(self, ruler: Dialect) -> Dialect:
        """Return that of rules which another datasource runs. They stay confined."""
        return replace(ruler, confinements=tuple(dict.fromkeys((*self.confinements, *ruler.confinements))))

    @property
    def scope(self) -> str:
        """The matchers as one text, whatever their order."""
        return ",".join(sorted(map(str, self.matchers)))


PROMQL = Dialect()
