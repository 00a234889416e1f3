"""The server's HTTP API, as the participant commands use it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from holdout_client import credentials, network
from holdout_client.output import cell, remark
from scoring.data.errors import InputError

_Result = TypeVar("_Result")

_PAUSES = (0.25, 0.5, 1, 2, 4)
_PASSING = (502, 503, 504)


class UnreachableError(InputError):
    """The server did not answer, or said that it cannot just now. Asking again may work."""


class Client:
    """Every request that it makes is safe to repeat: the server knows a file that it has had before."""

    def __init__(self, url: str, token: str) -> None:
        self.url = url
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        proxy = network.proxy_for(url)
        self._destination = f"{url} through the proxy {proxy.url}" if proxy else url
        self._failures = network.failures(proxy)
        try:
            self._http = httpx.Client(
                base_url=f"{url}/api/v1",
                headers=headers,
                timeout=httpx.Timeout(120, connect=10),
                proxy=proxy,
                verify=network.certificates(url),
                trust_env=False,
            )
        except httpx.InvalidURL as error:
            raise InputError(f"{url!r} is not a server's address: {error}") from error

    def close(self) -> None:
        self._http.close()

    def ask(self, method: str, *route: object, **arguments: Any) -> Any:
        """The JSON that a route answers with."""
        return self.retrying(lambda: self._json(method, route, arguments))

    def upload(self, path: Path, *route: object, fields: dict[str, str], sent: Callable[[int], None]) -> Any:
        def attempt() -> Any:
            with path.open("rb") as file:
                files = {"file": (path.name.encode(errors="replace").decode(), _Watched(file, sent))}
                return self._json("POST", route, {"data": fields, "files": files})

        return self.retrying(attempt)

    def read(self, *route: object) -> bytes:
        def attempt() -> bytes:
            with self.stream("GET", *route) as response:
                return response.read()

        return self.retrying(attempt)

    @contextmanager
    def stream(self, method: str, *route: object, **arguments: Any) -> Iterator[httpx.Response]:
        """One attempt, whose answer is a success and is not yet read."""
        path = "/".join(quote(str(step), safe="", errors="replace") for step in route)
        try:
            with self._http.stream(method, path, **arguments) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except self._failures as error:
            raise UnreachableError(
                f"cannot reach {self._destination}: {str(error) or type(error).__name__}"
            ) from error

    @staticmethod
    def retrying(attempt: Callable[[], _Result]) -> _Result:
        for number, pause in enumerate(_PAUSES):
            try:
                return attempt()
            except UnreachableError as error:
                if number == 1:
                    remark("trying again", [str(error)])
                time.sleep(pause)
        return attempt()

    def _json(self, method: str, route: tuple[object, ...], arguments: dict[str, Any]) -> Any:
        with self.stream(method, *route, **arguments) as response:
            response.read()
        try:
            return response.json()
        except ValueError:
            raise self._not_holdout(response) from None

    def _refusal(self, response: httpx.Response) -> InputError:
        response.read()
        if response.is_redirect:
            moved = cell(response.headers.get("Location", "").partition("/api/v1")[0])
            return InputError(f"{self.url} redirects to {moved}. If that is the server, log in to it instead")
        try:
            detail = cell(response.json()["detail"])
        except (ValueError, LookupError, TypeError):
            if response.status_code not in (*_PASSING, 413):
                return self._not_holdout(response)
            detail = f"{self.url} answered {response.status_code} {response.reason_phrase}"
        if response.status_code == 401:
            fault = "does not know this token" if "Authorization" in self._http.headers else "needs a token"
            detail = (
                f"the server {fault}. Make one on the site, under API tokens, "
                f"then run `holdout login {self.url}` or set HOLDOUT_TOKEN"
            )
        return UnreachableError(detail) if response.status_code in _PASSING else InputError(detail)

    def _not_holdout(self, response: httpx.Response) -> InputError:
        return InputError(
            f"{self.url} answered {response.status_code} {cell(response.reason_phrase)}, and not as Holdout "
            "does. Is that the address of the site's front page?"
        )


@contextmanager
def connected() -> Iterator[Client]:
    client = Client(*credentials.current())
    try:
        yield client
    finally:
        client.close()


class _Watched:
    """A file that tells how far it has been read."""

    def __init__(self, file: Any, sent: Callable[[int], None]) -> None:
        self._file, self._sent = file, sent
        self.fileno, self.seek, self.tell = file.fileno, file.seek, file.tell

    def read(self, size: int = -1) -> bytes:
        self._sent(self.tell())
        return self._file.read(size)
