from django.urls import path

from summaries_app.configuration import views

urlpatterns = [
    path("settings/summaries", views.summary_settings, name="summary-settings"),
    path("settings/summaries/models", views.models, name="summary-settings-models"),
    path("settings/summaries/test", views.test, name="summary-settings-test"),
    path("settings/spend", views.spend, name="spend"),
]
