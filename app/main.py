"""The service, for `uvicorn app.main:app`."""

from evenblur.api.application import create_app
from evenblur.api.upgrades import ignore_upgrade_offers

ignore_upgrade_offers()
app = create_app()
