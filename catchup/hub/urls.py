from django.urls import include, path

from catchup.hub.stream.views import Stream
from catchup.hub.uploads import Uploads

urlpatterns = [
    path("api/uploads", Uploads.as_view(), name="api-uploads"),
    path("api/stream", Stream.as_view(), name="api-stream"),
    path("", include("catchup.hub.home.urls")),
    path("", include("catchup.hub.conversation.urls")),
    path("", include("catchup.hub.summary.urls")),
    path("", include("catchup.hub.log.urls")),
    path("", include("catchup.hub.search.urls")),
    path("", include("catchup.hub.overseer.urls")),
    path("", include("catchup.hub.sharing.urls")),
    path("", include("catchup.hub.machines.urls")),
    path("", include("catchup.hub.people.urls")),
    path("", include("catchup.hub.operations.urls")),
]
