from concurrent.futures import ThreadPoolExecutor

import pytest
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect

from sessions_app.accounts import links
from sessions_app.models import SignInLink


def is_signed_in(client):
    return client.get("/api/inbox-items").status_code == 200


def test_a_link_signs_in_once(owner):
    link, first, second = links.issue(owner.person), Client(), Client()
    assert first.get(link).url == "/"
    assert is_signed_in(first)
    assert b"already used" in second.get(link).content
    assert not is_signed_in(second)


def test_a_newer_link_and_a_head_request_leave_a_link_unused(owner, client):
    link = links.issue(owner.person)
    Client().get(links.issue(owner.person))
    Client().head(link)
    assert client.get(link).status_code == 302


def test_an_expired_link_or_a_disabled_person_gets_nowhere(owner, teammate, client):
    expired = links.issue(owner.person)
    disabled = links.issue(teammate.person)
    SignInLink.objects.filter(person=owner.person).update(expires_at=timezone.now())
    teammate.person.is_active = False
    teammate.person.save()
    assert [client.get(link).status_code for link in (expired, disabled)] == [403, 403]


@pytest.mark.parametrize(
    ("wanted", "reached"), [("/pair?code=AB-CD", "/pair?code=AB-CD"), ("//example.com/", "/")]
)
def test_a_link_leads_on_to_where_the_person_was_going_on_this_hub(owner, client, wanted, reached):
    client.get("/sign-in", {"next": wanted})
    assert client.get(links.issue(owner.person)).url == reached


def test_of_racing_requests_one_gets_the_link(hub, member):
    link = member.link()
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda client: client.get(link).status_code, [hub.client() for _ in range(6)])
    assert sorted(statuses) == [302, *[403] * 5]


def test_the_sign_in_page_says_how_to_get_a_link(hub, open_page):
    expect(open_page(hub, "/sign-in").get_by_text("catchup user link NAME")).to_be_visible()
