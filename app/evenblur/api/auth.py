"""The optional API key."""

import hashlib
import hmac
from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from evenblur.errors import UnauthorizedError
from evenblur.settings import settings

_bearer = HTTPBearer(auto_error=False, description="The value of EVENBLUR_API_KEY.")


def key_checks() -> list:
    """The dependencies that guard a route and document that: none unless the service has a key."""
    return [] if settings().api_key is None else [Depends(_check_key)]


async def _check_key(
    sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)],
) -> None:
    key = settings().api_key
    assert key is not None
    # Digests have one length, so the time of the comparison tells nothing of the key's.
    offered = hashlib.sha256(sent.credentials.encode("latin-1") if sent else b"").digest()
    if not hmac.compare_digest(offered, hashlib.sha256(key.get_secret_value().encode()).digest()):
        raise UnauthorizedError("Send the service's key as `Authorization: Bearer KEY`.")
