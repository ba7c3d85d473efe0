from typing import Any

import msgspec
from django.db import models
from django.utils.module_loading import import_string


class StructField(models.Field):
    """A jsonb column that holds a msgspec value, named by the dotted path of its type."""

    def __init__(self, value_type: str, *args: Any, **kwargs: Any) -> None:
        self.value_type = value_type
        self.decoder = msgspec.json.Decoder(import_string(value_type))
        super().__init__(*args, **{**kwargs, "editable": False})

    def deconstruct(self) -> tuple[Any, ...]:
        name, path, args, kwargs = super().deconstruct()
        del kwargs["editable"]
        return name, path, [self.value_type, *args], kwargs

    def db_type(self, connection: Any) -> str:
        return "jsonb"

    def from_db_value(self, value: str | None, expression: Any, connection: Any) -> Any:
        return None if value is None else self.decoder.decode(value)

    def to_python(self, value: Any) -> Any:
        return self.decoder.decode(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj)) or "null"
