"""Hosts in network namespaces, on a bridge that joins them to one another and to nothing else."""

import ctypes
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

CLONE_NEWNET = 0x40000000


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


class Network(ExitStack):
    """Hosts named `web.1` and `web.2` both answer to `web`."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.hosts = folder / "hosts"
        self.addresses = {}

    def __enter__(self):
        self.hosts.write_text("127.0.0.1 localhost\n")
        self._switch = self._create("switch")
        ip("-n", self._switch, "link", "add", "name", "lan", "up", "type", "bridge")
        return self

    def add(self, host):
        space = self._create(host)
        self.addresses[host] = address = f"10.213.0.{len(self.addresses) + 2}"
        ip("-n", space, "link", "add", "name", "eth0", "type", "veth", "peer", "name", f"to-{host}")
        ip("-n", space, "link", "set", "dev", f"to-{host}", "netns", self._switch)
        ip("-n", self._switch, "link", "set", "dev", f"to-{host}", "master", "lan", "up")
        ip("-n", space, "address", "add", f"{address}/24", "dev", "eth0")
        for device in ("lo", "eth0"):
            ip("-n", space, "link", "set", "dev", device, "up")
        with self.hosts.open("a") as hosts:
            hosts.write(f"{address} {host.partition('.')[0]}\n")

    def set_link(self, host, state):
        ip("-n", self._switch, "link", "set", "dev", f"to-{host}", state)

    def slow_down(self, host, rate):
        shape = [
            "tc",
            "qdisc",
            "add",
            "dev",
            "eth0",
            "root",
            "tbf",
            "rate",
            rate,
            "burst",
            "32k",
            "latency",
            "1s",
        ]
        ip("netns", "exec", self._space(host), *shape)

    def bytes_sent(self, host):
        counter = "/sys/class/net/eth0/statistics/tx_bytes"
        return int(subprocess.check_output(["ip", "netns", "exec", self._space(host), "cat", counter]))

    def start(self, host, command, environment, **options):
        # `ip netns exec` gives the command mounts of its own, so the machine's hosts file is untouched.
        with_names = ["sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"', self.hosts]
        with (self.folder / f"{host}.log").open("a") as log:
            process = subprocess.Popen(
                ["ip", "netns", "exec", self._space(host), *with_names, *command],
                **{"stdout": log, "stderr": log, "cwd": "/", **options},
                env=environment,
                stdin=subprocess.DEVNULL,
                text=True,
                start_new_session=True,
            )
        self.callback(_stop, process)
        return process

    def run(self, host, command, environment, **options):
        """What it printed, or None if it failed."""
        process = self.start(host, command, environment, stdout=subprocess.PIPE, **options)
        output, _ = process.communicate()
        return None if process.returncode else output

    def log(self, host):
        return (self.folder / f"{host}.log").read_text()

    @contextmanager
    def standing_at(self, host):
        """Sockets that this thread opens meanwhile belong to that host."""
        setns = ctypes.CDLL(None).setns
        with (
            Path("/proc/thread-self/ns/net").open() as home,
            Path("/run/netns", self._space(host)).open() as away,
        ):
            assert setns(away.fileno(), CLONE_NEWNET) == 0
            try:
                yield
            finally:
                assert setns(home.fileno(), CLONE_NEWNET) == 0

    def _space(self, host):
        return f"catchup-{os.getpid()}-{host}"

    def _create(self, host):
        ip("netns", "add", self._space(host))
        self.callback(ip, "netns", "delete", self._space(host))
        return self._space(host)


def _stop(process):
    if process.poll() is None:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        process.wait()
