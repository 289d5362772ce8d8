"""`evenblur models`: what is stored, which version is active, and whether it is whole."""

from typing import Annotated, cast, get_args

from typer import Argument, Context, Exit, Typer

from evenblur.cli.output import print_table
from evenblur.defaults import Kind
from evenblur.errors import BadParameterError
from evenblur.progress import say

commands = Typer()


@commands.callback(invoke_without_command=True)
def models(context: Context) -> None:
    """List the models and profiles, switch versions, or check them."""
    if context.invoked_subcommand:
        return
    from evenblur.store.library import Library

    print_table(
        ["model", "active", "versions", "from"],
        [
            [
                f"{entry.kind}/{entry.name}",
                entry.active,
                ",".join(map(str, entry.versions)),
                "shipped" if entry.shipped else entry.folder,
            ]
            for entry in Library().entries()
        ],
    )


@commands.command()
def use(model: Annotated[str, Argument(metavar="KIND/NAME")], version: int) -> None:
    """Make a version the active one. This is also the way back."""
    from evenblur.operations.warm import warm
    from evenblur.store.library import Library
    from evenblur.store.registry import activate

    kind, _, name = model.partition("/")
    if kind not in get_args(Kind):
        raise BadParameterError(f"Write KIND/NAME, with a kind from: {', '.join(get_args(Kind))}.")
    library = Library()
    entry = library.entry(cast(Kind, kind), name)
    warm(library, entry, entry.pick(version))
    activate(entry, version, library.user)
    say(f"{model} now uses version {version}. Send SIGHUP to a running service to take it up.")


@commands.command()
def check() -> None:
    """Verify every version's checksums, and run it once."""
    from evenblur.operations.warm import warm_all
    from evenblur.store.library import Library

    results = list(warm_all(Library()))
    print_table(
        ["model", "version", "state"],
        [
            [f"{entry.kind}/{entry.name}", version, fault or "ok"]
            for entry, version, fault in results
        ],
    )
    if any(fault for _, _, fault in results):
        raise Exit(1)
