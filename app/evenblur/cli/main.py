"""The `evenblur` command."""

import io
import sys
from importlib import import_module
from typing import Annotated

from pydantic import ValidationError
from typer import Exit, Option, Typer, TyperException

from evenblur.errors import EvenblurError
from evenblur.process import configure
from evenblur.progress import say

# The command `score` is `score` in `cli.score`, and `train mask` is `mask` in `cli.train`.
COMMANDS = (
    *("serve", "score", "equalize", "classify", "mask", "scan", "report", "results", "calibrate"),
    *("train area", "train sigma", "train verdict", "train texture", "train mask", "train network"),
    *("evaluate score", "evaluate texture", "evaluate mask"),
    *("reproduce equalization", "reproduce regions"),
)
GROUPS = {
    "train": "Train a model on your own pictures.",
    "evaluate": "Measure a model on your own pictures.",
    "reproduce": "Run a paper's experiments again.",
}
# The extra that installs each optional library.
EXTRAS = {
    "matplotlib": "train",
    "skl2onnx": "train",
    "onnx": "train",
    "httpx": "archive",
    "distributed": "archive",
    "torch": "network",
    "safetensors": "network",
    "onnxscript": "network",
    "huggingface_hub": "network",
}


def build() -> Typer:
    root = Typer(
        help="Score blur, equalize it, classify textures in spite of it, and mask blurry regions.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    root.callback()(_root_options)
    groups = {name: Typer(help=text, no_args_is_help=True) for name, text in GROUPS.items()}
    for words in COMMANDS:
        group, _, name = words.rpartition(" ")
        command = getattr(import_module(f"evenblur.cli.{group or name}"), name)
        groups.get(group, root).command(name)(command)
    for name, commands in groups.items():
        root.add_typer(commands, name=name)
    root.add_typer(import_module("evenblur.cli.models").commands, name="models")
    return root


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("evenblur", version("evenblur"))
        raise Exit


def _root_options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print evenblur's version.")
    ] = False,
) -> None: ...


def main() -> None:
    """Run a command. A user's mistake ends in one line on standard error."""
    configure()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe's encoding, such as cp1252 on Windows, may lack a letter of a file's name or a σ.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(build()(standalone_mode=False))
    except TyperException as error:
        say(error.format_message())
        sys.exit(error.exit_code)
    except Exception as error:
        if (mistake := _explain(error)) is None:
            raise
        say(f"evenblur: {mistake}")
        sys.exit(1)


def _explain(error: Exception) -> str | None:
    """A user's mistake as one line, or None for a bug, which keeps its traceback."""
    match error:
        case EvenblurError():
            return str(error)
        case OSError():
            return f"{error.filename}: {error.strerror}" if error.filename else str(error)
        case ModuleNotFoundError(name=str(name)) if extra := EXTRAS.get(name.split(".")[0]):
            return f"This needs the {extra} extra. In the checkout: pip install '.[{extra}]'"
        case ValidationError():
            fault = error.errors()[0]
            field = str(fault["loc"][0]) if fault["loc"] else ""
            if error.title == "Settings":
                return f"EVENBLUR_{field.upper()}: {fault['msg']}"
            return f"--{field.replace('_', '-')}: {fault['msg']}" if field else fault["msg"]
    return None
