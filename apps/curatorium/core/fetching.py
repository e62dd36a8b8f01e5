"""Fetches addresses that users' files name: politely, within limits, and never from the private network."""

import base64
import http.client
import io
import ipaddress
import re
import socket
import ssl
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import IO
from urllib.parse import quote, urlencode

import httpx
import stamina
from django.conf import settings

from curatorium.core.errors import Refused
from curatorium.core.proxies import proxy_for
from curatorium.core.translation import Message, in_few_digits

GET_BYTES = 32 * 1024**2
DOWNLOAD_BYTES = 1024**3
REDIRECTS = 5
ATTEMPTS = 3
WIKIMEDIA_A_MINUTE = {False: 10, True: 200}  # requests to all its hosts, by whether we give a contact

_BUSY = (429, 502, 503, 504)
_CONNECT_SECONDS = 10
_LONGEST_PAUSE = 24 * 3600
_WIKIMEDIA = re.compile(r"(.+\.)?wiki(media|data|pedia)\.org\.?")
# A name that the public DNS could hold: no number, no single word, and no ending of a private network.
_PUBLIC_NAME = re.compile(
    r"([\w-]+\.)+(?!(local|localhost|localdomain|internal|intranet|private|corp|home|lan|arpa|svc)\.?$)[a-z][\w-]+\.?"
)
_MOST_CHALLENGES, _CHALLENGED_SECONDS = 5, 300
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_PROTOCOL_USE = ipaddress.ip_network("192.0.0.0/24")


