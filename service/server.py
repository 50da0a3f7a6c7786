"""Listen, warm up and serve until told to stop."""

import json
import logging
import signal
import socket
import sys
from ipaddress import ip_address

import uvicorn

from modelavg.errors import InputError
from modelavg.isolation import preload
from modelavg.warmup import settle_in
from service.access import Access
from service.app import create_app
from service.requests import EXAMPLE_REQUEST
from service.state import Service
from workers.logs import configure_logs
from workers.settings import Settings

GRACE_SECONDS = 8
"""For requests in flight. Docker waits ten seconds before it kills."""
KEEP_ALIVE_SECONDS = 75
"""Longer than a proxy's usual 60, so that the proxy is the one to close an idle connection."""
CHILDREN_NEED = ("service.cli", "service.answers", "modelavg.tables.labelled", "modelavg.tables.parquet")

logger = logging.getLogger(__name__)


def serve(host: str, port: int) -> None:
    settings = Settings()
    configure_logs(settings.log_level)
    for stop in (signal.SIGINT, signal.SIGTERM):
        # uvicorn raises the signal again once it has shut down.
        signal.signal(stop, lambda *_: sys.exit(0))
    with _bind(host, port, Access(settings)) as listener:
        app = create_app(settings)
        logger.info("Loading the kernels. The first start compiles them, which takes a minute or two.")
        settle_in()
        preload(*CHILDREN_NEED)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        _Server(config, app.state.service).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            print(_greeting(_url(listener), keys_required=self._service.access.keys_required), flush=True)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._service.jobs.stop_waiting()
        await super().shutdown(sockets)


def _bind(host: str, port: int, access: Access) -> socket.socket:
    try:
        found = socket.getaddrinfo(host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        access.check_address(str(address[0]))
        return socket.create_server(address, family=family)
    except OSError as error:
        message = f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        raise InputError("cannot_listen", message) from None


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _greeting(url: str, *, keys_required: bool) -> str:
    key = ' -H "Authorization: Bearer $KEY"' if keys_required else ""
    return (
        f"modelavg is at {url} and its API docs are at {url}/docs. Try:\n\n"
        f"curl {url}/v1/analyses{key} -H 'Content-Type: application/json' -d '{json.dumps(EXAMPLE_REQUEST)}'\n"
    )
