"""`evenblur scan`."""

import math
import signal
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from evenblur.cli.arguments import expand_options
from evenblur.cli.output import printable
from evenblur.operations.options import FramesOptions
from evenblur.progress import say

PATIENCE = 600.0  # seconds
TIMEOUT = 300.0  # seconds
INTERVAL = 2.0  # seconds
INTERRUPTED = 130  # a shell's exit status for Ctrl-C


@expand_options()
def scan(
    source: Annotated[str, Argument(help="A folder, or the address of Orthanc or of DICOMweb.")],
    db: Annotated[Path, Option(dir_okay=False, help="The SQLite file to make or to add to.")],
    options: FramesOptions,
    follow: Annotated[bool, Option("--follow", help="Keep scoring what arrives.")] = False,
    since: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d", "%Y%m%d"], help="Only studies or files of this date or later."),
    ] = None,
    all_classes: Annotated[
        bool, Option("--all-classes", help="Also fetch instances that are not endoscopic.")
    ] = False,
    rescore: Annotated[
        bool, Option("--rescore", help="Redo what another model scored, and what failed.")
    ] = False,
    write_back: Annotated[
        bool, Option("--write-back", help="Store each result in Orthanc's metadata.")
    ] = False,
    workers: Annotated[
        int | None, Option(min=1, help="Items at a time; by default one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    patience: Annotated[
        float | None,
        Option(
            min=0,
            help=f"Seconds to wait for a source that goes away: {PATIENCE:g}, or for ever with "
            "--follow.",
        ),
    ] = None,
    timeout: Annotated[
        float,
        Option(min=0.01, max=86400, help="Seconds without progress after which an item fails."),
    ] = TIMEOUT,
    interval: Annotated[
        float, Option(min=0.01, max=86400, help="The least seconds between looks, with --follow.")
    ] = INTERVAL,
) -> None:
    """Score a folder or an archive into a database. Run again, it does only what is new."""
    start = time.monotonic()
    from evenblur.archive.executors import executor_for
    from evenblur.archive.scan import ScanOptions, scanning
    from evenblur.archive.sources import identify
    from evenblur.archive.sources.source import SourceConfig
    from evenblur.archive.summary import summarize
    from evenblur.archive.worker import WorkerConfig

    if patience is None:
        patience = math.inf if follow else PATIENCE
    found = identify(
        SourceConfig("", source, since.date() if since else None, all_classes, follow, patience)
    )
    config = WorkerConfig.of(found, options, timeout)
    with (
        closing(executor_for(workers, scheduler)) as executor,
        scanning(config, ScanOptions(db, rescore, write_back), executor) as running,
    ):

        def conclude() -> None:
            for line in summarize(running, time.monotonic() - start):
                say(printable(line))

        try:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            running.run()
            conclude()
            if follow:
                running.follow(interval)
        except KeyboardInterrupt:
            conclude()
            say("Stopped. Run the same command to go on.")
            raise Exit(0 if follow else INTERRUPTED) from None
        if running.faults:
            raise Exit(1)
