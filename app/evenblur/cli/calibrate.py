"""`evenblur calibrate`."""

from functools import partial
from typing import Annotated, get_args

from typer import Option

from evenblur.cli.arguments import UNSTATED, Credit, Folder, Into, Name, Terms, expand_options
from evenblur.cli.drafts import save
from evenblur.cli.output import print_table
from evenblur.defaults import MeasureName, Method
from evenblur.operations.options import AreaOptions
from evenblur.progress import say


@expand_options()
def calibrate(
    folder: Folder,
    name: Name,
    measure: Annotated[MeasureName, Option(help="What is brought to the threshold.")],
    options: AreaOptions,
    quantile: Annotated[
        float | None, Option(help="The share of the pictures, 0 to 1, sharper than the threshold.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The threshold itself, in place of a quantile.")
    ] = None,
    method: Annotated[
        Method | None, Option(help="By default exact for sigma, else iterative.")
    ] = None,
    blur_up_to: Annotated[
        int, Option(min=0, max=16, help="Also count copies blurred by sigma 0.5, 1, … up to this.")
    ] = 0,
    into: Into = None,
    credit: Credit = UNSTATED,
    terms: Terms = UNSTATED,
) -> None:
    """Make a profile from your own pictures, and try it on a sample of them."""
    from evenblur.blur.equalizer import Status
    from evenblur.store.library import Library
    from evenblur.training import calibrate as training

    make = partial(
        training.calibrate,
        folder,
        Library(),
        measure=measure,
        quantile=quantile,
        threshold=threshold,
        area=options.area,
        method=method,
        blur_up_to=blur_up_to,
    )
    draft = save("profile", name, make, into=into, credit=credit, terms=terms)
    recipe, statuses = draft.recipe.model_dump(), draft.evaluation["statuses"]
    settings, outcomes = ("measure", "threshold", "method", "area"), get_args(Status)
    print_table(
        [*settings, *outcomes],
        [[*map(recipe.get, settings), *(statuses.get(outcome, 0) for outcome in outcomes)]],
    )
    if statuses.get("unreachable"):
        say(
            f"On the unreachable pictures, {measure} has no value or stalls short of the threshold."
        )
