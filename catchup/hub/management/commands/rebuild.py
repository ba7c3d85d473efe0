from typing import Any

from django.core.management.base import BaseCommand
from rich.console import Console
from rich.progress import Progress

from catchup.hub.rebuild import rebuild_all
from sessions_app.models import Session


class Command(BaseCommand):
    help = "Recreate messages, search, state and the inbox from the stored transcripts and events."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        total, console = Session.objects.filter(purged_at=None).count(), Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task("Rebuilding", total=total)
            for count in rebuild_all():
                progress.advance(task, count)
        self.stdout.write(f"Rebuilt {total:,} session{'s' * (total != 1)}.")
