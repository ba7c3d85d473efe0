"""A team hub with two web processes and two workers, and three machines that upload to it."""

import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.deployment.compose import POSTGRES, Compose
from tests.deployment.network import Network
from tests.hub import CATCHUP, Hub, clean_environment, wait_for
from tests.standin import Answer, StandIn
from tests.transcripts.claude import Claude

pytestmark = pytest.mark.timeout(400)

LEASE_SECONDS = 15
PRIVATE = "words that only the transcript holds"


class Machine:
    def __init__(self, team, name, token=None):
        self.name, self.network = name, team.network
        self.network.add(name)
        self.home = self.network.folder / name
        self.environment = clean_environment(self.home)
        if token:
            login = {"URL": team.url, "TOKEN": token, "FINGERPRINT": team.fingerprint}
            self.environment |= {f"CATCHUP_{name}": value for name, value in login.items()}

    def start(self, *arguments, **options):
        return self.network.start(self.name, [*CATCHUP, *arguments], self.environment, **options)

    def save(self, transcript):
        transcript.save(self.home / ".claude" / "projects" / "shop")
        return transcript


@pytest.fixture(scope="module")
def deployed():
    possible = os.geteuid() == 0 and POSTGRES and all(map(shutil.which, ("ip", "redis-server", "caddy")))
    if not possible and not os.environ.get("CI"):
        pytest.skip("Needs root, and Debian's postgresql, redis-server, caddy and iproute2")
    with tempfile.TemporaryDirectory(prefix="catchup-team-") as name, Network(Path(name)) as network:
        Path(name).chmod(0o711)
        network.add("desk")
        with network.standing_at("desk"), StandIn(host=network.addresses["desk"]) as model:
            team = Compose(network, CATCHUP_METRICS_TOKEN="for-metrics", **model.environment)
            team.up()
            link = team.run("user", "add", "owner")
            token = team.run("token", "create", "owner")
            yield SimpleNamespace(team=team, model=model, link=link, token=token, api=team.client(token))


