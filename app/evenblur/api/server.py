"""Running the service under uvicorn."""

import socket

import uvicorn

from evenblur.api.application import create_app
from evenblur.api.hosting import server_config
from evenblur.api.loading import ServedModels
from evenblur.api.upgrades import ignore_upgrade_offers

# After SIGTERM accepted work goes on this long; what is left then gets a 503, or an error line.
# Both figures stay under docker-compose.yml's stop_grace_period.
DRAIN_SECONDS = 20
CUT_OFF_SECONDS = 27


def run(host: str, port: int) -> None:
    ignore_upgrade_offers()
    app = create_app()
    # Loaded here, a damaged model ends in one line. In the lifespan it would end in a traceback.
    app.state.models = ServedModels()

    class DrainingServer(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            app.state.capacity.close_in(DRAIN_SECONDS)
            await super().shutdown(sockets)

    config = server_config(
        app,
        host,
        port,
        http="httptools",
        timeout_graceful_shutdown=CUT_OFF_SECONDS,
    )
    DrainingServer(config).run()
