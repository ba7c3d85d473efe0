from events_app.models.events import Event, Retraction, Tab
from events_app.models.inbox import Item, Mark, Status
from events_app.models.tracks import Track

__all__ = ["Event", "Item", "Mark", "Retraction", "Status", "Tab", "Track"]
