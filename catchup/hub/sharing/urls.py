from django.urls import path

from catchup.hub.sharing import api, views

urlpatterns = [
    path("sharing", views.page, name="sharing"),
    path("sessions/<uuid:session_id>/sharing", views.menu, name="session-sharing"),
    path("sessions/<uuid:session_id>/purge", views.purge_session, name="session-purge"),
    path("api/sessions/<uuid:session_id>", api.PurgeableSession.as_view(), name="api-session"),
    path("api/sessions/<uuid:session_id>/sharing", api.Sharing.as_view(), name="api-sharing"),
]
