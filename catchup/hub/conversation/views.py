"""The session page, and the parts of it that load by themselves."""

from pathlib import PurePosixPath
from uuid import UUID

import msgspec
from django.contrib import messages as notes
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from catchup.hub.conversation import finding, outline, rows, status, tips, window
from catchup.hub.conversation.query import Query
from sessions_app import access, rail
from sessions_app.access import caller
from sessions_app.models import Message, Session, Thread
from sessions_app.transcript import facts, usage
from sessions_app.transcript.values import ThreadKind


@require_safe
def session_page(request: HttpRequest, reference: str) -> HttpResponse:
    thread, query = _locate(request, reference)
    session = thread.session
    if query.message and query.around is None:
        notes.warning(request, "The message in that link is not in this session.")
    context = {
        **_conversation(request, thread, window.read(thread, query)),
        "query": query,
        "origin": _origin(request, session),
        "resume": status.resume_command(session),
        "section_size": outline.SECTION,
    }
    return render(request, "conversation/page.html", context)


@require_safe
def messages(request: HttpRequest, session_id: UUID) -> HttpResponse:
    thread, query = _locate(request, session_id)
    if query.message and query.around is None:
        raise Http404("This session has no such message.")
    return render(
        request, "conversation/update.html", _conversation(request, thread, window.read(thread, query))
    )


@require_safe
def changes(request: HttpRequest, session_id: UUID) -> HttpResponse:
    thread, query = _locate(request, session_id)
    return render(
        request, "conversation/update.html", _conversation(request, thread, window.changes(thread, query))
    )


@require_safe
def outline_header(request: HttpRequest, session_id: UUID) -> HttpResponse:
    thread, _ = _locate(request, session_id)
    session = thread.session
    others = list(
        session.threads.exclude(id=session.main_thread_id).defer("facts").order_by("started_at", "id")
    )
    holder = thread.messages.filter(index=thread.message_count).values("source_id")
    path = status.sources_of(session).filter(id__in=holder).values_list("path", flat=True).first() or ""
    models = usage.by_model(thread.tallies)
    context = {
        "session": session,
        "thread": thread,
        "path": PurePosixPath(path),
        "usage": usage.total(thread.tallies),
        "models": models,
        "models_tip": tips.of_models(models),
        "subagents": [rail.branch_of(each) for each in others if each.kind == ThreadKind.SUBAGENT],
        "utilities": [rail.branch_of(each) for each in others if each.kind == ThreadKind.UTILITY],
    }
    return render(request, "conversation/outline_header.html", context)


@require_safe
def outline_section(request: HttpRequest, session_id: UUID, number: int) -> HttpResponse:
    thread, _ = _locate(request, session_id)
    if number * outline.SECTION > thread.message_count:
        raise Http404("The outline has no such section.")
    session = thread.session
    context = {
        "page_url": session.get_absolute_url(),
        "runs": outline.section(thread, number),
        "origin": _origin(request, session),
    }
    return render(request, "conversation/outline_section.html", context)


@require_safe
def find(request: HttpRequest, session_id: UUID) -> HttpResponse:
    thread, query = _locate(request, session_id)
    return HttpResponse(
        msgspec.json.encode(finding.find(thread, query.find)), content_type="application/json"
    )


@require_safe
def files(request: HttpRequest, session_id: UUID) -> HttpResponse:
    thread, _ = _locate(request, session_id)
    changed = [
        (rows.within(thread.session.cwd, fact.text), fact) for fact in thread.facts.files_changed[::-1]
    ]
    context = {"session": thread.session, "changed": changed, "most": facts.MAX_FILES}
    return render(request, "conversation/files.html", context)


@require_safe
def neighbour(request: HttpRequest, session_id: UUID, newer: bool) -> HttpResponse:
    """The session above or below this one, with the latest activity first."""
    session = access.get_session(caller(request), session_id)
    listed = Session.objects.visible_to(caller(request)).listed()
    if at := session.last_activity_at:
        if newer:
            listed = listed.filter(
                Q(last_activity_at__gt=at) | Q(id__gt=session.id), last_activity_at__gte=at
            ).reverse()
        else:
            listed = listed.filter(
                Q(last_activity_at__lt=at) | Q(id__lt=session.id), last_activity_at__lte=at
            )
    found = listed.first()
    return JsonResponse({"url": found and found.get_absolute_url()})


def _locate(request: HttpRequest, reference: UUID | str) -> tuple[Thread, Query]:
    """A message names its own thread, and the place in it to read around."""
    query = Query.of(request)
    session = access.get_session(
        caller(request), reference, Session.objects.select_related("device", "owner")
    )
    if query.message:
        named = Message.objects.filter(id=query.message, thread__session=session)
        query.thread, query.around = named.values_list("thread", "index").first() or (query.thread, None)
    return access.get_thread(session, query.thread), query


def _conversation(request: HttpRequest, thread: Thread, shown: window.Window) -> dict[str, object]:
    return {
        "session": thread.session,
        "thread": thread,
        "window": shown,
        "standing": status.standing(caller(request), thread),
        "agent": status.agent_label(thread.session),
        "page_url": thread.session.get_absolute_url(),
    }


def _origin(request: HttpRequest, session: Session) -> Session | None:
    if session.origin_id is None:
        return None
    return Session.objects.visible_to(caller(request)).filter(id=session.origin_id).first()
