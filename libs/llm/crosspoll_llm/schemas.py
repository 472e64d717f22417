"""An answer's JSON Schema, in the dialect that a provider can hold a model to."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

_ANTHROPIC_KEYWORDS = {
    *("$defs", "$ref", "type", "anyOf", "enum", "const", "title", "description"),
    *("properties", "required", "additionalProperties", "items"),
}
_ANTHROPIC_FORMATS = {
    *("date", "time", "date-time", "duration"),
    *("email", "hostname", "uri", "ipv4", "ipv6", "uuid"),
}


def for_openai(output: type[BaseModel]) -> Schema:
    """Strict mode has no optional or unknown fields, and allows nothing beside a reference."""
    schema = output.model_json_schema()
    return _everywhere(partial(_strict, schema.get("$defs", {})), schema)


def for_anthropic(output: type[BaseModel]) -> Schema:
    """Most limits cannot be enforced there, so the model is told of them in words."""
    return _everywhere(_with_limits_in_words, output.model_json_schema())


def _strict(definitions: dict[str, Schema], node: Schema) -> Schema:
    if "$ref" in node and len(node) > 1:
        node = definitions[node["$ref"].removeprefix("#/$defs/")] | _without(node, "$ref")
    if node.get("default", ...) is None:
        node = _without(node, "default")
    if "properties" in node:
        node = node | {"required": list(node["properties"]), "additionalProperties": False}
    return node


def _with_limits_in_words(node: Schema) -> Schema:
    kept = {keyword: value for keyword, value in node.items() if _anthropic_takes(keyword, value)}
    if limits := ", ".join(f"{key}: {value}" for key, value in _without(node, *kept).items()):
        kept["description"] = f"{node.get('description', '')}\n\n{{{limits}}}".lstrip()
    if "properties" in kept:
        kept["additionalProperties"] = False
    return _without(kept, "type") if kept.keys() & {"enum", "const"} else kept


def _anthropic_takes(keyword: str, value: Any) -> bool:
    match keyword:
        case "format":
            return value in _ANTHROPIC_FORMATS
        case "minItems":
            return value in (0, 1)
    return keyword in _ANTHROPIC_KEYWORDS


def _everywhere(rewrite: Callable[[Schema], Schema], node: Schema) -> Schema:
    node, descend = dict(rewrite(node)), partial(_everywhere, rewrite)
    for keyword in node.keys() & {"$defs", "properties"}:
        node[keyword] = {name: descend(child) for name, child in node[keyword].items()}
    if "anyOf" in node:
        node["anyOf"] = [descend(child) for child in node["anyOf"]]
    if "items" in node:
        node["items"] = descend(node["items"])
    return node


def _without(node: Schema, *keywords: str) -> Schema:
    return {keyword: value for keyword, value in node.items() if keyword not in keywords}
