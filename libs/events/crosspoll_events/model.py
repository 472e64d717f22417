"""The base of everything that travels on the wire."""

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class Model(BaseModel):
    """A frozen value that is camelCase in JSON and snake_case in Python.

    Unknown fields are ignored, so that a service can read what a newer one wrote.
    """

    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        defer_build=True,
        cache_strings="keys",  # Most values are ids, which only churn the cache.
    )
