from django.urls import path

from summaries_app import api

urlpatterns = [
    path("api/sessions/<uuid:session_id>/summary", api.SummaryView.as_view()),
    path("api/sessions/<uuid:session_id>/summary/rewrite", api.RewriteView.as_view()),
    path("api/sessions/<uuid:session_id>/summary/viewers/<str:viewer_id>", api.ViewerView.as_view()),
]
