import subprocess
import sys

import pytest
import tomlkit

from tests.standin import StandIn
from tests.transcripts.claude import Claude

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# A stream never ends, and an upload is not JSON. Purging and revoking would end the run's access.
LEFT_OUT = "^(stream|upload|purgeSession|revokeMachine)$"


@pytest.mark.timeout(400)
def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(start_hub, tmp_path):
    with StandIn() as model:
        owner = start_hub(**model.environment).owner
        transcript = Claude().prompt("Fix it").plan(fix_it="pending").shell("pytest", "1 failed", exit_code=1)
        session = owner.push(transcript.compact().prompt("Go on").reply("Which test should I keep?"))
        message = owner.api.get(f"/api/sessions/{session}/messages").json()["messages"][0]["id"]
        [item] = owner.api.get("/api/inbox-items").json()["items"]
        real = {"path.session_id": session, "path.message_id": message, "path.item_id": item["id"]}
        (tmp_path / "schemathesis.toml").write_text(tomlkit.dumps({"parameters": real}))
        done = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{owner.hub.url}/api/schema"),
                *("--header", f"Authorization: Bearer {owner.token}", "--checks", CHECKS),
                *("--exclude-operation-id-regex", LEFT_OUT, "--phases", "coverage,fuzzing"),
                *("--max-examples", "15", "--seed", "1", "--no-color"),
            ],
            cwd=tmp_path,
            env=owner.environment,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert owner.api.get(f"/api/sessions/{session}").is_success
