"""`evenblur results`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def results(
    file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A scan's database.")],
    host: Annotated[
        str, Option(help="The address to listen on. Any but the loopback needs EVENBLUR_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8100,
) -> None:
    """Serve a scan's studies, pictures and live report, also while it runs."""
    from evenblur.results.application import run

    run(file, host, port)
