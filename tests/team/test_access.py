"""Calls every route as a session's owner, a teammate it is shared with, an outsider and nobody."""

import json
import re
from contextlib import contextmanager

import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from events_app.models import Item
from sessions_app.models import Session
from tests.cast import Member
from tests.team.routes import ROUTES
from tests.transcripts.cctrace import Trace
from tests.transcripts.claude import Claude

PARAMETER = re.compile(r"\^?\(\?P<(\w+)>[^)]*\)|<\w+:(\w+)>")
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0K"}}
# CSRF tokens, pairing codes, times and the ids of requests.
UNREPEATABLE = re.compile(r"[\w-]{32,}|\b[A-Z0-9]{4}-[A-Z0-9]{4}\b|\d{4}-\d\d-\d\dT[\d:.+Z]+")


pytestmark = pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")


def every_route(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern)
        yield from every_route(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def cast(db):
    people = {name: Member.named(name) for name in ("owner", "teammate")}
    return {**people, "outsider": Member.named("outsider", is_staff=True), "anonymous": None}


def plant(owner, *, share):
    """Sessions that show up everywhere, and the names that lead to them."""
    words = {"type": "text", "text": "Count the zebra stripes at https://example.com/zebra"}
    transcript = Claude(cwd="/srv/zebra").prompt([words, IMAGE]).edit("/srv/zebra/a.py").reply("Which zebra?")
    session = owner.push(transcript, share=share)
    trace = owner.push(Trace().prompt("Zebra stripes").reply("Zebra."), share=share)
    first, traced = (
        owner.api.get(f"/api/sessions/{each.id}/messages").json()["messages"][at]["id"]
        for each, at in ((session, 0), (trace, -1))
    )
    pin = owner.api.post(f"/api/sessions/{session.id}/pins", {"messageId": first}, format="json").json()
    return {
        "session": session.id,
        "prefix": session.source_id[:8],
        "project": session.project_key,
        "message": first,
        "trace": trace.id,
        "traced": traced,
        "event": pin["event"]["id"],
        "item": Item.objects.get(session=session).id,
        "machine_id": owner.device.id,
        "person_id": owner.person.id,
        "content_type_id": ContentType.objects.get_for_model(Session).id,
    }


def answers(visitor, names):
    """Each call, with its status and what came back. No call sees what another changed."""

    def fill(text):
        return re.sub(r"\{(\w+)\}", lambda found: str(names[found[1]]), text)

    usual = {
        **names,
        **dict.fromkeys(("session_id", "reference"), "{session}"),
        **{"message_id": "{message}", "item_id": "{item}", "number": 0, "app_label": "events_app"},
    }
    for route, calls in ROUTES.items():
        for call in calls:
            values = {**usual, **(call.values or {})}
            path = PARAMETER.sub(lambda found, known=values: str(known.get(found[1] or found[2], "x")), route)
            url = fill(f"/{path.removesuffix('$')}?{call.query}")
            body = json.loads(fill(json.dumps(call.body or {})))
            encoding = {"content_type": "application/json"} if route.startswith("api/") else {}
            with undone():
                client = Client() if not visitor else visitor.browser
                token = {"Authorization": f"Bearer {visitor.token}"} if visitor and call.needs_token else {}
                send = getattr(client, call.method)
                response = send(url, headers=token) if call.method == "get" else send(url, body, **encoding)
                yield f"{call.method} {url}", call, response, text_of(response)


def text_of(response):
    if response.get("Content-Type", "").startswith("text/event-stream"):
        return ""  # tests/stream listens to it.
    return response.get("Location", "") + b"".join(response).decode(errors="replace")


def was_let_in(call, response):
    """The admin site answers a row that it cannot find by leading back to its front page."""
    if re.match(r"/sign-in|/admin/login/|/admin/$", response.get("Location", "")):
        return response.request["PATH_INFO"] in ("/sign-out", "/admin/login/", "/admin/logout/")
    return response.status_code == call.status if call.status else response.status_code < 400


def test_every_route_is_walked():
    assert set(every_route(get_resolver().url_patterns)) == set(ROUTES)


@pytest.mark.parametrize("role", ["owner", "teammate", "outsider", "anonymous"])
def test_each_route_lets_in_exactly_those_that_it_should(cast, role):
    names = plant(cast["owner"], share=role in ("teammate", "anonymous"))
    wrong = [
        f"{name}: {response.status_code} {text[:90]!r}"
        for name, call, response, text in answers(cast[role], names)
        if was_let_in(call, response) != (role in call.allowed.value.split())
        or (response.status_code >= 500 and not call.status)
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("role", ["outsider", "anonymous"])
def test_a_private_session_looks_the_same_as_none_in_every_page_list_and_count(cast, role):
    def seen(names):
        return {name: (each.status_code, text) for name, _, each, text in answers(cast[role], names)}

    with undone():
        names = plant(cast["owner"], share=False)
        with_it = seen(names)
    without = seen(names)
    for name, (status, text) in with_it.items():
        assert "zebra" not in text.lower() or "zebra" in name, name
        blurred = [UNREPEATABLE.sub("", each) for each in (text, without[name][1])]
        assert (status, blurred[0]) == (without[name][0], blurred[1]), name
