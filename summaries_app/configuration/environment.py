"""The variables that override the settings page, checked by the page's own rules."""

import os
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from summaries_app.backends import BACKENDS
from summaries_app.backends.base import UnusableSetting
from summaries_app.configuration.models import KEY, NAME, BackendSettings, SummarySettings

OFF = "none"
VARIABLES = {
    "backend": "CATCHUP_MODEL_BACKEND",
    "model": "CATCHUP_MODEL",
    "effort": "CATCHUP_MODEL_EFFORT",
    "url": "CATCHUP_MODEL_URL",
    "key": "CATCHUP_MODEL_KEY",
    "command": "CATCHUP_MODEL_COMMAND",
    "chunk_chars": "CATCHUP_MODEL_CHUNK_CHARS",
    "concurrency": "CATCHUP_MODEL_CONCURRENCY",
    "timeout": "CATCHUP_MODEL_TIMEOUT",
    "hub_usd": "CATCHUP_BUDGET_HUB_USD",
    "person_usd": "CATCHUP_BUDGET_PERSON_USD",
    "hub_tokens": "CATCHUP_BUDGET_HUB_TOKENS",
    "person_tokens": "CATCHUP_BUDGET_PERSON_TOKENS",
}
BUDGETS = ("hub_usd", "person_usd", "hub_tokens", "person_tokens")
GENERAL = ("backend", "chunk_chars", "concurrency", "timeout", *BUDGETS)
_COLUMNS = {field.name: field for field in (*BackendSettings._meta.fields, *SummarySettings._meta.fields)}
_OTHERS = {
    "backend": forms.ChoiceField(
        choices=[(name, name) for name in (*BACKENDS, OFF)],
        error_messages={"invalid_choice": f"%(value)s is not one of {', '.join(BACKENDS)} or {OFF}."},
    ),
    "effort": forms.CharField(validators=[NAME]),
    "key": forms.CharField(validators=[KEY]),
}


def read() -> dict[str, Any]:
    """By setting. An empty variable counts as unset, which is how Compose passes one on."""
    values = {}
    for setting, variable in VARIABLES.items():
        if text := os.environ.get(variable, "").strip():
            try:
                values[setting] = _parse(setting, text)
            except ValidationError as error:
                raise UnusableSetting(f"{variable}: {' '.join(error.messages)}") from None
    return values


def _parse(setting: str, text: str) -> Any:
    if setting in BUDGETS and text == OFF:
        return None
    if setting in _OTHERS:
        return _OTHERS[setting].clean(text)
    column = _COLUMNS[setting]
    field = column.formfield()
    assert field
    return column.clean(field.clean(text), None)
