"""The parts of one message that load when they are asked for."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from catchup.hub.conversation import bodies, markdown
from sessions_app import access, segments
from sessions_app.models import Message, Session
from sessions_app.transcript.values import Entry


@require_safe
def body(request: HttpRequest, session_id: UUID, message_id: UUID) -> HttpResponse:
    _, entry = _get(request, session_id, message_id)
    return render(request, "conversation/body.html", {"tool": entry.tool, "parts": bodies.parts_of(entry)})


@require_safe
def thinking(request: HttpRequest, session_id: UUID, message_id: UUID) -> HttpResponse:
    _, entry = _get(request, session_id, message_id)
    part = bodies.Part("Thinking", "prose", markdown.render(entry.thinking))
    return render(request, "conversation/body.html", {"parts": [part]})


@require_safe
def source(request: HttpRequest, session_id: UUID, message_id: UUID) -> HttpResponse:
    _, entry = _get(request, session_id, message_id)
    return HttpResponse(bodies.source_of(entry), content_type="text/plain; charset=utf-8")


@require_safe
def image(request: HttpRequest, session_id: UUID, message_id: UUID, number: int) -> HttpResponse:
    _, entry = _get(request, session_id, message_id)
    places = [(location, n) for location, count in entry.detail.images for n in range(count)]
    if number >= len(places):
        raise Http404("This message has no such image.")
    media_type, data = segments.image_at(*places[number])
    return HttpResponse(data, content_type=media_type)


@require_safe
def exchange(request: HttpRequest, session_id: UUID, message_id: UUID) -> HttpResponse:
    session, entry = _get(request, session_id, message_id)
    if not entry.detail.exchange:
        raise Http404("No recorded exchange is behind this message.")
    parts = bodies.exchange_parts(segments.record_at(entry.detail.exchange))
    return render(request, "conversation/exchange.html", {"session": session, "entry": entry, "parts": parts})


def _get(request: HttpRequest, session_id: UUID, message_id: UUID) -> tuple[Session, Entry]:
    session = access.get_session(access.caller(request), session_id)
    entries = Message.objects.filter(id=message_id, thread__session=session).entries()
    if not entries:
        raise Http404("This session has no such message.")
    return session, entries[0]
