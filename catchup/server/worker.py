"""One Celery worker, with a scheduler inside. Periodic tasks may run twice, so each worker has one."""

import os
import socket
import threading
import warnings
from typing import Any

from celery import beat, bootsteps, signals


def run(*, threads: int) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    # The web processes load the URLs and pages that these checks would import.
    os.environ["CELERY_SKIP_CHECKS"] = "true"
    # Celery's warning about root is for pickled messages, which are not accepted here.
    warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")
    import django

    django.setup()
    from catchup.hub.operations import workers
    from config.celery import app

    name = f"{os.getpid()}@{socket.gethostname()}"

    class Heartbeat(bootsteps.StartStopStep):
        """Runs on the loop that takes messages, so it stops if that does."""

        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer = None

        def start(self, parent: Any) -> None:
            parent.timer.call_after(0, workers.report, (name,))
            self.timer = parent.timer.call_repeatedly(workers.REPORT_SECONDS, workers.report, (name,))

        def stop(self, parent: Any) -> None:
            if self.timer:
                self.timer.cancel()
                workers.withdraw(name)

    def schedule(**_: Any) -> None:
        service = beat.Service(app, scheduler_cls=beat.Scheduler)
        threading.Thread(target=service.start, name="scheduler", daemon=True).start()

    app.steps["consumer"].add(Heartbeat)
    signals.worker_ready.connect(schedule, weak=False)
    # With a receiver here, Celery leaves logging as Django's settings made it.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--hostname={name}", f"--concurrency={threads}", *quiet])
