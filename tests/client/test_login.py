import json
import re
import ssl

import pytest
import trustme

from catchup.client import login
from catchup.client.connection import fingerprint_of
from catchup.client.errors import Failure, NotSignedIn
from catchup.client.login import Login
from tests.client.helpers import Proxy, on_a_terminal, running
from tests.hub import clean_environment, run


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CATCHUP_DATA_DIR", str(tmp_path))
    return clean_environment(tmp_path)


@pytest.fixture
def private_hub(member):
    """The hub behind a private certificate: its address, the fingerprint, and the proxy that shows it."""
    certificate, context = (
        trustme.CA().issue_cert("127.0.0.1"),
        ssl.create_default_context(ssl.Purpose.CLIENT_AUTH),
    )
    certificate.configure_cert(context)
    der = ssl.PEM_cert_to_DER_cert(certificate.cert_chain_pems[0].bytes().decode())
    with Proxy(member, context) as proxy:
        yield f"https://127.0.0.1:{proxy.server_port}", fingerprint_of(der), proxy


def test_the_environment_beats_the_saved_login_which_beats_the_local_hub(machine, tmp_path, monkeypatch):
    (tmp_path / "local.json").write_text('{"url": "http://127.0.0.1:1", "token": "local"}')
    assert login.current().token == "local"
    login.save(Login("https://hub.example", "saved"))
    assert login.current().token == "saved"
    monkeypatch.setenv("CATCHUP_URL", "https://other.example/")
    with pytest.raises(NotSignedIn, match="no token"):
        login.current()
    monkeypatch.setenv("CATCHUP_TOKEN", "given\n")
    assert login.current() == Login("https://other.example", "given")


@pytest.mark.parametrize("host", ["hub.example", "192.0.2.1", "localhost.example", "127.0.0.1@hub.example"])
def test_plain_http_to_another_host_takes_consent(host):
    with pytest.raises(Failure, match="Plain HTTP"):
        Login(f"http://{host}").check()
    Login(f"http://{host}", allow_http=True).check()


def test_a_machine_is_paired_by_approving_its_code_in_the_browser(hub, member, machine, open_page):
    with running(machine, "login", hub.url, "--name", "build-1") as pairing:
        page = open_page(member, pairing.stdout.readline().split()[-1])
        page.get_by_role("button", name="Approve").click()
        assert f"as {member.name}" in pairing.stdout.read()
    assert json.loads(run(machine, "doctor", "--json").stdout)["ok"]
    assert login.saved_path().stat().st_mode & 0o077 == 0


def test_a_private_certificate_is_pinned_at_pairing(hub, member, machine, private_hub):
    url, fingerprint, _ = private_hub
    unattended = run(machine, "login", url, check=False)
    assert unattended.returncode and fingerprint in unattended.stdout
    assert "Aborted" in on_a_terminal(machine, "login", url, typed="n\n")
    with running(machine, "login", url, "--fingerprint", fingerprint.lower()) as pairing:
        code = re.search(r"code=(\w+)-(\w+)", pairing.stdout.readline())
        approval = """update sessions_app_pairing set approved_by_id = person.id
            from sessions_app_person person where username = %s and code = %s"""
        hub.sql(approval, member.name, code[1] + code[2])
        assert pairing.wait() == 0
    assert login.saved().fingerprint.upper() == fingerprint
    run(machine, "list")


def test_nothing_is_sent_to_a_hub_with_another_certificate(machine, private_hub):
    url, _, proxy = private_hub
    login.save(Login(url, "secret", fingerprint_of(b"another")))
    done = run(machine, "list", check=False)
    assert "not the pinned" in done.stderr
    assert not proxy.requests
