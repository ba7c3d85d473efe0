import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django_application = get_asgi_application()

from catchup.hub.operations.bodies import limit_bodies  # noqa: E402
from catchup.hub.operations.reads import speed_up_reads  # noqa: E402

application = limit_bodies(speed_up_reads(django_application))
