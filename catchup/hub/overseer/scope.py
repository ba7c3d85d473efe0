"""What the overseer may read: what its caller may see, and less when a model will read it too."""

from contextlib import suppress
from dataclasses import dataclass

from django.db.models import Max, Q

from events_app.models import Event, Item
from events_app.models.events import EventQuerySet
from events_app.models.inbox import ItemQuerySet
from sessions_app import access
from sessions_app.models import Person, Session
from sessions_app.models.sessions import SessionQuerySet
from summaries_app.backends import AGENT_CLIS
from summaries_app.backends.base import Choice
from summaries_app.configuration import resolver, setup


@dataclass(frozen=True)
class Scope:
    person: Person
    # Set when a model reads the results: the sessions that may go to it.
    sendable: Q | None = None

    @property
    def sessions(self) -> SessionQuerySet:
        return Session.objects.visible_to(self.person).filter(self.sendable or Q())

    @property
    def withheld(self) -> int:
        """How many of the caller's sessions are kept from the model."""
        return (
            Session.objects.visible_to(self.person).listed().exclude(self.sendable).count()
            if self.sendable
            else 0
        )

    @property
    def events(self) -> EventQuerySet:
        events = Event.objects.visible_to(self.person)
        if self.sendable is None:
            return events
        # An earlier exchange may quote a session that this model must not see.
        return events.filter(private=False, session__in=self.sessions)

    @property
    def items(self) -> ItemQuerySet:
        items = Item.objects.visible_to(self.person)
        return items.filter(session__in=self.sessions) if self.sendable else items

    def session(self, reference: str) -> Session:
        return access.get_session(self.person, reference, self.sessions.select_related("owner", "device"))


def for_model(person: Person) -> tuple[Choice, Scope]:
    """The model that answers this person, and only the sessions that the resolver would also send to it."""
    settings = setup.load()
    if settings.backend:
        return resolver.choose(settings, owner=person, agent=""), Scope(person, Q())
    # By default each agent's sessions go to its own provider, so one question can cover only one agent.
    own = Session.objects.visible_to(person).filter(owner=person).listed()
    agents = own.values_list("agent").annotate(latest=Max("last_activity_at")).order_by("-latest")
    for agent, _ in agents:
        with suppress(resolver.NoModel):
            choice = resolver.choose(settings, owner=person, agent=agent)
            folders = own.filter(agent=agent).order_by().values_list("cwd", flat=True).distinct()
            usable = [cwd for cwd in folders if not AGENT_CLIS[agent].project_override(cwd)]
            return choice, Scope(person, Q(owner=person, agent=agent, cwd__in=usable))
    raise resolver.NoModel(resolver.NO_MODEL)
