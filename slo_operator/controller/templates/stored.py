"""What is kept of templates, workloads and namespaces."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from pydantic import ValidationError

from slo_operator.api.template import TemplateSpec, TemplateStatus
from slo_operator.core.indicators.fields import Dialect
from slo_operator.core.problems import InvalidSpec, Mistake
from slo_operator.core.templates.placeholders import Workload
from slo_operator.core.templates.rendering import CompiledTemplate, compile_template
from slo_operator.core.validation.mistakes import mistakes_in
from slo_operator.kube.objects import Key, Raw, version_of
from slo_operator.kube.statuses import status_in
from slo_operator.prometheus.datasource import Datasources

log = logging.getLogger(__name__)

# It is the whole manifest, which is large and may hold secrets.
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


@dataclass(frozen=True, slots=True)
class StoredWorkload:
    uid: str
    version: int
    workload: Workload

    @classmethod
    def of(cls, raw: Raw) -> StoredWorkload:
        metadata = raw["metadata"]
        annotations = {k: v for k, v in (metadata.get("annotations") or {}).items() if k != _LAST_APPLIED}
        return cls(metadata["uid"], version_of(raw), Workload(*Key.of(raw), metadata.get("labels") or {}, annotations))


@dataclass(frozen=True, slots=True)
class StoredTemplate:
    name: str
    uid: str
    version: int
    generation: int
    is_deleting: bool
    spec: Raw
    status: TemplateStatus

    @classmethod
    def of(cls, raw: Raw) -> StoredTemplate:
        metadata = raw["metadata"]
        return cls(
            metadata["name"],
            metadata["uid"],
            version_of(raw),
            metadata["generation"],
            "deletionTimestamp" in metadata,
            raw.get("spec") or {},
            status_in(raw, TemplateStatus),
        )

    def compiled(self, datasources: Datasources) -> CompiledTemplate | InvalidSpec:
        try:
            spec = TemplateSpec.model_validate(self.spec)
            # The datasource may be a placeholder, or another shard's. Each SLO is compiled again with its own.
            datasource = datasources.by_name.get(spec.template.spec.datasource)
            return compile_template(self.name, spec, datasource.dialect if datasource else Dialect(opaque=True))
        except ValidationError as error:
            return InvalidSpec(mistakes_in(error, TemplateSpec, ("spec",)))
        except InvalidSpec as error:
            return error
        except Exception:
            # Otherwise the template's earlier generation would stay in force, unnoticed.
            log.exception("Compiling the template %s crashed", self.name)
            return InvalidSpec([Mistake((), "The operator failed to compile it. Its log has the cause.")])
