import zipfile
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import connection

from catchup.server import backup, restore
from catchup.server.errors import HubError
from sessions_app.models import Person
from tests.hub import Hub, wait_for
from tests.standin import StandIn
from tests.transcripts.claude import Claude


def everything(api, session_id):
    base = f"/api/sessions/{session_id}"
    paths = ["/api/sessions", "/api/system-events", "/api/inbox-items", "/api/search?q=basket", base]
    paths += [f"{base}/{part}" for part in ("messages", "pins", "rail")]
    answers = {path: api.get(path).raise_for_status().json() for path in paths}
    summary = api.get(f"{base}/summary").json()
    return {**answers, "ledger": summary["ledger"], "unseen": summary["sinceLastSeen"]}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The backup of a running hub with a summary, a pin and a cursor, and what that hub served."""
    folder = tmp_path_factory.mktemp("original")
    with StandIn() as model, Hub(folder, **model.environment) as hub:
        person = hub.person("teammate")
        transcript = Claude().prompt("Add a basket\twith a \\ and é").edit("basket.py").reply("It is added.")
        session_id = person.push(
            transcript.prompt("Test it").shell("pytest", "1 failed", exit_code=1).reply("No.")
        )
        base = f"/api/sessions/{session_id}"
        message_id = person.api.get(f"{base}/messages").json()["messages"][1]["id"]
        person.api.post(f"{base}/pins", json={"messageId": message_id}).raise_for_status()
        person.api.put(f"{base}/seen", json={"messageId": message_id}).raise_for_status()
        wait_for(lambda: person.api.put(f"{base}/summary/viewers/one").json()["status"] == "ready")
        served = everything(person.api, session_id)
        hub.run("backup", folder / "backup.zip")
    assert served["ledger"]["timeline"] and served[f"{base}/pins"]["pins"]
    return SimpleNamespace(
        path=folder / "backup.zip", person=person, transcript=transcript, session_id=session_id, served=served
    )


def test_a_backup_restored_into_a_running_hub_serves_the_same_and_takes_more(original, start_hub):
    hub = start_hub()
    hub.run("restore", original.path)
    original.person.api = api = hub.client(original.person.token)
    assert everything(api, original.session_id) == original.served

    assert original.person.push(original.transcript.prompt("Go on").reply("Fixed.")) == original.session_id
    assert "Fixed." in api.get(f"/api/sessions/{original.session_id}/messages").text
    assert hub.run("list", "--json").returncode == 0

    refused = hub.run("restore", original.path, check=False)
    assert refused.returncode == 1 and "--replace" in refused.stderr
    hub.run("restore", original.path, "--replace")
    assert everything(api, original.session_id) == original.served


def test_a_backup_is_private_and_holds_every_table(original, db):
    assert original.path.stat().st_mode & 0o077 == 0
    tables = set(connection.introspection.table_names()) - {"django_migrations", *backup.LEFT_OUT}
    with zipfile.ZipFile(original.path) as archive:
        assert set(archive.namelist()) == {backup.MANIFEST, *map(backup.member_name, tables)}


@pytest.mark.parametrize("damage", ["empty", "cut", "changed"])
def test_a_damaged_backup_changes_nothing(original, transactional_db, owner, tmp_path, damage):
    data = bytearray(original.path.read_bytes())
    name = backup.member_name("sessions_app_segment").encode()
    data[data.index(name) + len(name) + 100] ^= 1
    (tmp_path / "damaged").write_bytes({"empty": b"", "cut": data[:-500], "changed": data}[damage])
    with pytest.raises(HubError, match="Nothing was changed"):
        restore.load(tmp_path / "damaged", replace=True)
    assert list(Person.objects.all()) == [owner.person]


def test_a_backup_from_an_older_catchup_is_migrated_and_one_from_a_newer_is_refused(
    transactional_db, owner, tmp_path
):
    call_command("migrate", "axes", "zero", verbosity=0)
    older = backup.write(tmp_path / "older.zip")
    call_command("migrate", verbosity=0)
    with connection.cursor() as cursor:
        cursor.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('axes', 'later', now())")
    newer = backup.write(tmp_path / "newer.zip")

    with pytest.raises(HubError, match="newer Catchup"):
        restore.load(newer, replace=True)
    restore.load(older, replace=True)
    assert "axes_accessattempt" in connection.introspection.table_names()
    assert list(Person.objects.all()) == [owner.person]


def test_a_backup_replaces_only_another_backup(transactional_db, owner, tmp_path):
    path = backup.write(tmp_path)
    assert backup.write(path) == path
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(HubError, match="left alone"):
        backup.write(tmp_path / "notes.txt")
    assert sorted(each.name for each in tmp_path.iterdir()) == [path.name, "notes.txt"]
