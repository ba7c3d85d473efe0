"""Lets `extend_schema` take a msgspec Struct wherever it takes a serializer."""

from typing import Any

import msgspec
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import Direction

from sessions_app.api.errors import Error


class StructExtension(OpenApiSerializerExtension):
    target_class = "msgspec.Struct"
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return self.target.__name__

    def get_identity(self, auto_schema: AutoSchema, direction: Direction) -> Any:
        return self.target.__name__

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        _, schemas = msgspec.json.schema_components([self.target], ref_template="#/components/schemas/{name}")
        own = schemas.pop(self.target.__name__)
        for name, schema in schemas.items():
            known = auto_schema.registry._components.get((name, ResolvedComponent.SCHEMA))
            if known and known.schema not in (None, schema):
                raise TypeError(f"Two different types in the API are both named {name}.")
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, object=name)
            auto_schema.registry.register_on_missing(component)
        return own


class Schema(AutoSchema):
    def _get_response_bodies(self, direction: Direction = "response") -> dict[str, Any]:
        error = self._get_response_for_code(Error, "4XX", ["application/json"], direction)
        return {**super()._get_response_bodies(direction), "4XX": error}
