"""Lets staff inspect the events that they may see, and change nothing."""

from contextlib import suppress
from functools import cached_property
from typing import Any
from uuid import UUID

import msgspec
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from events_app.models import Event
from events_app.values import SOURCE_KINDS, EventType
from sessions_app.access import caller
from sessions_app.admin import ReadOnly
from sessions_app.models import Session

RECENT_SESSIONS = 15


class CappedPaginator(Paginator):
    @cached_property
    def count(self) -> int:
        return self.object_list.capped_count()  # type: ignore[attr-defined]


class TypeFilter(admin.SimpleListFilter):
    """Django's own filter would read the whole table to list the types."""

    title = "type"
    parameter_name = "event_type"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(each, each) for each in EventType]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Event]) -> QuerySet[Event]:
        return queryset.filter(event_type=self.value()) if self.value() else queryset


class SourceFilter(admin.SimpleListFilter):
    title = "source"
    parameter_name = "source_kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(kind, kind) for kind in dict.fromkeys(SOURCE_KINDS.values())]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Event]) -> QuerySet[Event]:
        provenances = [provenance for provenance, kind in SOURCE_KINDS.items() if kind == self.value()]
        return queryset.filter(provenance__in=provenances) if self.value() else queryset


class SessionFilter(admin.RelatedFieldListFilter):
    """Offers the latest sessions that the person may see. Each row links to the filter for its own."""

    include_empty_choice = False

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        recent = Session.objects.visible_to(caller(request)).listed()[:RECENT_SESSIONS]
        return [(str(session.id), str(session)[:40]) for session in recent]

    def has_output(self) -> bool:
        # A filter with no choices to show would not be applied either.
        return True


@admin.register(Event)
class EventAdmin(ReadOnly):
    list_display = ["id", "at", "event_type", "provenance", "summary", "attention", "in_session", "message"]
    list_filter = [TypeFilter, "provenance", SourceFilter, "at", "attention", ("session", SessionFilter)]
    search_fields = ["summary"]
    search_help_text = "Words in the summary, the start of an idempotency key, or a session's id."
    fields = [
        "at",
        "event_type",
        "provenance",
        "source_kind",
        "summary",
        "attention",
        "severity",
        "in_session",
        "message",
        "actor",
        "idempotency_key",
        "readable_payload",
    ]
    ordering = ["-id"]
    sortable_by = ["id"]
    paginator = CappedPaginator
    show_facets = admin.ShowFacets.NEVER
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Event]:
        return Event.objects.visible_to(caller(request)).select_related("session")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Event], search_term: str
    ) -> tuple[QuerySet[Event], bool]:
        if not (term := search_term.strip()):
            return queryset, False
        matches = Q(summary__icontains=term) | Q(idempotency_key__startswith=term)
        with suppress(ValueError):
            matches |= Q(session=UUID(term))
        return queryset.filter(matches), False

    @admin.display(description="session")
    def in_session(self, event: Event) -> str:
        if not event.session:
            return "-"
        url = f"{reverse('admin:events_app_event_changelist')}?session__id__exact={event.session_id}"
        return format_html('<a href="{}">{}</a>', url, str(event.session)[:40])

    @admin.display
    def message(self, event: Event) -> str:
        return format_html('<a href="{}">Open</a>', event.message_url) if event.message_id else "-"

    @admin.display(description="payload")
    def readable_payload(self, event: Event) -> str:
        return format_html("<pre>{}</pre>", msgspec.json.format(event.payload_json))
