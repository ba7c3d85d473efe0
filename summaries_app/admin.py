"""Read-only, and only for the sessions that the admin may see anyway."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from sessions_app.access import caller
from sessions_app.admin import ReadOnly
from sessions_app.models.sessions import visible_to
from summaries_app.models import Chunk, Spend


class ListOnly(ReadOnly):
    list_display_links = None

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff and obj is None


@admin.register(Chunk)
class ChunkAdmin(ListOnly):
    list_display = ["fold__session", "first", "last", "job", "state", "attempts", "model", "error"]
    list_filter = ["state", "job"]
    list_select_related = ["fold__session"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Chunk]:
        chunks = super().get_queryset(request).defer("extract", "fold__ledger")
        return chunks.filter(visible_to(caller(request), "fold__session__"))


class PersonFilter(admin.RelatedFieldListFilter):
    def field_admin_ordering(self, *_: Any) -> tuple[str, ...]:
        return ("username",)


@admin.register(Spend)
class SpendAdmin(ListOnly):
    """It does not show which session a call was for."""

    list_display = ["day", "person", "purpose", "model", "input_tokens", "output_tokens", "cost_usd"]
    list_filter = ["purpose", "day", ("person", PersonFilter)]
    list_select_related = ["person"]
