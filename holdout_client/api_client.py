"""Requests to the server's HTTP API, with retries and plain explanations of what went wrong."""

import io
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from socksio import SOCKSError

from holdout_client import network
from holdout_client.errors import (
    ClientError,
    InvalidSubmissionError,
    NotFoundError,
    NotOpenError,
    QuotaError,
    TokenError,
    UnreachableError,
)
from holdout_client.output import cell, remark

Report = Callable[[float], None]  # takes the share of a file that has been sent or received
_Result = TypeVar("_Result")

_RETRY_PAUSES = (0.25, 0.5, 1, 2, 4)
_RETRY_STATUSES = (502, 503, 504)
_ERRORS = {
    401: TokenError,
    404: NotFoundError,
    409: NotOpenError,
    413: InvalidSubmissionError,
    429: QuotaError,
}


class Client:
    """A connection to one server. Every request is safe to repeat: the server knows a file that it has had."""

    def __init__(self, url: str, token: str) -> None:
        self.url = url
        proxy = network.proxy_for(url)
        self._destination = f"{url} through the proxy {proxy.url}" if proxy else url
        try:
            self._http = httpx.Client(
                base_url=f"{url}/api/v1",
                timeout=httpx.Timeout(120, connect=10),
                proxy=proxy,
                verify=network.certificates(url),
                trust_env=False,
            )
        except httpx.InvalidURL as error:
            raise ClientError(f"{url!r} is not a server's address: {error}") from error
        if token:
            self._http.headers["Authorization"] = f"Bearer {token}"

    def close(self) -> None:
        self._http.close()

    def ask(self, method: str, *route: object, query: dict[str, Any] | None = None) -> Any:
        """Return the JSON that a route answers with."""
        request = self._http.build_request(method, _path(route), params=query)
        return _retry(lambda: self._json(request))

    def upload(self, route: Sequence[str], path: Path, fields: dict[str, str], report: Report) -> Any:
        """Post a file with a form's other fields, and return the JSON of the answer."""
        with _ReportingFile(path, report) as file:
            files = {"file": (_encodable(path.name), file)}
            data = {name: _encodable(text) for name, text in fields.items()}
            request = self._http.build_request("POST", _path(route), data=data, files=files)
            return _retry(lambda: self._json(request))  # httpx rewinds the file each time

    def download(self, route: Sequence[str], path: Path, report: Report) -> None:
        """Save what a route answers with, going on from the bytes that `path` already holds."""
        _retry(lambda: self._resume(route, path, report))

    def _resume(self, route: Sequence[str], path: Path, report: Report) -> None:
        request = self._http.build_request("GET", _path(route), headers={"Accept-Encoding": "identity"})
        if path.exists() and path.stat().st_size:
            request.headers["Range"] = f"bytes={path.stat().st_size}-"
        with self._send(request) as response:
            mode = "ab" if response.status_code == 206 else "wb"
            with path.open(mode) as file:
                size = file.tell() + int(response.headers.get("Content-Length", 0))
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    report(file.tell() / max(size, file.tell(), 1))

    def _json(self, request: httpx.Request) -> Any:
        with self._send(request) as response:
            response.read()
        try:
            return response.json()
        except ValueError:
            raise self._not_holdout(response) from None

    @contextmanager
    def _send(self, request: httpx.Request) -> Iterator[httpx.Response]:
        """Make one attempt, and yield a successful answer that is not yet read."""
        try:
            with closing(self._http.send(request, stream=True)) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except (httpx.RequestError, SOCKSError) as error:  # the latter if a proxy does not speak SOCKS
            cause = str(error) or type(error).__name__
            raise UnreachableError(f"cannot reach {self._destination}: {cause}") from error

    def _refusal(self, response: httpx.Response) -> ClientError:
        response.read()
        if response.is_redirect:
            url = cell(response.headers.get("Location", "").partition("/api/v1")[0])
            return ClientError(f"{self.url} redirects to {url}. If that is the server, log in to it instead")
        try:
            detail = cell(response.json()["detail"])
        except (ValueError, LookupError, TypeError):
            if response.status_code not in (*_RETRY_STATUSES, 413):  # which a reverse proxy gives in HTML
                return self._not_holdout(response)
            detail = f"{self.url} answered {response.status_code} {response.reason_phrase}"
        if response.status_code in _RETRY_STATUSES:
            return UnreachableError(detail)
        if response.status_code == 401:
            fault = "does not know this token" if "Authorization" in self._http.headers else "needs a token"
            detail = (
                f"the server {fault}. Make one on the site, under API tokens, "
                f"then run `holdout login {self.url}` or set HOLDOUT_TOKEN"
            )
        return _ERRORS.get(response.status_code, ClientError)(detail)

    def _not_holdout(self, response: httpx.Response) -> ClientError:
        return ClientError(
            f"{self.url} answered {response.status_code} {cell(response.reason_phrase)}, and not as Holdout "
            "does. Is that the address of the site's front page?"
        )


def _retry(attempt: Callable[[], _Result]) -> _Result:
    for number, pause in enumerate(_RETRY_PAUSES):
        try:
            return attempt()
        except UnreachableError as error:
            if number == 1:
                remark("trying again", [str(error)])
            time.sleep(pause)
    return attempt()


def _path(route: Sequence[object]) -> str:
    return "/".join(quote(str(step), safe="", errors="replace") for step in route)


def _encodable(text: str) -> str:
    """Replace the bytes of a command line that were not UTF-8."""
    return text.encode(errors="replace").decode()


class _ReportingFile(io.FileIO):
    def __init__(self, path: Path, report: Report) -> None:
        super().__init__(path)
        self._report, self._size = report, path.stat().st_size or 1

    def read(self, size: int | None = -1) -> bytes:
        self._report(self.tell() / self._size)
        return super().read(size)
