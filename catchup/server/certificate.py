"""A private certificate for a hub with no public domain. Machines pin it when they pair."""

import ssl
from dataclasses import dataclass
from pathlib import Path

from catchup.client.connection import fingerprint_of
from catchup.server.paths import data_dir, write_private


@dataclass(frozen=True)
class Certificate:
    path: Path
    key_path: Path

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(ssl.PEM_cert_to_DER_cert(self.path.read_text()))

    def pairing_instructions(self, url: str) -> str:
        return (
            f"SHA-256 fingerprint: {self.fingerprint}\n"
            f"Pair another machine: catchup login {url} --fingerprint {self.fingerprint}"
        )


def location() -> Certificate:
    return Certificate(data_dir() / "tls" / "certificate.pem", data_dir() / "tls" / "key.pem")


def obtain(names: list[str]) -> Certificate:
    """Made once and kept even if the names change, because a new one would unpair every machine."""
    certificate = location()
    if not certificate.path.exists():
        import trustme

        # The authority's key is thrown away, so it can never vouch for anything else.
        leaf = trustme.CA(organization_name="Catchup").issue_cert(
            *dict.fromkeys(["localhost", "127.0.0.1", *names]), organization_name="Catchup"
        )
        write_private(certificate.key_path, leaf.private_key_pem.bytes())
        write_private(certificate.path, leaf.cert_chain_pems[0].bytes())
    return certificate
