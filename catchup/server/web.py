"""One web process."""

import asyncio
import gc
import os
import socket
import sys
import warnings

import uvicorn

from catchup.server import certificate


class Server(uvicorn.Server):
    async def main_loop(self) -> None:
        # Uvicorn's ten ticks a second are most of what an idle web process costs.
        while not await self.on_tick(0):
            await asyncio.sleep(0.5)


def run(listener: socket.socket, *, tls: bool) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    from django.conf import settings
    from django.urls import get_resolver

    from config.asgi import application

    # A HEAD request for one of WhiteNoise's files, which has no body to consume.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
    # Load every view before the first request, and spare the garbage collector from walking all that again.
    get_resolver().check()
    gc.freeze()
    # An upload makes a great many objects and next to no cycles.
    gc.set_threshold(50_000)
    # A short request gives up the GIL at each query, and would wait 5 ms each time behind a large upload.
    sys.setswitchinterval(0.001)
    pinned = certificate.location() if tls else None
    config = uvicorn.Config(
        application,
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        # Behind the proxy nothing else can connect. A tunnel arrives on loopback, which is the default.
        forwarded_allow_ips="*" if settings.SECURE_PROXY_SSL_HEADER else None,
        # Longer than a collector's heartbeat and a proxy's idle time, so that neither meets a closing socket.
        timeout_keep_alive=150,
        # Open streams never end by themselves.
        timeout_graceful_shutdown=2,
        ssl_certfile=pinned.path if pinned else None,
        ssl_keyfile=pinned.key_path if pinned else None,
    )
    Server(config).run([listener])
