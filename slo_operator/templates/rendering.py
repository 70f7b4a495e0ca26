"""The SLO that a template gives a workload."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from slo_operator.api import names
from slo_operator.api.labels import WORD_RULE, is_label_key, selects
from slo_operator.api.objective import ObjectiveSpec, ServiceLevelObjective
from slo_operator.api.template import PatternMetadata, TemplateSpec
from slo_operator.api.wire import Metadata
from slo_operator.mistakes import mistakes_in, show
from slo_operator.objective import compile_objective
from slo_operator.problems import FieldPath, InvalidSpec, Mistake
from slo_operator.promql.template import Dialect
from slo_operator.templates.placeholders import (
    BadPlaceholder,
    Lookup,
    UnfitMatch,
    Workload,
    fill_alert_text,
    fill_label,
    fill_query,
    fill_selected_label,
    fill_text,
)

PATTERN = ("spec", "template")
NO_SLO = "none"
_QUERY_FIELDS = ("metricQuery", "total", "errors", "good", "histogram", "metric", "query")

Filler = Callable[[str, Lookup], str]


@dataclass(frozen=True, slots=True)
class CompiledTemplate:
    name: str
    spec: TemplateSpec

    def selects(self, workload: Workload, namespace_labels: Mapping[str, str]) -> bool:
        match = self.spec.match
        return selects(match.selector, workload.labels) and selects(match.namespace_selector, namespace_labels)

    @property
    def reads_namespaces(self) -> bool:
        selector = self.spec.match.namespace_selector
        return bool(selector and (selector.match_labels or selector.match_expressions))

    @property
    def target_annotation(self) -> str:
        return names.TARGET_ANNOTATION_PREFIX + self.name

    def slo_name(self, workload_name: str) -> str:
        return names.shorten(f"{workload_name}-{self.name}", names.MAX_NAME_LENGTH)

    def is_declined_by(self, workload: Workload) -> bool:
        return workload.annotations.get(self.target_annotation, "").strip().lower() == NO_SLO

    def labels_for(self, workload: Workload) -> dict[str, str]:
        """Raises UnfitMatch."""
        labels = (self.spec.template.metadata or PatternMetadata()).labels or {}
        filled = {key: fill_label(text, workload.value_of) for key, text in labels.items()}
        return filled | {names.TEMPLATE_LABEL: self.name}

    def render(self, workload: Workload) -> ServiceLevelObjective:
        """Raises UnfitMatch."""
        pattern = _filled(self.spec.template.to_wire(), lambda path, text: _filler(path)(text, workload.value_of))
        if (target := workload.annotations.get(self.target_annotation)) is not None:
            pattern["spec"]["target"] = self._target(target)
        try:
            spec = ObjectiveSpec.model_validate(pattern["spec"])
        except ValidationError as error:
            raise UnfitMatch("InvalidSLO", str(InvalidSpec(mistakes_in(error, ObjectiveSpec, ("spec",))))) from None
        metadata = Metadata(
            name=self.slo_name(workload.name),
            namespace=workload.namespace,
            labels=self.labels_for(workload),
            annotations=pattern.get("metadata", {}).get("annotations", {}),
        )
        return ServiceLevelObjective(metadata=metadata, spec=spec)

    def _target(self, text: str) -> float:
        number = text.strip()
        try:
            target = float(number.removesuffix("%"))
        except ValueError:
            target = 0
        # Below 1 a target is a ratio, so 0.5% would be read as 50 %.
        if not 0 < target < 100 or target == 1 or (target < 1 and number.endswith("%")):
            fix = f'write a percentage such as "99.9", or {NO_SLO}'
            raise UnfitMatch("InvalidTarget", f"its annotation {self.target_annotation} is {show(text)}: {fix}")
        return target


def compile_template(name: str, spec: TemplateSpec, dialect: Dialect) -> CompiledTemplate:
    """Raises InvalidSpec for the mistakes that every match would have. It finds them by filling in samples."""
    mistakes: list[Mistake] = []
    depends_on_values: set[FieldPath] = set()

    def sample(path: FieldPath, text: str) -> str:
        fill = _filler(path)
        if fill is fill_text and "$(" in text:
            depends_on_values.add(path)
        elif path[-1] == "histogram" and "$(" in text.partition("{")[0]:
            depends_on_values.add((*path[:-1], "threshold"))  # Its unit is the end of the histogram's name.
        try:
            return fill_query(text, lambda _: "x", lambda _: "1") if fill is fill_query else fill(text, lambda _: "x")
        except (BadPlaceholder, UnfitMatch) as error:
            mistakes.append(Mistake(path, str(error)))
            return text

    pattern = _filled(spec.template.to_wire(), sample)
    for part, entries in pattern.get("metadata", {}).items():
        for key in entries:
            if not is_label_key(key if part == "labels" else key.lower()):
                mistakes.append(Mistake(("metadata", part, key), f"is no valid key: {WORD_RULE}"))
    reported = depends_on_values | {mistake.path for mistake in mistakes}
    mistakes += [mistake for mistake in _spec_mistakes(pattern["spec"], dialect) if mistake.path not in reported]
    if mistakes:
        raise InvalidSpec(Mistake((*PATTERN, *mistake.path), mistake.message) for mistake in mistakes)
    return CompiledTemplate(name, spec)


def _spec_mistakes(written: dict[str, Any], dialect: Dialect) -> list[Mistake]:
    try:
        spec = ObjectiveSpec.model_validate(written)
        compile_objective(
            ServiceLevelObjective(metadata=Metadata(name="sample"), spec=spec), replace(dialect, confinements=())
        )
    except ValidationError as error:
        return mistakes_in(error, ObjectiveSpec, ("spec",))
    except InvalidSpec as error:
        return list(error.mistakes)
    return []


def _filled(value: Any, fill: Callable[[FieldPath, str], str], path: FieldPath = ()) -> Any:
    if isinstance(value, dict):
        return {key: _filled(child, fill, (*path, key)) for key, child in value.items()}
    if isinstance(value, list):
        return [_filled(child, fill, (*path, index)) for index, child in enumerate(value)]
    return fill(path, value) if isinstance(value, str) else value


def _filler(path: FieldPath) -> Filler:
    match path:
        case ("metadata", "labels", _):
            return fill_label
        case ("spec", "alerting", *_, "labels" | "annotations", _):
            return fill_alert_text
        case ("spec", *_, "matchLabels", _):
            return fill_selected_label
        case ("spec", *_, name) if name in _QUERY_FIELDS:
            return fill_query
    return fill_text
