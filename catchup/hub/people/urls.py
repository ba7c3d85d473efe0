from django.urls import path

from catchup.hub.people import account, roster

urlpatterns = [
    path("account", account.page, name="account"),
    path("account/password", account.change_password, name="account-password"),
    path("account/tokens", account.create_token, name="account-tokens"),
    path("people", roster.page, name="people"),
    path("people/<uuid:person_id>", roster.change, name="person"),
]
