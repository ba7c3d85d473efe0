import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

_path = sys.path.copy()
app = Celery("catchup")
# Celery puts the current folder first, where any file of the user's could shadow a library.
sys.path[:] = _path
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
