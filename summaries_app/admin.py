"""Read-only, and only for the sessions that the admin may see anyway."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from sessions_app.access import caller
from sessions_app.models.sessions import visible_to
from summaries_app.models import Chunk, Spend


class ReadOnly(admin.ModelAdmin):
    show_full_result_count = False
    list_display_links = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # The lists say all there is to say.
        return request.user.is_staff and obj is None

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff


@admin.register(Chunk)
class ChunkAdmin(ReadOnly):
    list_display = ["fold__session", "first", "last", "job", "state", "attempts", "model", "error"]
    list_filter = ["state", "job"]
    list_select_related = ["fold__session"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Chunk]:
        chunks = super().get_queryset(request).defer("extract", "fold__ledger")
        return chunks.filter(visible_to(caller(request), "fold__session__"))


@admin.register(Spend)
class SpendAdmin(ReadOnly):
    """It does not show which session a call was for."""

    list_display = ["day", "person", "purpose", "model", "input_tokens", "output_tokens", "cost_usd"]
    list_filter = ["purpose", "day", "person"]
    list_select_related = ["person"]
