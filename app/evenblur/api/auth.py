"""The optional API key."""

import hashlib
import hmac

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from evenblur.errors import UnauthorizedError
from evenblur.settings import settings

_bearer = HTTPBearer(auto_error=False, description="The value of EVENBLUR_API_KEY.")


def key_checks() -> list:
    """The dependencies that guard a route and document that: none unless the service has a key."""
    return [] if settings().api_key is None else [Depends(_bearer), Depends(check_key)]


async def check_key(request: Request) -> None:
    if (key := settings().api_key) is None:
        return
    sent = await _bearer(request)
    # Digests have one length, so the time of the comparison tells nothing of the key's.
    offered = hashlib.sha256(sent.credentials.encode("latin-1") if sent else b"").digest()
    if not hmac.compare_digest(offered, hashlib.sha256(key.get_secret_value().encode()).digest()):
        raise UnauthorizedError("Send the service's key as `Authorization: Bearer KEY`.")
