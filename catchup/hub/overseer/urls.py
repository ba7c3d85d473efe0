from django.urls import path

from catchup.hub.overseer import api
from catchup.hub.overseer.presence import with_presence

urlpatterns = [
    path("api/overseer/identity", api.Identity.as_view()),
    path("api/overseer/tools/<str:tool>", api.Tools.as_view()),
    path("api/overseer/convo-turns", api.ConvoTurns.as_view()),
    path("api/overseer/converse", with_presence(api.Converse.as_view())),
]
