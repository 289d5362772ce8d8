import socket
import sys

import pytest

from tests.pictures import encoded, scene
from tests.service import EVENBLUR, serving

PNG = encoded(scene())
OFFER = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABk"}


@pytest.mark.parametrize(
    "command", [(EVENBLUR, "serve"), (sys.executable, "-m", "uvicorn", "app.main:app")]
)
def test_an_offer_of_http_2_is_passed_over(command):
    with serving(command) as service:
        post = service.client.post
        plain = post("/v1/score", content=PNG).json()
        for sent in ({"content": PNG}, {"content": [PNG[:9], PNG[9:]]}, {"files": {"image": PNG}}):
            assert post("/v1/score", headers=OFFER, **sent).json() == plain
        assert service.client.get("/healthz", headers=OFFER).status_code == 200

        head = "".join(f"{name}: {value}\r\n" for name, value in OFFER.items())
        head = f"POST /v1/score HTTP/1.1\r\nHost: a\r\n{head}Content-Length: {len(PNG)}\r\n\r\n"
        with socket.create_connection(("127.0.0.1", service.port), timeout=60) as connection:
            connection.sendall(head.encode() + PNG)  # the body arrives with the headers
            assert connection.recv(12) == b"HTTP/1.1 200"