@pytest.fixture(scope="module")
def machines(deployed):
    """The first is paired in a browser, and the others are given tokens."""
    team = deployed.team
    first = Machine(team, "laptop")
    login = first.start("login", team.url, "--fingerprint", team.fingerprint, stdout=subprocess.PIPE)
    code = re.search(r"code=(\S+)", login.stdout.readline())[1]
    browser = team.client()
    browser.get(deployed.link)
    browser.get("/pair", params={"code": code}).raise_for_status()
    form = {"code": code, "name": "laptop", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    browser.post("/pair", data=form, headers={"Origin": team.url}).raise_for_status()
    assert "Paired" in login.communicate()[0]
    found = [
        first,
        *(Machine(team, name, team.run("token", "create", "owner")) for name in ("server1", "server2")),
    ]
    for machine in found:
        machine.save(Claude().prompt("An earlier session").reply("Done."))
        machine.collector = machine.start("push", "--watch")
    return found


def arrived(api, transcript):
    [session] = wait_for(
        lambda: api.get(f"/api/sessions?sourceId={transcript.session_id}").json()["sessions"], 120
    )
    return f"/api/sessions/{session['id']}"


def texts(api, base):
    return [message["text"] for message in api.get(f"{base}/messages?limit=200").json()["messages"]]


def test_the_deployment_passes_its_own_checks(deployed):
    team = deployed.team
    assert "no issues" in team.run("manage", "check", "--deploy", "--fail-level", "WARNING")
    assert team.is_healthy("worker.1")
    assert "max-age" in team.client().get("/sign-in").headers["Strict-Transport-Security"]
    wait_for(lambda: "catchup_workers 2.0" in team.client("for-metrics").get("/metrics").text)


def test_a_pin_made_through_one_web_process_appears_through_the_other(deployed, machines):
    one, other = (deployed.team.client(deployed.token, through) for through in ("web.1", "web.2"))
    base = arrived(deployed.api, machines[0].save(Claude().prompt(PRIVATE).reply("Noted.")))
    message_id = one.get(f"{base}/messages").json()["messages"][0]["id"]
    with other.stream("GET", "/api/stream") as direct, deployed.api.stream("GET", "/api/stream") as proxied:
        streams = [direct.iter_lines(), proxied.iter_lines()]
        assert all("event: resync" in stream for stream in streams)
        one.post(f"{base}/pins", json={"messageId": message_id}).raise_for_status()
        assert all("event: events" in stream for stream in streams)
    assert message_id in other.get(f"{base}/pins").text


def test_a_viewer_on_one_web_process_keeps_alive_a_fold_begun_on_the_other(deployed, machines):
    one, other = (deployed.team.client(deployed.token, through) for through in ("web.1", "web.2"))
    base = arrived(deployed.api, machines[1].save(Claude().prompt(PRIVATE).reply("It is all done.")))
    deployed.model.default = Answer(hold=True)
    one.put(f"{base}/summary/viewers/first").raise_for_status()
    [call] = deployed.model.wait_for(1)
    other.put(f"{base}/summary/viewers/second").raise_for_status()
    one.delete(f"{base}/summary/viewers/first").raise_for_status()

    outlived = time.monotonic() + LEASE_SECONDS + 1
    while time.monotonic() < outlived:
        other.put(f"{base}/summary/viewers/second").raise_for_status()
        assert not call.closed.wait(2)
    call.release()
    wait_for(lambda: other.put(f"{base}/summary/viewers/second").json()["status"] == "ready")
    assert deployed.model.calls == [call]


def test_cutting_links_in_the_middle_of_uploads_loses_and_duplicates_nothing(deployed, machines):
    steady, mended, restarted = machines
    network, words = deployed.team.network, random.Random(1)
    said = {
        machine: [" ".join(str(words.random()) for _ in range(400)) for _ in range(180)]
        for machine in machines
    }
    transcripts = {}
    for machine in machines:
        network.slow_down(machine.name, "1mbit")
        transcript = Claude()
        for prompt, reply in zip(said[machine][::2], said[machine][1::2], strict=True):
            transcript.prompt(prompt).reply(reply)
        before = network.bytes_sent(machine.name)
        transcripts[machine] = machine.save(transcript)
        if machine is not steady:
            wait_for(lambda name=machine.name, mark=before + 60_000: network.bytes_sent(name) > mark)
            network.set_link(machine.name, "down")
            assert not deployed.api.get(f"/api/sessions?sourceId={transcript.session_id}").json()["sessions"]

    arrived(deployed.api, transcripts[steady])
    restarted.collector.kill()
    for machine in (mended, restarted):
        network.set_link(machine.name, "up")
    restarted.collector = restarted.start("push", "--watch")
    for machine in machines:
        base = arrived(deployed.api, transcripts[machine])
        wait_for(lambda base=base: len(texts(deployed.api, base)) >= 180)
        assert texts(deployed.api, base) == said[machine]


def test_logs_are_json_and_hold_no_transcript_text_or_sign_in_link(deployed, machines):
    arrived(deployed.api, machines[2].save(Claude().prompt(PRIVATE).reply("Noted.")))
    assert deployed.api.get("/api/search", params={"q": PRIVATE}).json()["hits"]
    log = deployed.team.network.log
    entries = [json.loads(line) for host in ("web.1", "web.2") for line in log(host).splitlines()]
    assert "/api/search" in {entry.get("route") for entry in entries}
    everything = "".join(map(log, deployed.team.processes))
    assert "transcript holds" not in everything and "transcript+holds" not in everything
    assert deployed.link.rpartition("/")[2] not in everything


def test_a_laptop_hubs_backup_moves_to_the_team_server(deployed, tmp_path_factory):
    with Hub(tmp_path_factory.mktemp("laptop")) as laptop:
        session_id = laptop.owner.push(Claude().prompt("From the laptop").reply("Moved."))
        backup = laptop.run("backup", laptop.folder).stdout.strip()
    deployed.team.run("restore", backup, "--replace")
    api = deployed.team.client(laptop.owner.token)
    assert texts(api, f"/api/sessions/{session_id}") == ["From the laptop", "Moved."]
