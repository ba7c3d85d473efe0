from django.urls import include, path

from sessions_app.accounts import invitations, sign_in

urlpatterns = [
    path("sign-in", sign_in.SignIn.as_view(), name="sign-in"),
    path("sign-in/<slug:token>", sign_in.follow_link, name="sign-in-link"),
    path("sign-out", sign_in.sign_out, name="sign-out"),
    path("invitations/<slug:uidb64>/<slug:token>", invitations.Accept.as_view(), name="invitation"),
    path("", include("sessions_app.accounts.pairing")),
]
