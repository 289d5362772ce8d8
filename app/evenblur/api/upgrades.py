"""Serving a request that offers another protocol, as Java's HttpClient and `curl --http2` do.

A server may ignore `Upgrade` (RFC 9110, section 7.8). uvicorn means to, but its fast parser,
httptools, stops after the headers of such a request, and the body is lost.
"""

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


def ignore_upgrade_offers() -> None:
    """Patch uvicorn's own class, since `uvicorn app.main:app` has chosen it before we load."""
    # uvicorn then starts no request for an offer, and leaves it to `_data_received`.
    HttpToolsProtocol._should_upgrade = lambda self: True  # type: ignore[method-assign]
    HttpToolsProtocol.data_received = _data_received  # type: ignore[method-assign]


def _data_received(self: HttpToolsProtocol, data: bytes) -> None:
    """uvicorn's method, except that a request with an offer is parsed again without it."""
    self._unset_keepalive_if_required()
    while True:
        try:
            return self.parser.feed_data(data)
        except HttpParserError:
            break
        except HttpParserUpgrade as offer:
            method, version = self.parser.get_method(), self.parser.get_http_version()
            if method == b"CONNECT":
                break
            lines = [b"%b %b HTTP/%b" % (method, self.url, version.encode())]
            lines += [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
            data = b"\r\n".join([*lines, b"", data[offer.args[0] :]])
            self.parser = HttpRequestParser(self)
    return self.send_400_response("Invalid HTTP request received.")
