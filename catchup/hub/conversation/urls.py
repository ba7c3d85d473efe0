from django.urls import URLPattern, URLResolver, include, path

from catchup.hub.conversation import message_views, views
from sessions_app.api.rail import RailView

of_a_message = [
    path("body", message_views.body, name="message-body"),
    path("thinking", message_views.thinking, name="message-thinking"),
    path("source", message_views.source, name="message-source"),
    path("images/<int:number>", message_views.image, name="message-image"),
    path("exchange", message_views.exchange, name="message-exchange"),
]

of_a_session: list[URLPattern | URLResolver] = [
    path("messages", views.messages, name="session-messages"),
    path("changes", views.changes, name="session-changes"),
    path("outline", views.outline_header, name="session-outline"),
    path("outline/<int:number>", views.outline_section, name="session-outline-section"),
    path("find", views.find, name="session-find"),
    path("files", views.files, name="session-files"),
    path("previous", views.neighbour, {"newer": True}, name="session-previous"),
    path("next", views.neighbour, {"newer": False}, name="session-next"),
    path("messages/<uuid:message_id>/", include(of_a_message)),
]

urlpatterns = [
    path("sessions/<str:reference>", views.session_page, name="session"),
    path("sessions/<uuid:session_id>/", include(of_a_session)),
    path("api/sessions/<uuid:session_id>/rail", RailView.as_view(), name="api-rail"),
]
