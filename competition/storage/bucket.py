"""Files in an S3 bucket. Bytes reach people only through the site: no URL of the bucket is ever made."""

import os
import random
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import boto3
from boto3.exceptions import Boto3Error
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from competition.runtime.connections import release_connection
from competition.storage.cache import Cache
from competition.storage.disk import CHUNK

_MISSING = ("404", "NoSuchKey", "NoSuchBucket")
_BUSY = (429, 500, 503)  # SlowDown is a 503
_ATTEMPTS_WHEN_BUSY = 8
_FIRST_PAUSE = 0.1


@dataclass(frozen=True)
class Location:
    """What HOLDOUT_S3_URL says."""

    endpoint: str | None
    bucket: str
    prefix: str
    region: str | None
    key: str | None = field(repr=False)
    secret: str | None = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "Location":
        """Read `http[s]://[KEY:SECRET@]HOST/BUCKET[/PREFIX]` or `s3://[KEY:SECRET@]BUCKET[/PREFIX]`."""
        parts = urlsplit(url)
        options = dict(parse_qsl(parts.query))
        region = options.pop("region", None)
        host, path = parts.netloc.rpartition("@")[2], unquote(parts.path).strip("/")
        if parts.scheme == "s3":
            endpoint, bucket, prefix = options.pop("endpoint_url", None), host, path
        else:
            endpoint, (bucket, _, prefix) = f"{parts.scheme}://{host}", path.partition("/")
        if not bucket or not host or options or bool(parts.username) != bool(parts.password):
            raise OSError(
                "HOLDOUT_S3_URL must look like https://KEY:SECRET@HOST/BUCKET[/PREFIX][?region=NAME]"
            )
        key, secret = (unquote(part or "") or None for part in (parts.username, parts.password))
        return cls(endpoint, bucket, f"{prefix}/".lstrip("/"), region, key, secret)


def _pause_when_busy(response: Any, attempts: int, **_: object) -> float | None:
    """Give botocore the seconds to wait before it asks a busy server again, or None to leave it to its own rule.

    That rule has one number of attempts for every failure. It stays low, so that a dead server is reported soon.
    """
    if response is None or response[0].status_code not in _BUSY or attempts >= _ATTEMPTS_WHEN_BUSY:
        return None
    return _FIRST_PAUSE * 2 ** (attempts - 1) * random.uniform(0.5, 1)


def _client(location: Location) -> Any:
    # With no credentials, boto3 goes on to ask the cloud's metadata address. That suits only Amazon's own S3.
    named = location.key or os.environ.get("AWS_ACCESS_KEY_ID") or os.environ.get("AWS_PROFILE")
    signature = UNSIGNED if location.endpoint and not named else "s3v4"
    addressing = "path" if location.endpoint else "auto"
    config = Config(
        signature_version=signature,
        s3={"addressing_style": addressing},
        connect_timeout=3,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 2},
        max_pool_connections=100,
        # Many S3-compatible servers refuse the trailing checksums that boto3 otherwise sends.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    client = boto3.session.Session().client(
        "s3",
        endpoint_url=location.endpoint,
        region_name=location.region,
        aws_access_key_id=location.key,
        aws_secret_access_key=location.secret,
        config=config,
    )
    client.meta.events.register_first("needs-retry.s3", _pause_when_busy)
    return client


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if error.response.get("Error", {}).get("Code") in _MISSING:
            raise FileNotFoundError(f"S3: {error}") from None
        if error.response.get("ResponseMetadata", {}).get("HTTPStatusCode") == 403:
            raise PermissionError(f"S3: {error}") from None
        raise OSError(f"S3: {error}") from None
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(f"S3: {error}") from None


class Bucket:
    def __init__(self, url: str, cache: Cache) -> None:
        location = Location.parse(url)
        self._bucket, self._prefix, self._cache = location.bucket, location.prefix, cache
        try:
            with _as_os_errors():
                self._s3 = _client(location)
        except ValueError as error:  # boto3 takes no host name with an underscore, for one
            raise OSError(f"HOLDOUT_S3_URL: {error}") from None

    def _first_key(self, start: str) -> str | None:
        """Return the first key that starts so. Unlike HeadBucket, this needs no rights outside the prefix."""
        with _as_os_errors(), release_connection():
            page = self._s3.list_objects_v2(Bucket=self._bucket, Prefix=start, MaxKeys=1)
        return next((found["Key"] for found in page.get("Contents", [])), None)

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        """Tell a missing file from a forbidden one: both are 403 to a key that cannot list the whole bucket."""
        try:
            with _as_os_errors():
                yield
        except PermissionError:
            if self._first_key(self._prefix + name) != self._prefix + name:
                raise FileNotFoundError(f"S3: there is no file {name}") from None
            raise

    def store(self, name: str, source: Path) -> None:
        with _as_os_errors(), release_connection():
            self._s3.upload_file(str(source), self._bucket, self._prefix + name)
        source.unlink()

    def local_path(self, name: str) -> Path:
        with self._reading(name):
            return self._cache.get(
                name, lambda copy: self._s3.download_file(self._bucket, self._prefix + name, str(copy))
            )

    def read_range(self, name: str, start: int, length: int) -> Iterator[bytes]:
        if length <= 0:
            return
        with self._reading(name):
            wanted = f"bytes={start}-{start + length - 1}"
            with release_connection():
                answer = self._s3.get_object(Bucket=self._bucket, Key=self._prefix + name, Range=wanted)
            with closing(answer["Body"]) as body:
                yield from body.iter_chunks(CHUNK)

    def sizes(self, folder: str) -> dict[str, int]:
        with _as_os_errors():
            pages = self._s3.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/"
            )
            return {
                found["Key"].removeprefix(self._prefix): found["Size"]
                for page in pages
                for found in page.get("Contents", [])
                if not found["Key"].endswith("/")
            }

    def discard(self, name: str) -> None:
        self._cache.discard(name)
        # One by one: servers disagree on the checksum that a request to delete many must carry.
        with _as_os_errors(), release_connection():
            for each in self.sizes(name) or [name]:
                self._s3.delete_object(Bucket=self._bucket, Key=self._prefix + each)

    def prepare(self) -> None:
        try:
            self.check()
        except FileNotFoundError:
            self._create()

    def _create(self) -> None:
        region = self._s3.meta.region_name
        default = region in (None, "us-east-1", "aws-global")
        where = {} if default else {"CreateBucketConfiguration": {"LocationConstraint": region}}
        try:
            with _as_os_errors():
                self._s3.create_bucket(Bucket=self._bucket, **where)
        except OSError as refusal:
            try:
                self.check()  # another process may have made it first
            except FileNotFoundError:
                raise OSError(
                    f"there is no bucket {self._bucket!r}, and it could not be made ({refusal}). "
                    "Make it, or correct its name in HOLDOUT_S3_URL."
                ) from None

    def check(self) -> None:
        self._first_key(self._prefix)
