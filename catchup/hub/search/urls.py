from django.urls import path

from catchup.hub.search import api, views

urlpatterns = [
    path("search", views.page, name="search"),
    path("search/options", views.options, name="search-options"),
    path("api/search", api.Search.as_view(), name="api-search"),
]
