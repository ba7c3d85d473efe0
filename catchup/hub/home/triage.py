"""What a person does with a session without opening it."""

from datetime import datetime
from functools import reduce
from operator import or_
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from catchup.hub.home.briefing import Briefing
from catchup.hub.home.models import Snooze
from events_app import inbox
from events_app.models import Item
from sessions_app import live, seen
from sessions_app.models import Message, Person, Session


def mark_seen(*, person: Person, shown: dict[UUID, int]) -> None:
    """`shown` is how many messages each session had on the page. Later ones stay unread."""
    threads = Session.objects.visible_to(person).filter(id__in=shown).values_list("id", "main_thread_id")
    if ends := [Q(thread_id=thread_id, index=shown[session_id]) for session_id, thread_id in threads]:
        message_ids = Message.objects.filter(reduce(or_, ends)).values_list("id", flat=True)
        seen.advance(person=person, message_ids=list(message_ids))


def mark_rest_seen(*, briefing: Briefing, until: datetime, shown: dict[UUID, int]) -> None:
    """The sessions that did not fit on the page, unless they were active after its latest."""
    rest = briefing.sessions.filter(briefing.changed | briefing.needs_you, last_activity_at__lte=until)
    seen.advance_to_end(person=briefing.person, sessions=rest.exclude(id__in=shown))


@transaction.atomic
def snooze(*, person: Person, session: Session) -> None:
    until = timezone.now() + inbox.DEFAULT_SNOOZE
    Snooze.objects.update_or_create(person=person, session=session, defaults={"until": until})
    live.tell(person, live.Topic.SESSION, session.id)
    if item_ids := [item.id for item in Item.objects.visible_to(person).active().filter(session=session)]:
        inbox.act(person=person, item_ids=item_ids, action=inbox.Action.SNOOZE, snoozed_until=until)
