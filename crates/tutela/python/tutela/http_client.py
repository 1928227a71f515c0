"""Requests to a hub, with a token."""

import hashlib
import http.client
import ipaddress
import json
import ssl
from urllib.parse import urlsplit

from .errors import Conflict, Refused, Unreachable


class HttpClient:
    """Sends the token to the hub alone: through no proxy or redirect, and never in the clear."""

    def __init__(self, url: str, token: str, timeout: float) -> None:
        # A login link has a token in its fragment, which must stay out of every message.
        self.url = url.partition("#")[0].strip().rstrip("/")
        self._parts, self._token, self._timeout = urlsplit(self.url), token.strip(), timeout
        self._host = self._parts.hostname or ""
        if self._parts.scheme not in ("http", "https") or not self._host:
            raise ValueError(f"the hub's address `{self.url}` should look like https://hub:7878")
        if self._parts.scheme == "http" and not _is_loopback(self._host):
            raise ValueError(
                f"the hub's address `{self.url}` must start with https://, "
                "since a hub speaks only TLS off loopback"
            )
        if not self._token or not all("!" <= letter <= "~" for letter in self._token):
            raise ValueError("the token should be one word, as `tutela token add` prints it")
        self._fingerprint = self._token.partition(".")[2]
        self._tls = _tls(bool(self._fingerprint)) if self._parts.scheme == "https" else None

    def send(self, method: str, path: str, body: bytes | None, kind: str) -> bytes:
        """The body of the reply, or the error that it stands for."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": kind}
        connection = self._connection()
        try:
            connection.connect()
            self._check_pin(connection)
            connection.request(method, self._parts.path + path, body, headers)
            response = connection.getresponse()
            reply = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Unreachable(f"cannot reach {self.url}: {error}") from None
        finally:
            connection.close()
        if response.status >= 300:
            raise _refusal(response.status, reply)
        return reply

    def _connection(self) -> http.client.HTTPConnection:
        if self._tls is None:
            return http.client.HTTPConnection(self._host, self._parts.port or 80, self._timeout)
        return http.client.HTTPSConnection(
            self._host, self._parts.port or 443, timeout=self._timeout, context=self._tls
        )

    def _check_pin(self, connection: http.client.HTTPConnection) -> None:
        if self._fingerprint and isinstance(connection.sock, ssl.SSLSocket):
            certificate = connection.sock.getpeercert(binary_form=True) or b""
            if hashlib.sha256(certificate).hexdigest() != self._fingerprint:
                raise OSError("its certificate is not the one that the token was made for")


def _tls(is_pinned: bool) -> ssl.SSLContext:
    if not is_pinned:
        return ssl.create_default_context()
    # The fingerprint, checked before anything is sent, takes the place of names and authorities.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _refusal(status: int, reply: bytes) -> Refused:
    try:
        error = json.loads(reply)["error"]
        message, code = error["message"], error["code"]
    except (ValueError, KeyError, TypeError):
        return Refused(f"the server answered with status {status}; is it a hub?", status=status)
    if code == "conflict":
        return Conflict(message, error["conflicts"])
    return Refused(message, code, status)
