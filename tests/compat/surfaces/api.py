"""The OpenAPI document: routes, parameters, and the shapes of requests and responses."""

import json

from fastapi import FastAPI

from crosspoll_common.health import health_routes
from crosspoll_gateway.routes import ROUTES
from tests.compat.promises import ITSELF, Promise


def promises():
    app = FastAPI()
    app.include_router(health_routes(None, ()))
    for routes in ROUTES:
        app.include_router(routes, prefix="/v1")
    return promises_of(app.openapi())


def promises_of(document):
    models = document.get("components", {}).get("schemas", {})
    requests, responses = _Shapes(models, "request"), _Shapes(models, "response")
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            for parameter in operation.get("parameters", ()):
                name = f"{parameter['in']} {parameter['name']}"
                yield from requests.of(route, name, parameter["schema"])
                if parameter.get("required") and parameter["in"] != "path":
                    yield Promise(route, ITSELF, f"needs {name}")
            body = operation.get("requestBody", {})
            yield from requests.of_content(route, "body", body)
            if body.get("required"):
                yield Promise(route, ITSELF, "needs body")
            for status, response in operation["responses"].items():
                if status != "422":  # FastAPI lists it for any route that has a parameter.
                    yield Promise(route, status)
                    yield from responses.of_content(route, status, response)


class _Shapes:
    """A request may come to accept more, and a response may come to be more certain."""

    def __init__(self, models, direction):
        self._models, self._direction, self._listed = models, direction, set()
        self._is_request = direction == "request"

    def of_content(self, route, part, message):
        for kind, content in message.get("content", {}).items():
            name = part if kind == "application/json" else f"{part} {kind}"
            yield from self.of(route, name, content.get("schema", {}))

    def of(self, thing, part, schema):
        yield Promise(thing, part)
        for option in self._options(schema):
            kind = option["title"] if "properties" in option else option.get("type", "any")
            yield Promise(thing, part, kind if self._is_request else f"can be {kind}")
            values = [option["const"]] if "const" in option else option.get("enum", ())
            yield from (Promise(thing, part, json.dumps(value)) for value in values)
            if values and self._is_request:
                yield Promise(thing, part, "needs one of these")
            for inner, ending in (("items", "[]"), ("additionalProperties", "{}")):
                if isinstance(option.get(inner), dict):
                    yield from self.of(thing, part + ending, option[inner])
            if "properties" in option and id(option) not in self._listed:
                self._listed.add(id(option))
                yield from self._fields(f"{self._direction} {kind}", option)

    def _fields(self, model, schema):
        yield Promise(model)
        for name, field in schema["properties"].items():
            yield from self.of(model, name, field)
        for name in schema.get("required", ()):
            if self._is_request:
                yield Promise(model, ITSELF, f"needs {name}")
            else:
                yield Promise(model, name, "always")

    def _options(self, schema):
        if "$ref" in schema:
            return self._options(self._models[schema["$ref"].rpartition("/")[2]])
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return [each for option in options for each in self._options(option)]
        return [schema]
