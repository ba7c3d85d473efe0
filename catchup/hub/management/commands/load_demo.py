from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from catchup.hub.demo.loading import load_fleet
from sessions_app.models import Person


class Command(BaseCommand):
    help = "Give the first user of a demo hub a fleet of invented sessions."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.DEMO:
            raise CommandError("This hub holds real data. Run `catchup serve --demo` for a separate one.")
        person = Person.objects.order_by("date_joined").first()
        if person is None:
            raise CommandError("The demo needs a user. Add one with `catchup user add NAME`.")
        if not person.sessions.exists():
            load_fleet(person)
