from contextlib import ExitStack
from dataclasses import replace

import pytest

from evenblur.archive import database
from evenblur.archive.item import Item, gap
from evenblur.archive.ledger import Ledger, Recipe
from evenblur.archive.result import Result
from evenblur.archive.sources.source import SourceConfig
from evenblur.archive.studies import find_study
from tests.archive.scans import rows

SOURCE = SourceConfig("folder", "/pictures")
RECIPE = Recipe("default/1", "default/1", "{}", 1.7)


def take(ledger, *items, rescore=False):
    """Plan a listing, and do what it asks for."""
    plan = ledger.plan(items, whole=True, rescore=rescore, again=[])
    ledger.record([(item, Result("scored", verdict="sharp")) for item in ledger.to_do()])
    return plan


def test_a_gap_keeps_what_lies_within_it(db):
    with database.writing(db) as connection:
        ledger = Ledger(connection, SOURCE, RECIPE)
        take(ledger, Item("é/kept"), Item("é/\udcff"), Item("é2/gone"))
        assert take(ledger, gap("é/", "Permission denied.")).gone == 1
        assert ledger.gaps() == [("é/", "Permission denied.")]
        assert take(ledger, gap("", "All of it.")).gone == 0


def test_a_scan_leaves_alone_what_another_adds_while_it_lists(db):
    with database.writing(db) as first, database.writing(db) as second:
        slow, quick = (Ledger(each, SOURCE, RECIPE) for each in (first, second))

        def listing():
            yield Item("old")
            take(quick, Item("old"), Item("new"))

        plan = slow.plan(listing(), whole=True, rescore=False, again=[])
        assert (plan.to_do, plan.gone, slow.totals()["scored"]) == (0, 0, 2)


def scan_with(db, model, area_model="default/1", **options):
    """The number of items to do, and of those that another model's result then stands for."""
    with database.writing(db) as connection:
        ledger = Ledger(connection, SOURCE, Recipe(model, area_model, "{}", 1.7))
        return take(ledger, Item("one"), **options).to_do, ledger.totals()["by_other_models"]


def test_another_model_works_only_on_request_and_the_way_back_is_free(db):
    assert scan_with(db, "default/1") == (1, 0)
    assert scan_with(db, "default-too/1") == (0, 1)
    assert scan_with(db, "default-too/1", rescore=True) == (1, 0)
    assert scan_with(db, "default/1") == (0, 1)
    assert scan_with(db, "default/1", rescore=True) == (0, 0)
    assert scan_with(db, "default/1") == (0, 0)


def test_another_version_is_redone_unasked_and_the_way_back_is_free(db):
    assert scan_with(db, "mine/1") == (1, 0)
    assert scan_with(db, "default/1", rescore=True) == (1, 0)
    for model, to_do in [("default/2", 1), ("default/2", 0), ("default/1", 0)]:
        assert scan_with(db, model) == (to_do, 0)
        assert latest_model(db) == model


def test_another_area_version_is_redone_unasked_and_the_way_back_is_free(db):
    for area_model, to_do in [("default/1", 1), ("default/2", 1), ("default/1", 0)]:
        assert scan_with(db, "default/1", area_model) == (to_do, 0)


@pytest.mark.parametrize("change", [{"model": "default/2"}, {"area_model": "default/2"}])
def test_an_outdated_item_waits_in_its_study_and_keeps_its_result(db, change):
    items = [Item("one"), Item("two")]
    result = Result("scored", usable=True, verdict="sharp", study_uid="1.2.3")

    def plan(recipe):
        connection = stack.enter_context(database.writing(db))
        ledger = Ledger(connection, SOURCE, recipe)
        ledger.plan(items, whole=True, rescore=False, again=[])
        return ledger

    def usable_and_waiting():
        with database.reading(db) as connection:
            study = find_study(connection, "1.2.3")
        assert len(rows(db)) == len(items)
        return study.usable, study.waiting

    with ExitStack() as stack:
        plan(RECIPE).record((item, result) for item in items)
        upgraded = plan(replace(RECIPE, **change))
        assert (usable_and_waiting(), upgraded.totals()["waiting"]) == ((0, 2), 2)
        upgraded.record([(items[0], result)])
        assert usable_and_waiting() == (1, 1)
        plan(RECIPE)
        assert usable_and_waiting() == (2, 0)


def latest_model(db):
    with database.reading(db) as connection:
        query = "SELECT model FROM items JOIN results ON results.id = latest JOIN recipes"
        return connection.execute(f"{query} ON recipes.id = recipe_id").fetchone()[0]
