from typing import Any

from django import forms
from django.forms.renderers import DjangoTemplates
from django.http import QueryDict
from msgspec.structs import asdict, replace

from summaries_app.backends import AGENT_CLIS, BACKENDS
from summaries_app.backends.base import Backend
from summaries_app.configuration.environment import GENERAL, OFF, VARIABLES
from summaries_app.configuration.models import KEY, NAME, BackendSettings, SummarySettings
from summaries_app.configuration.setup import Setup

BACKEND_CHOICES = [
    ("", "Default: the first user’s own agent CLIs"),
    *((name, backend.label) for name, backend in BACKENDS.items()),
    (OFF, "None: facts only"),
]
HELP = {
    "url": "Leave it empty for the provider’s own. Ollama’s is http://127.0.0.1:11434/v1.",
    "command": "It runs with no shell, reads the prompt on stdin and prints the reply. "
    "{model} and {effort} are filled in.",
    "chunk_chars": "Characters in one call.",
    "concurrency": "Calls at once for a summary.",
    "timeout": "Seconds for one call.",
}


class Names(forms.MultipleChoiceField):
    """The list can change between showing the form and receiving it, so any well-formed name is taken."""

    widget = forms.CheckboxSelectMultiple

    def valid_value(self, value: str) -> bool:
        NAME(value)
        return True


class Renderer(DjangoTemplates):
    field_template_name = "configuration/field.html"


class SettingsForm(forms.Form):
    """Its fields are those that the setup's back end reads."""

    default_renderer = Renderer()

    def __init__(self, setup: Setup, data: QueryDict | None = None) -> None:
        shown = {
            name: f"{value:.10g}" if type(value) is float else value for name, value in asdict(setup).items()
        }
        super().__init__(data, initial={**shown, "key": ""}, label_suffix="")
        self.setup = setup
        self.fields.update(_fields_of(SummarySettings, GENERAL))
        self.fields["backend"] = forms.ChoiceField(label="Back end", choices=BACKEND_CHOICES, required=False)
        if setup.backend in BACKENDS:
            self._add_connection()
            self._add_model()
            self._add_overrides()
        for name, field in self.fields.items():
            field.help_text = field.help_text or HELP.get(name, "")
            if name in setup.fixed:
                field.disabled, field.help_text = True, f"Set by {VARIABLES[name]}."

    @property
    def backend_in_use(self) -> Backend | None:
        return BACKENDS.get(self.setup.backend)

    @property
    def should_discover(self) -> bool:
        """Nothing is asked of a provider's own server until it has been given a key."""
        backend = self.backend_in_use
        if not (backend and backend.lists_models) or self.setup.listed:
            return False
        return "key" not in backend.connection or bool(self.setup.key or self.setup.url)

    def _add_connection(self) -> None:
        reads = BACKENDS[self.setup.backend].connection
        self.fields.update(_fields_of(BackendSettings, tuple(set(reads) - {"key"})))
        if "key" in reads:
            stored = self.setup.key != "" and "key" not in self.setup.fixed
            self.fields["key"] = forms.CharField(
                required=False,
                max_length=4000,
                validators=[KEY],
                widget=forms.PasswordInput({"autocomplete": "new-password"}),
                help_text="One is stored, and is kept unless the URL changes."
                if stored
                else "Never shown again.",
            )
            if stored:
                self.fields["forget_key"] = forms.BooleanField(label="Forget the stored key", required=False)

    def _add_model(self) -> None:
        setup = self.setup
        self.fields.update(_fields_of(BackendSettings, ("model",)))
        unnamed = "Its cheap model" if setup.backend in AGENT_CLIS else "Choose…" if setup.listed else ""
        if setup.listed and "model" not in setup.fixed:
            models = {offer.model: offer.model for offer in setup.listed}
            if setup.model not in models:
                models = {setup.model: f"{setup.model} (not listed)" if setup.model else unnamed, **models}
            self.fields["model"].widget = forms.Select(choices=list(models.items()))
        else:
            self.fields["model"].widget.attrs |= {"list": "built-in-models", "placeholder": unnamed}
        efforts = setup.efforts_of(setup.model)
        unchosen = "The model’s default" if efforts else "—"
        shown = dict.fromkeys([*efforts, *([setup.effort] if setup.effort else [])])
        self.fields["effort"] = forms.CharField(
            required=False,
            max_length=20,
            validators=[NAME],
            widget=forms.Select(
                {"disabled": not efforts}, [("", unchosen), *((each, each) for each in shown)]
            ),
            help_text="Remembered for each model." if efforts else self._why_no_effort(),
        )

    def _why_no_effort(self) -> str:
        if self.setup.backend == "custom":
            return "The command has no {effort} in it."
        backend = BACKENDS[self.setup.backend]
        return f"{self.setup.model if backend.efforts else backend.label} takes no effort setting."

    def _add_overrides(self) -> None:
        setup = self.setup
        models = dict.fromkeys([*(offer.model for offer in setup.offers), *setup.allowed_models])
        efforts = BACKENDS[setup.backend].efforts
        for name, label, values in (
            ("allowed_models", "Models", models),
            ("allowed_efforts", "Efforts", efforts),
        ):
            self.fields[name] = Names(label=label, choices=[(each, each) for each in values], required=False)

    def draft(self) -> Setup:
        """The setup with whatever was entered validly."""
        self.is_valid()
        entered = {name: value for name, value in self.cleaned_data.items() if name not in self.setup.fixed}
        forgotten = entered.pop("forget_key", False) or entered.get("url", self.setup.url) != self.setup.url
        if entered.get("key") == "" and not forgotten:
            del entered["key"]
        elif forgotten and "key" not in self.setup.fixed:
            entered.setdefault("key", "")
        return replace(self.setup, **{**entered, "backend": self.setup.backend})


def _fields_of(model: Any, names: tuple[str, ...]) -> dict[str, Any]:
    """A plain form does not run the model's validators unless its fields carry them."""
    fields = forms.fields_for_model(model, names)
    for name, field in fields.items():
        field.validators = list(model._meta.get_field(name).validators) + field.validators
    return fields
