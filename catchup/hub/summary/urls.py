from django.urls import path

from catchup.hub.summary import views

urlpatterns = [path("sessions/<uuid:session_id>/summary", views.fragment, name="summary")]
