"""Short ways to ask the hub about events, as a member of the cast."""

import json
import uuid


def events(member, session=None, **query):
    """Oldest first."""
    query = {"limit": 200, "afterId": 0, **({"sessionId": session.id} if session else {}), **query}
    response = member.api.get("/api/system-events", query)
    assert response.status_code == 200, response.content
    return response.json()["events"]


def types(member, session):
    return [event["eventType"] for event in events(member, session, tab="all")]


def items(member, **query):
    return member.api.get("/api/inbox-items", {"activeOnly": True, **query}).json()["items"]


def categories(member, **query):
    return [item["category"] for item in items(member, **query)]


def act(member, item, action, **body):
    return member.api.post(
        f"/api/inbox-items/{item['id']}/actions", {"action": action, **body}, format="json"
    )


def post(member, transcript, event_type, **body):
    named = {"agent": "claude", "sourceId": transcript.session_id} if transcript else {}
    body = {
        "eventType": event_type,
        "summary": "Reported",
        "idempotencyKey": str(uuid.uuid4()),
        **named,
        **body,
    }
    return member.api.post("/api/system-events", body, format="json")


def state(session):
    session.refresh_from_db()
    return session.state


def share(session):
    session.shared = True
    session.save(update_fields=["shared"])
    return session


def message_id(session, index):
    return str(session.threads.get(id=session.main_thread_id).messages.get(index=index).id)


def notify(**fields):
    return f"\nAGENT_NOTIFY_SUMMARY {json.dumps(fields)}"


def pin(member, session, message, **body):
    return member.api.post(f"/api/sessions/{session.id}/pins", {"messageId": message, **body}, format="json")


def unpin(member, session, message):
    return member.api.delete(f"/api/sessions/{session.id}/pins/{message}")


def pins(member, session):
    return member.api.get(f"/api/sessions/{session.id}/pins").json()["pins"]