class FetchFailed(Refused):
    """The message names the host and the cause. It never holds the query, where API keys travel."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after  # seconds, when the host asked for a longer pause than we could wait


def user_agent() -> str:
    """Hosts are kinder to a program whose operator they can reach."""
    about = quote(settings.CONTACT, safe=" @:/;,.+?=&%#~") or "museum collection importer"
    return f"Curatorium/{version('curatorium')} ({about})"


def is_wikimedia(host: str) -> bool:
    return bool(_WIKIMEDIA.fullmatch(host))


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, FetchFailed) and error.status in _BUSY


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if inner:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or ip in _PROTOCOL_USE)


def _resolve(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def _connect(address: str, port: int, seconds: float) -> socket.socket:
    return socket.create_connection((address, port), seconds)


class Fetcher:
    """Keep one for a whole job, as it remembers each host's pace. Threads may share it."""

    def __init__(
        self,
        allowed_hosts: Iterable[str] = (),
        *,
        requests_per_second: float = 4,
        seconds: float = 120,
        resolve: Callable[[str, int], list[str]] = _resolve,
        connect: Callable[[str, int, float], socket.socket] = _connect,
    ) -> None:
        """`allowed_hosts` (`host` or `host:port`) may be private. `seconds` caps a fetch, waits and all."""
        self._allowed = {host.strip().lower().rstrip(".") for host in allowed_hosts}
        self._gap = 1 / requests_per_second
        self._seconds = seconds
        self._resolve = resolve
        self._connect = connect
        self._next_turn: dict[str, float] = {}
        self._challenges = Counter[str]()  # in a row, by host
        self._unasked_until: dict[str, float] = {}
        self._headers = {"User-Agent": user_agent(), "Accept": "*/*", "Connection": "close"}
        self._lock = threading.Lock()

    def get(self, url: str, max_bytes: int = GET_BYTES, form: dict[str, str] | None = None) -> bytes:
        """A `form` is posted. It may be sent more than once, so it must only ask something."""
        body = io.BytesIO()
        self._fetch(url, body, max_bytes, urlencode(form).encode() if form else None)
        return body.getvalue()

    def download(self, url: str, to: Path, max_bytes: int = DOWNLOAD_BYTES) -> None:
        """Stream to a file, which appears only once it is whole."""
        partial = to.with_name(f".{to.name}.part")
        try:
            with partial.open("wb") as file:
                self._fetch(url, file, max_bytes)
            partial.replace(to)
        finally:
            partial.unlink(missing_ok=True)

    def _fetch(self, written: str, out: IO[bytes], max_bytes: int, form: bytes | None = None) -> None:
        deadline = time.monotonic() + self._seconds
        url = _web_address(written)
        for _ in range(REDIRECTS + 1):
            # stamina does not wait: the host's turn is put off instead, for every thread that shares it.
            for attempt in stamina.retry_context(on=_is_busy, attempts=ATTEMPTS, timeout=None, wait_max=0):
                with attempt:
                    location = self._request(url, out, max_bytes, deadline, attempt.num, form)
            if location is None:
                return
            host, url = url.host, _web_address(location, url)
        raise FetchFailed(Message("%(host)s redirected more than %(most)s times.", host=host, most=REDIRECTS))

    def _request(
        self,
        url: httpx.URL,
        out: IO[bytes],
        max_bytes: int,
        deadline: float,
        attempt: int,
        form: bytes | None,
    ) -> str | None:
        """Copies the file to `out`, or gives the address that it has moved to."""
        if time.monotonic() < self._unasked_until.get(url.host, 0):
            raise _turned_away(url.host)
        with self._response(url, deadline, form) as response:
            status, location = response.status, response.getheader("Location")
            self._note_challenge(url.host, response.getheader("Cf-Mitigated") == "challenge")
            if status == 200:
                _copy(response, out, max_bytes, url.host)
                return None
            pause = _pause_asked(response.getheader("Retry-After", ""))
        if status in (301, 302, 303, 307, 308) and location:
            return location.encode("latin-1").decode("utf-8", "replace")
        if status in _BUSY:
            self._hold(url.host, self._gap * 4**attempt if pause is None else pause)
        if status == 403:
            raise _turned_away(url.host)
        raise FetchFailed(
            Message("%(host)s answered %(status)s.", host=url.host, status=_in_words(status)), status, pause
        )

    def _note_challenge(self, host: str, is_challenge: bool) -> None:
        """A host that keeps asking for proof of a browser is left alone for a while."""
        self._challenges[host] = self._challenges[host] + 1 if is_challenge else 0
        if self._challenges[host] >= _MOST_CHALLENGES:
            self._unasked_until[host] = time.monotonic() + _CHALLENGED_SECONDS

    @contextmanager
    def _response(
        self, url: httpx.URL, deadline: float, form: bytes | None
    ) -> Iterator[http.client.HTTPResponse]:
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        addresses, proxy = self._route(url, host, port)
        self._wait_for_turn(url.host, deadline)
        too_slow = Message(
            "%(host)s took longer than %(seconds)s seconds.", host=host, seconds=in_few_digits(self._seconds)
        )
        try:
            with ExitStack() as stack:
                target, headers = url.raw_path.decode(), {"Host": url.netloc.decode(), **self._headers}
                sock = stack.enter_context(
                    self._connect_to_proxy(proxy, deadline)
                    if proxy
                    else self._connect_to_any(addresses, port, deadline)
                )
                stack.enter_context(_cut_off_at(deadline, sock))
                if url.scheme == "https":
                    if proxy:
                        _tunnel(sock, f"[{host}]:{port}" if ":" in host else f"{host}:{port}", proxy)
                    sock = stack.enter_context(self._tls.wrap_socket(sock, server_hostname=host))
                elif proxy:
                    target, headers = f"http://{headers['Host']}{target}", headers | _credentials(proxy)
                connection = http.client.HTTPConnection(host, port)
                # The checked socket is the only one: a second look-up could give another address.
                connection.sock, connection.auto_open = sock, 0
                headers |= {"Content-Type": "application/x-www-form-urlencoded"} if form else {}
                connection.request("POST" if form else "GET", target, form, headers)
                yield stack.enter_context(connection.getresponse())
        except ssl.SSLCertVerificationError as error:
            raise FetchFailed(
                Message("%(host)s has a certificate that cannot be trusted.", host=host)
            ) from error
        except (OSError, http.client.HTTPException, ValueError) as error:
            if time.monotonic() >= deadline:
                raise FetchFailed(too_slow) from error
            cause = (
                error.strerror if isinstance(error, OSError) else Message("its reply was broken or cut short")
            )
            raise FetchFailed(
                Message(
                    "Fetching from %(host)s failed: %(cause)s.",
                    host=host,
                    cause=cause or Message("it did not answer"),
                )
            ) from error
        if time.monotonic() >= deadline:  # a reply of no stated length seems to end when it is cut off
            raise FetchFailed(too_slow)

    def _route(self, url: httpx.URL, host: str, port: int) -> tuple[list[str], httpx.URL | None]:
        """The host's checked addresses, and the proxy if there is one. A private host needs none."""
        try:
            addresses = self._resolve(host, port)
        except (OSError, UnicodeError):
            addresses = []
        proxy = proxy_for(url.scheme, host, port)
        if not (addresses or proxy):
            raise FetchFailed(Message("The host %(host)s could not be found.", host=host))
        # Where only the proxy can look names up, the name and the port are all that can be checked.
        is_open = (
            all(map(is_public, addresses)) if addresses else _PUBLIC_NAME.fullmatch(host) and not url.port
        )
        names = (host.rstrip("."), f"[{host}]", f"{host}:{port}", f"[{host}]:{port}")
        if not is_open and self._allowed.isdisjoint(names):
            raise FetchFailed(
                Message("%(host)s is a private or local address. An admin can allow this host.", host=host)
                if addresses
                else Message(
                    "%(host)s may be a private or local address. An admin can allow this host.", host=host
                )
            )
        return addresses, _proxy_address(proxy) if proxy and (is_open or not addresses) else None

    def _connect_to_proxy(self, proxy: httpx.URL, deadline: float) -> socket.socket:
        try:
            return self._connect_to_any([proxy.host], proxy.port or 80, deadline)
        except OSError as error:
            raise FetchFailed(Message("The proxy %(host)s could not be reached.", host=proxy.host)) from error

    def _connect_to_any(self, addresses: list[str], port: int, deadline: float) -> socket.socket:
        for address in addresses[:-1]:
            with suppress(OSError):
                return self._connect(address, port, min(_CONNECT_SECONDS, _left(deadline)))
        return self._connect(addresses[-1], port, min(_CONNECT_SECONDS, _left(deadline)))

    def _wait_for_turn(self, host: str, deadline: float) -> None:
        paced, gap = self._pace(host)
        while True:
            with self._lock:
                now, turn = time.monotonic(), self._next_turn.get(paced, 0)
                if turn <= now:
                    self._next_turn[paced] = now + gap
                    return
            if turn >= deadline:
                wait = turn - now
                raise FetchFailed(
                    Message(
                        "%(host)s is busy. Try again in %(seconds)s seconds.", host=host, seconds=round(wait)
                    ),
                    retry_after=wait,
                )
            time.sleep(turn - now)

    def _hold(self, host: str, seconds: float) -> None:
        paced, _ = self._pace(host)
        with self._lock:
            self._next_turn[paced] = max(self._next_turn.get(paced, 0), time.monotonic() + seconds)

    def _pace(self, host: str) -> tuple[str, float]:
        """Whose turns the host shares, and the seconds between them."""
        if is_wikimedia(host):
            return "wikimedia.org", 60 / WIKIMEDIA_A_MINUTE[bool(settings.CONTACT)]
        return host, self._gap

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return httpx.create_ssl_context()


