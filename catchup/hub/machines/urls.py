from django.urls import path

from catchup.hub.machines import api, views

urlpatterns = [
    path("machines", views.page, name="machines"),
    path("machines/<uuid:machine_id>/revoke", views.revoke, name="machine-revoke"),
    path("api/machines", api.Machines.as_view(), name="api-machines"),
    path("api/machines/<uuid:machine_id>", api.OneMachine.as_view(), name="api-machine"),
]
