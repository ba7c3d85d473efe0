"""Sorts the sessions that a person may see into the groups of the home page. Each is in exactly one."""

from django.db.models import Exists, F, OuterRef, Q, TextChoices
from django.utils import timezone

from catchup.hub.home.models import Snooze
from events_app.models import Item
from events_app.values import NEEDS, EventType
from sessions_app.models import Person, SeenCursor, Session, State
from sessions_app.models.sessions import STALE_AFTER, SessionQuerySet


class Group(TextChoices):
    NEEDS_YOU = "needs-you", "Needs you"
    WORKING = "working", "Working now"
    CHANGED = "changed", "Changed since you last looked"
    REST = "rest", "Everything else"


class Briefing:
    def __init__(self, person: Person, sessions: SessionQuerySet | None = None) -> None:
        self.person = person
        self.sessions = (Session.objects if sessions is None else sessions).visible_to(person).listed()

        now = timezone.now()
        items = Item.objects.inbox_of(person)
        read_to_end = SeenCursor.objects.filter(
            person=person, thread_id=OuterRef("main_thread_id"), index__gte=OuterRef("message_count")
        )
        unseen = Q(message_count__gt=F("history_through")) & ~Exists(read_to_end)
        awake = ~Q(id__in=Snooze.objects.filter(person=person, until__gt=now).values("session"))
        awake &= ~Q(id__in=items.snoozed().values("session"))
        mid_turn, silent = Q(recorded_state=State.WORKING), Q(last_activity_at__lt=now - STALE_AFTER)
        # Finished work that only suggests a next step is in the inbox, but holds nothing up.
        pressing = items.active().filter(priority__lt=NEEDS[EventType.COMPLETED].priority)
        waiting = Q(id__in=pressing.values("session"))

        # A stale session has no inbox item to finish, so being seen is what deals with it.
        self.needs_you = Q(owner=person) & (waiting | (mid_turn & silent & unseen & awake))
        self.unseen = unseen
        self.working = mid_turn & ~silent
        self.changed = unseen & Q(message_count__gt=F("known_through")) & awake

    def group(self, group: Group) -> SessionQuerySet:
        match group:
            case Group.NEEDS_YOU:
                urgency = ("track__item__priority", "track__item__opened_at", "last_activity_at", "id")
                return self.sessions.filter(self.needs_you).order_by(*urgency)
            case Group.WORKING:
                # By latest activity, busy sessions would trade places at every message.
                return self.sessions.filter(self.working & ~self.needs_you).order_by("-started_at", "id")
            case Group.CHANGED:
                return self.sessions.filter(self.changed & ~self.working & ~self.needs_you)
            case Group.REST:
                return self.sessions.filter(~self.changed & ~self.working & ~self.needs_you)

    def rows(self, sessions: SessionQuerySet) -> SessionQuerySet:
        """With all that a row shows, in one query."""
        sessions = sessions.with_unread(self.person).select_related("owner", "device", "track__item")
        return sessions.defer("track__memory")

    def to_catch_up(self, limit: int) -> list[Session]:
        """What they have not seen: first what needs them, then what finished, then what is still going."""
        waiting = self.group(Group.NEEDS_YOU).filter(self.unseen)
        working = self.group(Group.WORKING).filter(self.changed)
        queue: list[Session] = []
        for sessions in (waiting, self.group(Group.CHANGED), working):
            queue += self.rows(sessions)[: limit - len(queue)]
        return queue
