from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from catchup.hub.home.briefing import Briefing, Group
from config import limits
from sessions_app.models import Person, Session, State

MAX_PAGE = 10_000
# The menus offer the projects and agents of this many latest sessions. The URL takes any.
MENU_SESSIONS = 1000
SCOPES = [("mine", "Mine"), ("team", "Team")]


class Filters(forms.Form):
    """A page's query string. The page names a bad value, and carries on without it."""

    page = forms.IntegerField(required=False, min_value=1, max_value=MAX_PAGE)

    def __init__(self, query: QueryDict, person: Person) -> None:
        super().__init__(query)
        self.person = person

    @cached_property
    def chosen(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}

    @property
    def number(self) -> int:
        return self.chosen.get("page", 1)


class SessionFilters(Filters):
    project = forms.CharField(required=False, max_length=limits.MAX_QUERY_CHARS)
    agent = forms.CharField(required=False, max_length=limits.MAX_QUERY_CHARS)

    @cached_property
    def narrowing(self) -> dict[str, str]:
        return {name: self.chosen[name] for name in ("project", "agent") if name in self.chosen}

    @cached_property
    def menus(self) -> dict[str, list[str]]:
        latest = Session.objects.visible_to(self.person).listed().values("id")[:MENU_SESSIONS]
        pairs = [*Session.objects.filter(id__in=latest).values("project", "agent").distinct(), self.chosen]
        return {
            name: sorted({value for pair in pairs if (value := pair.get(name))}, key=str.casefold)
            for name in ("project", "agent")
        }


class HomeFilters(SessionFilters):
    scope = forms.ChoiceField(required=False, choices=SCOPES)
    state = forms.ChoiceField(required=False, choices=State.choices)
    group = forms.TypedChoiceField(required=False, choices=Group.choices, coerce=Group)

    def briefing(self) -> Briefing:
        sessions = Session.objects.filter(**self.narrowing)
        if self.chosen.get("scope") == "mine":
            sessions = sessions.filter(owner=self.person)
        if state := self.chosen.get("state"):
            sessions = sessions.in_state(state)
        return Briefing(self.person, sessions)


class InboxFilters(Filters):
    scope = forms.ChoiceField(required=False, choices=SCOPES)
    tab = forms.ChoiceField(required=False, choices=[("snoozed", "Snoozed"), ("closed", "Closed")])
