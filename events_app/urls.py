from django.urls import path

from events_app.api import events, inbox, pins

urlpatterns = [
    path("api/system-events", events.Events.as_view(), name="api-events"),
    path("api/sessions/<uuid:session_id>/pins", pins.Pins.as_view(), name="api-pins"),
    path("api/sessions/<uuid:session_id>/pins/<uuid:message_id>", pins.Pin.as_view(), name="api-pin"),
    path("api/inbox-items", inbox.Items.as_view(), name="api-inbox-items"),
    path("api/inbox-items/actions", inbox.BulkActions.as_view(), name="api-inbox-bulk-actions"),
    path("api/inbox-items/<int:item_id>/actions", inbox.ItemActions.as_view(), name="api-inbox-actions"),
]
