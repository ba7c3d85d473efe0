"""Read-only, and only for the sessions that the admin may see anyway."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest

from sessions_app.access import caller
from sessions_app.models import Session
from sessions_app.models.sessions import visible_to

admin.site.site_header = admin.site.site_title = "Catchup"
admin.site.unregister(Group)


class ReadOnly(admin.ModelAdmin):
    show_full_result_count = False
    view_on_site = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_staff

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff


@admin.register(Session)
class SessionAdmin(ReadOnly):
    list_display = ["__str__", "owner", "agent", "project", "recorded_state", "shared", "last_activity_at"]
    list_filter = ["shared", "recorded_state"]
    list_select_related = ["owner"]
    search_fields = ["title", "project", "source_id"]
    ordering = ["-last_activity_at", "-id"]
    # Not its origin, which may be private.
    fields = [
        "title",
        "owner",
        "agent",
        "source_id",
        "project",
        "cwd",
        "branch",
        "shared",
        "last_activity_at",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        return super().get_queryset(request).filter(visible_to(caller(request)))