def _web_address(written: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(written.strip()) if base else httpx.URL(written.strip())
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    if base:
        raise FetchFailed(
            Message("%(host)s redirected to something that is not an http or https address.", host=base.host)
        )
    raise FetchFailed(Message("It is not an http or https address."))


def _in_words(status: int) -> str:
    return f"{status} {http.client.responses.get(status, '')}".strip()


def _turned_away(host: str) -> FetchFailed:
    return FetchFailed(
        Message(
            "%(host)s answered 403 Forbidden. Some hosts turn away every program: ask its owner for access, "
            "or for the files, and import those.",
            host=host,
        ),
        403,
    )


def _proxy_address(written: str) -> httpx.URL:
    """No message repeats it, since it may hold a password."""
    with suppress(httpx.InvalidURL):
        if (proxy := httpx.URL(written)).scheme == "http" and proxy.host:
            return proxy
    raise FetchFailed(
        Message("Fetching needs a proxy whose address starts with http://, in HTTP_PROXY and HTTPS_PROXY.")
    )


def _credentials(proxy: httpx.URL) -> dict[str, str]:
    secret = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
    return {"Proxy-Authorization": f"Basic {secret}"} if proxy.username else {}


def _tunnel(sock: socket.socket, to: str, proxy: httpx.URL) -> None:
    """The host's certificate then proves that the proxy reached the one that was checked."""
    headers = "".join(f"{name}: {value}\r\n" for name, value in {"Host": to, **_credentials(proxy)}.items())
    sock.sendall(f"CONNECT {to} HTTP/1.1\r\n{headers}\r\n".encode())
    with http.client.HTTPResponse(sock, method="CONNECT") as reply:
        reply.begin()
    if reply.status != 200:
        raise FetchFailed(
            Message(
                "The proxy %(proxy)s answered %(status)s for %(host)s.",
                proxy=proxy.host,
                status=_in_words(reply.status),
                host=to,
            )
        )


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)


@contextmanager
def _cut_off_at(deadline: float, sock: socket.socket) -> Iterator[None]:
    """A socket's timeout starts again with every byte, so a trickle would never meet it."""
    sock.settimeout(_left(deadline) + 1)
    with sock.dup() as handle:  # TLS takes over the original

        def cut() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(_left(deadline), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _copy(response: http.client.HTTPResponse, out: IO[bytes], max_bytes: int, host: str) -> None:
    if response.getheader("Content-Encoding", "identity").lower() in ("gzip", "br", "deflate", "zstd"):
        raise FetchFailed(
            Message("%(host)s sent a compressed reply, though asked for a plain one.", host=host)
        )
    size = 0
    while size + (response.length or 0) <= max_bytes:
        if not (block := response.read(64 * 1024)):
            if response.length:
                raise http.client.IncompleteRead(b"", response.length)
            return
        size += out.write(block)
    size_in_words = in_few_digits(float(f"{max_bytes / 1024**2:.4g}"))
    raise FetchFailed(
        Message(
            "The file at %(host)s is larger than the limit of %(size)s MB.", host=host, size=size_in_words
        )
    )


def _pause_asked(header: str) -> float | None:
    """Retry-After holds seconds or a date."""
    if header.strip().isdecimal():
        return min(float(header), _LONGEST_PAUSE)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return min(max(mktime_tz(date) - time.time(), 0), _LONGEST_PAUSE)
    return None
