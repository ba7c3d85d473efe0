"""Back ends that are reached over HTTP."""

import re
import ssl
from abc import abstractmethod
from functools import cache
from typing import Any, TypeVar

import httpx2
import msgspec

from config import limits
from summaries_app.backends.base import Backend, Choice, ModelError
from summaries_app.backends.failures import explain

T = TypeVar("T")

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Server(Backend):
    connection = ("url", "key")
    default_url: str

    @abstractmethod
    def headers(self, key: str) -> dict[str, str]: ...

    def base(self, choice: Choice) -> str:
        return (choice.url or self.default_url).rstrip("/")

    def destination(self, choice: Choice) -> str:
        return httpx2.URL(self.base(choice)).netloc.decode()

    async def request(
        self, choice: Choice, path: str, into: type[T], body: dict[str, Any] | None = None
    ) -> T:
        """A POST if there is a body, else a GET. It follows no redirect, and has no deadline of its own."""
        url = httpx2.URL(self.base(choice) + path)
        # A proxy named in the environment has no business with a model on this machine.
        client = httpx2.AsyncClient(
            headers=self.headers(choice.key),
            # Loading the trusted certificates takes half a second, and plain HTTP needs none.
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.scheme == "http" else _tls(),
            timeout=None,
            trust_env=url.host not in LOOPBACK,
        )
        content = bytearray()
        try:
            async with client, client.stream("POST" if body else "GET", url, json=body) as response:
                async for part in response.aiter_bytes():
                    content += part
                    if len(content) > limits.MAX_MODEL_REPLY_BYTES:
                        raise ModelError("The model's reply is over the limit MAX_MODEL_REPLY_BYTES.")
        except httpx2.RequestError as error:
            message = f"The connection to {url.host} failed ({type(error).__name__})."
            raise ModelError(message, detail=str(error)) from None
        if not response.is_success:
            wait = re.fullmatch(r"[0-9]{1,5}(\.[0-9]+)?", response.headers.get("retry-after", ""))
            detail = content.decode(errors="replace")
            raise explain(url.host, response.status_code, detail, float(wait[0]) if wait else 0)
        try:
            return msgspec.json.decode(content, type=into)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            message = f"{url.host} did not answer in the format of the {self.name} back end."
            raise ModelError(message, detail=str(error)) from None


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
