from events_app.models import Event, Item, Track
from events_app.values import EventType
from sessions_app import live
from sessions_app.models import Session


def purge(session: Session) -> None:
    """Delete its events, the exchanges that quote it, and all derived from them. Needs `allow_purge`."""
    Track.objects.filter(session=session).delete()
    Item.objects.filter(session=session).delete()
    events = Event.objects.only("id")
    events.filter(session=session).delete()
    events.filter(event_type=EventType.CONVO_TURN, quoted_session_ids__contains=[session.id]).delete()
    live.announce(live.Topic.INBOX, [session])
