"""HTTP to the hub. It uses http.client because richer clients take longer to import than a push to run."""

import hashlib
import http.client
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import urlencode, urlsplit

import msgspec

from catchup.client.errors import Failure, NotFound, NotSignedIn, Refused, Unreachable
from catchup.client.login import Login

CONNECT_SECONDS = 10
STREAM_BYTES = 256 * 1024
TRY_LATER = (408, 429, 502, 503, 504)


class Untrusted(Failure):
    """The certificate is neither pinned nor signed by an authority that this machine knows."""


def fingerprint_of(certificate: bytes) -> str:
    return hashlib.sha256(certificate).digest().hex(":").upper()


def _shown_by(connection: http.client.HTTPConnection) -> str:
    return fingerprint_of(cast(ssl.SSLSocket, connection.sock).getpeercert(binary_form=True) or b"")


def _same_fingerprint(one: str, other: str) -> bool:
    return one.replace(":", "").lower() == other.replace(":", "").lower()


class Connection:
    """One kept-alive connection, for one thread. It follows no redirect, so the token stays with the hub."""

    def __init__(self, login: Login, timeout: float = 30) -> None:
        self.login = login
        self.timeout = timeout
        self._address = urlsplit(login.url)
        self._http: http.client.HTTPConnection | None = None

    def get(self, path: str, **query: object) -> Any:
        return self.call("GET", with_query(path, **query))

    def call(self, method: str, path: str, data: object = None) -> Any:
        answer = self.request(method, path, None if data is None else msgspec.json.encode(data))
        return self.decode(answer, Any) if answer else None

    def pages(self, path: str, **query: object) -> Iterator[Any]:
        page = self.get(path, **query)
        yield page
        while page.get("next"):
            page = self.get(f"{path}?{urlsplit(page['next']).query}")
            yield page

    def decode(self, answer: bytes, shape: Any) -> Any:
        try:
            return msgspec.json.decode(answer, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise Failure(f"{self.login.url} does not answer like a Catchup hub.") from None

    def request(
        self, method: str, path: str, body: bytes | None = None, media_type: str = "application/json"
    ) -> bytes:
        with self._exchange():
            return self._begin(method, path, body, media_type).read()

    def stream(self, path: str) -> Iterator[bytes]:
        with self._exchange():
            response = self._begin("GET", path)
            while chunk := response.read(STREAM_BYTES):
                yield chunk
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)

    def close(self) -> None:
        if self._http:
            self._http.close()
        self._http = None

    def presented_fingerprint(self) -> str:
        """That of the certificate which the hub shows, trusted or not."""
        with self._exchange(), closing(self._open(verify=False)) as connection:
            return _shown_by(connection)

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.close()
            if not isinstance(error, OSError | http.client.HTTPException):
                raise
            cause = getattr(error, "strerror", None) or error
            raise Unreachable(f"Cannot reach the hub at {self.login.url}: {cause}.") from None

    def _begin(
        self, method: str, path: str, body: bytes | None = None, media_type: str = ""
    ) -> http.client.HTTPResponse:
        headers = {"Content-Type": media_type} if body else {}
        if self.login.token:
            headers["Authorization"] = f"Bearer {self.login.token}"
        reused = self._http is not None and self._http.sock is not None
        self._http = self._http if self._http and reused else self._connect()
        try:
            self._http.request(method, self._address.path + path, body, headers)
            response = self._http.getresponse()
        except (ConnectionError, ssl.SSLError):
            if not reused:
                raise
            # Servers close idle connections. The client's requests are safe to repeat.
            self.close()
            return self._begin(method, path, body, media_type)
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise self._failure(response, response.read())
        return response

    def _connect(self) -> http.client.HTTPConnection:
        pinned = self.login.fingerprint
        connection = self._open(verify=not pinned)
        if pinned and isinstance(connection.sock, ssl.SSLSocket):
            shown = _shown_by(connection)
            if not _same_fingerprint(shown, pinned):
                connection.close()
                raise Failure(
                    f"{self.login.url} shows the certificate {shown}, not the pinned {pinned}. "
                    "Nothing was sent. If the hub's certificate was replaced, run `catchup login` again."
                )
        connection.auto_open = False  # reconnecting by itself would skip the check above
        connection.sock.settimeout(self.timeout)
        return connection

    def _open(self, *, verify: bool) -> http.client.HTTPConnection:
        host, timeout = self._address.netloc.rpartition("@")[2], min(self.timeout, CONNECT_SECONDS)
        if self._address.scheme == "http":
            connection = http.client.HTTPConnection(host, timeout=timeout)
        else:
            context = ssl.create_default_context()
            if not verify:
                context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            connection = http.client.HTTPSConnection(host, timeout=timeout, context=context)
        try:
            connection.connect()
        except ssl.SSLCertVerificationError as error:
            raise Untrusted(
                f"The certificate of {self.login.url} is not trusted: {error.verify_message}. "
                f"`catchup login {self.login.url}` can pin it."
            ) from None
        return connection

    def _failure(self, response: http.client.HTTPResponse, answer: bytes) -> Failure:
        try:
            message = str(msgspec.json.decode(answer)["error"]["message"])
        except (ValueError, LookupError, TypeError):
            message = f"{self.login.url} answered {response.status} {response.reason}."
        if location := response.getheader("Location"):
            message += f" It points to {location}."
        if response.status in TRY_LATER:
            return Unreachable(message)
        if response.status == HTTPStatus.UNAUTHORIZED:
            return NotSignedIn(f"{message} Run `catchup login {self.login.url}`.")
        if response.status == HTTPStatus.NOT_FOUND:
            return NotFound(message)
        return Refused(message, response.status)


def with_query(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, errors='replace')}" if given else path
