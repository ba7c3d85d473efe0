from sessions_app.models import lookups  # noqa: F401
from sessions_app.models.links import SignInLink
from sessions_app.models.messages import Message, Request
from sessions_app.models.pairing import Pairing
from sessions_app.models.passages import Passage
from sessions_app.models.people import Device, Person
from sessions_app.models.segments import Segment, Source
from sessions_app.models.sessions import SeenCursor, Session, SharedProject, State, Thread

__all__ = [
    "Device",
    "Message",
    "Pairing",
    "Passage",
    "Person",
    "Request",
    "SeenCursor",
    "Segment",
    "Session",
    "SharedProject",
    "SignInLink",
    "Source",
    "State",
    "Thread",
]
