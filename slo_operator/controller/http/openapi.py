"""The OpenAPI description of the JSON API."""

from __future__ import annotations

from functools import cache
from typing import Any

from slo_operator import __version__
from slo_operator.api import names
from slo_operator.api.objective import ServiceLevelObjective
from slo_operator.controller.http.api_parameters import GateParameters, HistoryParameters, ListParameters, Parameters
from slo_operator.core.gate import Verdict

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
    errors = {"400": "A parameter is wrong.", "503": "It cannot be told just now."} | (
        {"404": "There is none."} if is_of_one else {}
    )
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
    check = "Whether a release may go ahead, as the HTTP status."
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
        "components": {"schemas": schemas},
    }
