from catchup.hub.home.models import Snooze

__all__ = ["Snooze"]
