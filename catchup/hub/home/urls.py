from django.urls import path

from catchup.hub.home import api, inbox, views

urlpatterns = [
    path("", views.home, name="home"),
    path("catch-up", views.catch_up, name="catch-up"),
    path("catch-up/<uuid:session_id>", views.catch_up_card, name="catch-up-card"),
    path("inbox", inbox.page, name="inbox"),
    path("api/briefing/attention", api.AttentionView.as_view()),
    path("api/briefing/seen", api.MarkSeenView.as_view()),
    path("api/briefing/snoozes", api.SnoozeView.as_view()),
]
