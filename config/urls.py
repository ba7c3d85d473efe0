from django.contrib import admin
from django.urls import include, path
from django.views.defaults import page_not_found
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

urlpatterns = [
    path("", include("sessions_app.urls")),
    path("", include("sessions_app.accounts.urls")),
    path("", include("events_app.urls")),
    path("", include("summaries_app.urls")),
    path("", include("summaries_app.configuration.urls")),
    path("", include("catchup.hub.urls")),
    path("api/schema", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    # The admin site's "View on site" finds any row by its id, so it would show that a private one exists.
    path("admin/r/<path:exception>", page_not_found),
    path("admin/", admin.site.urls),
]
