from django.urls import include, path

from sessions_app.accounts import sign_in

urlpatterns = [
    path("sign-in", sign_in.sign_in, name="sign-in"),
    path("sign-in/<slug:token>", sign_in.follow_link, name="sign-in-link"),
    path("", include("sessions_app.accounts.pairing")),
]
