"""The service, for `uvicorn app.main:app`."""

from evenblur.process import configure

configure()  # This must come before the pixel libraries load.

from evenblur.api.application import create_app  # noqa: E402
from evenblur.api.upgrades import ignore_upgrade_offers  # noqa: E402

ignore_upgrade_offers()
app = create_app()
