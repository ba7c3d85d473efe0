"""Runs the commands and settings of docker-compose.yml as plain processes, each on a host of its own."""

import re
import secrets
import shlex
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import httpx2
import yaml

from tests.hub import clean_environment, wait_for

ROOT = Path(__file__).parents[2]
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
AS_POSTGRES = ["setpriv", "--reuid", "postgres", "--regid", "postgres", "--clear-groups"]
HOSTS = ("postgres", "redis", "migrate", "web.1", "web.2", "worker.1", "worker.2", "proxy")


def services(**variables):
    def value(match):
        name, operator, default = match.groups()
        return variables[name] if operator == "?" else variables.get(name, default)

    text = re.sub(r"\$\{(\w+):([-?])([^}]*)\}", value, (ROOT / "docker-compose.yml").read_text())
    return yaml.safe_load(text.replace("$$", "$"))["services"]


class Compose:
    def __init__(self, network, **settings):
        """`settings` stand for the other lines of .env."""
        self.network = network
        self.folder = network.folder
        self.settings = settings
        for host in HOSTS:
            network.add(host)
        domain = network.addresses["proxy"]
        self.url = f"https://{domain}"
        self.services = services(
            CATCHUP_DOMAIN=domain, POSTGRES_PASSWORD=secrets.token_hex(), CATCHUP_TLS="private"
        )
        self.processes = {}

    def up(self):
        self._create_database()
        self._start("redis")
        self._wait("postgres", "redis")
        assert self._start("migrate").wait() == 0, self.network.log("migrate")
        self.fingerprint = re.search(r"fingerprint: (\S+)", self.run("certificate"))[1]
        for host in ("web.1", "web.2", "worker.1", "worker.2"):
            self._start(host)
        self._wait("web.1", "web.2")
        self._start("proxy", ["caddy", "run", "--config", ROOT / "deploy" / "Caddyfile"])
        self._wait("proxy")

    def run(self, *arguments):
        """As `docker compose run migrate catchup ...`."""
        output = self.network.run("migrate", ["catchup", *arguments], self._environment("migrate"))
        assert output is not None, self.network.log("migrate")
        return output.strip()

    def is_healthy(self, host):
        kind, *command = self._service(host)["healthcheck"]["test"]
        command = ["sh", "-c", *command] if kind == "CMD-SHELL" else command
        return self.network.run(host, command, self._environment(host), stderr=subprocess.DEVNULL) is not None

    def client(self, token=None, through="proxy"):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if through != "proxy":
            headers |= {"Host": self.network.addresses["proxy"], "X-Forwarded-Proto": "https"}
            return httpx2.Client(
                base_url=f"http://{self.network.addresses[through]}:8765",
                headers=headers,
                timeout=60,
                trust_env=False,
            )
        pinned = ssl.create_default_context(cafile=self.folder / "data" / "tls" / "certificate.pem")
        pinned.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        return httpx2.Client(base_url=self.url, headers=headers, verify=pinned, timeout=60, trust_env=False)

    def _service(self, host):
        return self.services[host.partition(".")[0]]

    def _environment(self, host):
        # These stand for the images and volumes.
        return clean_environment(
            self.folder / "home",
            PATH=f"{Path(sys.executable).parent}:{POSTGRES}:/usr/sbin:/usr/bin:/sbin:/bin",
            PGDATA=str(self.folder / "postgres" / "data"),
            CATCHUP_DATA_DIR=str(self.folder / "data"),
            CATCHUP_TLS_DIR=str(self.folder / "data" / "tls"),
            **self.settings,
            **self._service(host).get("environment", {}),
        )

    def _start(self, host, command=None):
        command = command or self._service(host)["command"]
        self.processes[host] = self.network.start(host, command, self._environment(host))
        return self.processes[host]

    def _wait(self, *hosts):
        def is_up(host):
            assert self.processes[host].poll() is None, self.network.log(host)
            return self.is_healthy(host)

        wait_for(lambda: all(map(is_up, hosts)), 90)

    def _create_database(self):
        """What the image does on its first start."""
        folder, environment = self.folder / "postgres", self._environment("postgres")
        folder.mkdir()
        shutil.chown(folder, "postgres")
        script = """
            echo "$POSTGRES_PASSWORD" >"$PGDATA.password"
            initdb --no-sync --username "$POSTGRES_USER" --pwfile "$PGDATA.password"
            echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
            echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
        """
        assert self.network.run("postgres", [*AS_POSTGRES, "sh", "-ec", script], environment), (
            self.network.log("postgres")
        )
        command = shlex.split(self.services["postgres"]["command"])
        self._start("postgres", [*AS_POSTGRES, *command, "-h", "*", "-k", folder])
