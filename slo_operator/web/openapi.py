"""The JSON API's parameters, and its OpenAPI description, which is made from them."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from slo_operator import __version__
from slo_operator.api import names
from slo_operator.api.labels import parse_selector
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.gate import Minimums, Verdict
from slo_operator.times import parse_moment

MOST_ITEMS = 500


class BadParameter(Exception):
    """Its message names the parameter and the fix."""


def _is_selector(text: str) -> str:
    parse_selector(text)
    return text


Namespace = Annotated[str, Field(pattern="^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$")]
LabelSelector = Annotated[str, Field(max_length=2048), AfterValidator(_is_selector)]
Moment = Annotated[int | None, BeforeValidator(parse_moment, json_schema_input_type=str)]
Number = Annotated[float, Field(allow_inf_nan=False)]
# As a flag on a command line: `?notBurning` alone means true.
Flag = Annotated[bool, BeforeValidator(lambda text: text or "true", json_schema_input_type=bool)]


class Parameters(BaseModel):
    # A misspelt minimum must not open a gate.
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", frozen=True, use_attribute_docstrings=True)

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        given: dict[str, str] = {}
        for name, value in pairs:
            if name != "name" and given.get(name, value) != value:
                raise BadParameter(f"{name[:64]}: is given twice")
            given[name] = f"{given[name]},{value}" if name == "name" and name in given else value
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first, known = error.errors()[0], ", ".join(str(field.alias) for field in cls.model_fields.values())
            why = (
                f"no such parameter; there are {known or 'none'}"
                if first["type"] == "extra_forbidden"
                else first["msg"]
            )
            where = f"{str(first['loc'][0])[:64]}: " if first["loc"] else ""
            raise BadParameter(f"{where}{why.removeprefix('Value error, ')}"[:400]) from None


class Selection(Parameters):
    namespace: Namespace = ""
    """Only the SLOs of this namespace."""
    label_selector: LabelSelector = ""
    """Only those with these labels, as kubectl takes them."""


class ListParameters(Selection):
    limit: Annotated[int, Field(ge=1, le=MOST_ITEMS)] = 100
    """At most this many. A page of large SLOs has fewer."""
    after: Annotated[str, Field(alias="continue", pattern="^([-a-z0-9]+/[-.a-z0-9]+)?$")] = ""
    """The metadata.continue of the page before."""


class HistoryParameters(Parameters):
    start: Annotated[Moment, Field(alias="from")] = None
    """Such as 2026-11-01T00:00:00Z, 2026-11-01, now-7d or Unix seconds. The default is the window's start."""
    end: Annotated[Moment, Field(alias="to")] = None
    """The default is now."""


class GateParameters(Selection):
    name: Annotated[str, Field(max_length=8192)] = ""
    """The SLOs to judge, separated by commas. The default is all that are selected."""
    min_budget: Annotated[Number, Field(le=100)] = 0
    """The percentage of the budget that must be left. Below 0 allows overspending."""
    min_coverage: Annotated[Number, Field(ge=0, le=100)] | None = None
    """The percentage of the window that must have data. The default is 90% of the time since its first data."""
    max_burn_rate: Annotated[Number, Field(ge=0)] | None = None
    """Closes the gate above this burn rate."""
    not_burning: Flag = False
    """Closes the gate while Burning is True."""
    each_group: Flag = False
    """Closes the gate if any group fails the other tests."""

    @model_validator(mode="after")
    def _names_have_a_namespace(self) -> Self:
        if self.name and not self.namespace:
            raise ValueError("name: needs namespace as well")
        return self

    @property
    def minimums(self) -> Minimums:
        return Minimums(self.min_budget, self.min_coverage, self.max_burn_rate, self.not_burning, self.each_group)


PREFIX = "/api/v1"

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_TIME = _TEXT | {"format": "date-time"}
_VERDICT: Schema = {"enum": [verdict.value for verdict in Verdict]}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _object(*required: str, **properties: Schema) -> Schema:
    return {"type": "object", "required": list(required), "properties": properties}


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _answer(description: str, schema: Schema) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _operation(
    name: str, summary: str, query: type[Parameters], answers: dict[str, Schema], *, is_of_one: bool = False
) -> Schema:
    parameters = [
        {"name": part, "in": "path", "required": True, "schema": _TEXT} for part in ("namespace", "name") * is_of_one
    ]
    for field, schema in query.model_json_schema()["properties"].items():
        parameters.append({"name": field, "in": "query", "description": schema.pop("description"), "schema": schema})
    errors = {
        "400": "A parameter is wrong.",
        "401": "The caller is not signed in.",
        "503": "It cannot be told just now.",
    } | ({"404": "There is none."} if is_of_one else {})
    responses = {status: _answer(meaning, _named("Error")) for status, meaning in errors.items()} | answers
    return {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}


@cache
def openapi() -> Schema:
    slo = ServiceLevelObjective.model_json_schema(ref_template="#/components/schemas/{model}")
    counts = {side: {"type": "number"} for side in ("bad", "total")}
    covered = {"type": "integer", "description": "The seconds that have data. 0 is unknown, not good."}
    hour = _object("start", "bad", "total", "covered", start=_TIME, covered=covered, **counts)
    judged = _object(
        "metadata",
        "gate",
        metadata={"type": "object"},
        gate=_object("verdict", "reason", verdict=_VERDICT, reason=_TEXT),
    )
    schemas = slo.pop("$defs") | {
        names.SLO.name: slo,
        "List": _object("items", items=_list(_named(names.SLO.name)), metadata=_object(**{"continue": _TEXT})),
        "History": _object("hours", "through", hours=_list(hour), through=_TIME),
        "Gate": _object("verdict", "items", verdict=_VERDICT, items=_list(judged), omitted={"type": "integer"}),
        "Error": _object("error", error=_TEXT),
    }
    by_status = {
        "200": _answer("Open.", _named("Gate")),
        "409": _answer("Closed.", _named("Gate")),
        "503": _answer("Unknown, or the operator is not ready.", {"anyOf": [_named("Gate"), _named("Error")]}),
    }
    check = "Whether a release may go ahead, as the HTTP status. A caller that is not signed in gets only that."
    body = {
        "description": "Parameters, by themselves or under metadata.",
        "content": {"application/json": {"schema": {"type": "object"}}},
    }
    paths = {
        "/slos": {
            "get": _operation(
                "list", "The SLOs, a page at a time.", ListParameters, {"200": _answer("A page.", _named("List"))}
            )
        },
        "/slos/{namespace}/{name}": {
            "get": _operation(
                "get", "One SLO.", Parameters, {"200": _answer("The SLO.", _named(names.SLO.name))}, is_of_one=True
            )
        },
        "/slos/{namespace}/{name}/history": {
            "get": _operation(
                "history",
                "Its counts by the hour, maintenance included.",
                HistoryParameters,
                {"200": _answer("The hours.", _named("History"))},
                is_of_one=True,
            )
        },
        "/gate": {
            "get": _operation(
                "gate",
                "Whether a release may go ahead.",
                GateParameters,
                {"200": _answer("The verdict.", _named("Gate"))},
            )
        },
        "/gate/check": {
            "get": _operation("check", check, GateParameters, by_status),
            "post": _operation("postCheck", check, GateParameters, by_status) | {"requestBody": body},
        },
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": names.OPERATOR, "version": __version__},
        "paths": {PREFIX + path: operations for path, operations in paths.items()},
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}],
    }
