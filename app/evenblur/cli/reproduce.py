"""`evenblur reproduce`: a command for each paper."""

from typing import Annotated

from typer import Option

from evenblur.cli.arguments import (
    Clustering,
    Folder,
    Output,
    Overwrite,
    Seed,
)
from evenblur.cli.output import print_table

EQUALIZATION_FILES = (
    *("accuracy.csv", "prediction-error.csv"),
    *("best-threshold.png", "mean-and-median.png", "prediction-error.png", "thresholds.png"),
)
REGIONS_FILES = ("regions.csv", "regions.png")


def equalization(
    folder: Folder,
    output: Output,
    every: Annotated[int, Option(min=1, help="Classify only every Nth test picture.")] = 1,
    overwrite: Overwrite = False,
) -> None:
    """Redraw Gadermayr and Uhl's figures from DIR/{train,test}/<class>/, or the Kylberg set.

    Prints the mean accuracy over sigma 0 to 4, with each measure at its best threshold.
    """
    from evenblur.cli.places import check_figures
    from evenblur.store.library import Library
    from evenblur.training.experiments import equalization as experiment

    check_figures(output, EQUALIZATION_FILES, folder, overwrite=overwrite)
    rows = experiment.reproduce(folder, output, Library(), every).summary()
    print_table(rows[0]._fields, rows)


def regions(
    folder: Folder,
    output: Output,
    regions: Annotated[int, Option(min=100, help="How many regions to sample.")] = 3000,
    clustering: Clustering = "k-means",
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Cross-validate the classifiers of Da Rugna and Konik on DIR/images/ and DIR/masks/."""
    from evenblur.cli.places import check_figures
    from evenblur.training.experiments import regions as experiment

    check_figures(output, REGIONS_FILES, folder, overwrite=overwrite)
    rows = experiment.reproduce(folder, output, regions=regions, clustering=clustering, seed=seed)
    print_table(experiment.ClassifierResult._fields, rows)
