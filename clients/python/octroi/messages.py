"""The requests of octroi.v1.DecisionService in their JSON form. The proto file documents each field."""

from typing import Any, Literal, Required, TypedDict

JsonObject = dict[str, Any]
Status = Literal["ok", "error", "not_run"]


class Subject(TypedDict, total=False):
    id: Required[str]
    type: str
    roles: list[str]
    tenant: str
    agent: str
    properties: JsonObject


class Identity(TypedDict, total=False):
    """Both may be left out when the client's token is bound to a subject."""

    subject: Subject
    subjectToken: str


class Action(TypedDict, total=False):
    name: Required[str]
    method: str
    arguments: JsonObject
    pin: str


class Resource(TypedDict, total=False):
    type: str
    id: str
    tenant: str
    sensitivity: Literal["public", "internal", "confidential", "critical"]
    properties: JsonObject


class Environment(TypedDict, total=False):
    server: str
    session: str
    properties: JsonObject
    cwd: str
    home: str
    resolved: dict[str, list[str]]


class DecideRequest(Identity, total=False):
    action: Required[Action]
    resource: Resource
    environment: Environment
    requestId: str
    idempotencyKey: str
    traceparent: str


class CompleteRequest(TypedDict, total=False):
    decisionId: Required[str]
    status: Required[Status]
    executor: str
    result: Any
    requestId: str


class ScreenRequest(TypedDict, total=False):
    """Holds `text` or `result`."""

    text: str
    result: Any
    decisionId: str
    server: str


class FilterToolsRequest(Identity, total=False):
    environment: Environment
    method: str
    tools: list[JsonObject]
