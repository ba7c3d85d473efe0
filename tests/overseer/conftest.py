from types import SimpleNamespace

import pytest

from tests.models.conftest import machine, model  # noqa: F401
from tests.transcripts.claude import Claude

BLOCKED = 'AGENT_NOTIFY_SUMMARY {"status": "blocked", "summary": "The staging database refuses connections"}'


@pytest.fixture
def fleet(owner, teammate):
    return SimpleNamespace(
        blocked=owner.push(Claude().prompt("Migrate the orders table").reply(f"I am stuck.\n{BLOCKED}")),
        asking=owner.push(Claude().prompt("Pick a queue").reply("Should I use Redis or RabbitMQ?")),
        working=owner.push(
            Claude(cwd="/srv/billing")
            .prompt("Fix the invoice totals")
            .edit("/srv/billing/totals.py")
            .shell("pytest", "FAILED test_rounding", exit_code=1)
            .call("Bash", {"command": "make deploy"})
        ),
        done=owner.push(Claude().prompt("Rename the module").reply("It is renamed.")),
        private=teammate.push(Claude().prompt("Draft the confidential memo").reply("Who should sign it?")),
    )
