"""Makes people, tokens and links for `tests.hub`, without a second of start-up for each."""

import json
import sys

from catchup.server import management

if __name__ == "__main__":
    with management.hub():
        from catchup.server import local
        from sessions_app.accounts import people
        from sessions_app.models import Device

        actions = {
            "add": lambda name, admin: people.add(name, admin=admin).username,
            "link": lambda name: local.link(people.named(name)),
            "token": lambda name, **fields: Device.objects.issue(owner=people.named(name), name="", **fields)[
                1
            ],
        }
        for line in sys.stdin:
            action, name, options = json.loads(line)
            print(json.dumps(actions[action](name, **options)), flush=True)
            management.disconnect()
