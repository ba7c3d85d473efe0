import re

import pytest
from django.test import Client

from config import limits
from sessions_app.models import Person

PASSWORD = "a long walk home"


@pytest.fixture(autouse=True)
def quick_hashing(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


def invite(admin, name):
    return re.search(r"/invitations/[\w/-]+", admin.browser.post("/people", {"name": name}).text)[0]


def accept(link):
    browser = Client()
    opened = browser.get(link, follow=True)
    browser.post(opened.request["PATH_INFO"], {"new_password1": PASSWORD, "new_password2": PASSWORD})
    return browser


def sign_in(name, password, address="127.0.0.1"):
    return Client(REMOTE_ADDR=address).post("/sign-in", {"username": name, "password": password}).status_code


def test_an_invitation_lets_a_person_choose_a_password_once(owner):
    link = invite(owner, "newcomer")
    assert accept(link).get("/api/sessions").status_code == 200
    assert accept(link).get("/api/sessions").status_code == 401
    assert sign_in("NewComer", PASSWORD) == 302


def test_an_admin_cannot_invite_their_way_into_a_used_account(owner, teammate):
    assert owner.browser.post(f"/people/{teammate.person.id}", {"action": "invite"}).status_code == 400


def test_wrong_passwords_lock_one_address_out(owner):
    accept(invite(owner, "newcomer"))
    answers = [sign_in("newcomer", "wrong", "127.0.0.9") for _ in range(limits.MAX_SIGN_IN_FAILURES)]
    assert (answers[0], answers[-1]) == (200, 429)
    assert sign_in("NEWCOMER", PASSWORD, "127.0.0.9") == 429
    assert sign_in("newcomer", PASSWORD) == 302


def test_changing_a_password_needs_the_old_one_and_signs_other_browsers_out(owner):
    first, second = accept(invite(owner, "newcomer")), Client()
    second.post("/sign-in", {"username": "newcomer", "password": PASSWORD})
    new = {"new_password1": PASSWORD * 2, "new_password2": PASSWORD * 2}
    assert first.post("/account/password", {"old_password": "wrong", **new}).status_code == 400
    assert first.post("/account/password", {"old_password": PASSWORD, **new}).status_code == 302
    assert [each.get("/api/sessions").status_code for each in (first, second)] == [200, 401]


def test_a_disabled_person_loses_their_tokens_and_browsers(owner, teammate):
    browser = teammate.browser
    owner.browser.post(f"/people/{teammate.person.id}", {"action": "disable"})
    assert [each.get("/api/sessions").status_code for each in (browser, teammate.api)] == [401, 401]


def test_the_last_admin_stays_one(owner):
    assert owner.browser.post(f"/people/{owner.person.id}", {"action": "demote"}).status_code == 400
    assert Person.objects.get(id=owner.person.id).is_staff


def test_a_token_made_on_the_account_page_can_be_limited_to_uploading(owner):
    page = owner.browser.post("/account/tokens", {"name": "ci", "upload_only": "on"}).text
    script = Client(headers={"Authorization": f"Bearer {re.search(r'catchup_[A-Za-z0-9_-]{40,}', page)[0]}"})
    assert [script.get(path).status_code for path in ("/api/uploads", "/api/sessions")] == [200, 403]


def test_revoking_a_machine_ends_its_open_stream(member, hub):
    with member.api.stream("GET", "/api/stream") as stream:
        lines = stream.iter_lines()
        assert next(lines) == "event: resync"
        [machine] = member.api.get("/api/machines").json()["machines"]
        assert hub.client(hub.token(member.name)).delete(f"/api/machines/{machine['id']}").status_code == 204
        assert "event: ping" not in list(lines)
    assert member.api.get("/api/sessions").status_code == 401
