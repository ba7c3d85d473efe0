from django.urls import path

from catchup.hub.log import views

urlpatterns = [path("sessions/<uuid:session_id>/log", views.rows, name="session-log")]
