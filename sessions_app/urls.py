from django.urls import path

from sessions_app.api.export import Export
from sessions_app.api.messages import Messages, Seen
from sessions_app.api.sessions import Sessions

urlpatterns = [
    path("api/sessions", Sessions.as_view(), name="api-sessions"),
    path("api/sessions/<uuid:session_id>/export", Export.as_view(), name="api-export"),
    path("api/sessions/<uuid:session_id>/messages", Messages.as_view(), name="api-messages"),
    path("api/sessions/<uuid:session_id>/seen", Seen.as_view(), name="api-seen"),
]
