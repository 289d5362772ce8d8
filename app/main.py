"""The service, for `uvicorn app.main:app`."""

from evenblur.api.application import create_app

app = create_app()
