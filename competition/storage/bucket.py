"""Files in an S3 bucket. Bytes reach people only through the site: no URL of the bucket is ever made."""

import os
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

from competition.storage.cache import Cache
from competition.storage.disk import CHUNK
from competition.turns import standing_aside

_MISSING = ("404", "NoSuchKey", "NoSuchBucket")


@dataclass(frozen=True)
class Location:
    endpoint: str | None
    bucket: str
    prefix: str
    region: str | None
    key: str | None = field(repr=False)
    secret: str | None = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "Location":
        """`http[s]://[KEY:SECRET@]HOST/BUCKET[/PREFIX]` or `s3://[KEY:SECRET@]BUCKET[/PREFIX]`."""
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
        key, secret = (unquote(part) if part else None for part in (parts.username, parts.password))
        return cls(endpoint, bucket, f"{prefix}/" if prefix else "", region, key, secret)


def _client(location: Location) -> Any:
    # With no credentials, boto3 goes on to ask the cloud's metadata address. That suits only Amazon's own S3.
    named = location.key or os.environ.get("AWS_ACCESS_KEY_ID") or os.environ.get("AWS_PROFILE")
    config = Config(
        signature_version=UNSIGNED if location.endpoint and not named else "s3v4",
        s3={"addressing_style": "path" if location.endpoint else "auto"},
        connect_timeout=3,
        read_timeout=20,
        retries={"mode": "standard", "total_max_attempts": 2},
        max_pool_connections=100,
        # Many S3-compatible servers refuse the trailing checksums that boto3 otherwise sends.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    return boto3.session.Session().client(
        "s3",
        endpoint_url=location.endpoint,
        region_name=location.region,
        aws_access_key_id=location.key,
        aws_secret_access_key=location.secret,
        config=config,
    )


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        missing = error.response.get("Error", {}).get("Code") in _MISSING
        raise (FileNotFoundError if missing else OSError)(f"S3: {error}") from None
    except (BotoCoreError, Boto3Error) as error:
        raise OSError(f"S3: {error}") from None


class Bucket:
    def __init__(self, url: str, cache: Cache) -> None:
        location = Location.parse(url)
        self._bucket, self._prefix, self._cache = location.bucket, location.prefix, cache
        with _as_os_errors():
            self._s3 = _client(location)

    def store(self, name: str, source: Path) -> None:
        with _as_os_errors(), standing_aside():
            self._s3.upload_file(str(source), self._bucket, self._prefix + name)
        source.unlink()

    def local_path(self, name: str) -> Path:
        with _as_os_errors():
            return self._cache.get(
                name, lambda copy: self._s3.download_file(self._bucket, self._prefix + name, str(copy))
            )

    def read_range(self, name: str, start: int, length: int) -> Iterator[bytes]:
        if length <= 0:
            return
        with _as_os_errors():
            wanted = f"bytes={start}-{start + length - 1}"
            with standing_aside():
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
        with _as_os_errors(), standing_aside():
            for each in self.sizes(name) or [name]:
                self._s3.delete_object(Bucket=self._bucket, Key=self._prefix + each)

    def prepare(self) -> None:
        try:
            self.check()
        except FileNotFoundError:
            region = self._s3.meta.region_name
            default = region in (None, "us-east-1", "aws-global")
            where = {} if default else {"CreateBucketConfiguration": {"LocationConstraint": region}}
            try:
                with _as_os_errors():
                    self._s3.create_bucket(Bucket=self._bucket, **where)
            except OSError:
                self.check()  # another process may have made it first

    def check(self) -> None:
        with _as_os_errors(), standing_aside():
            self._s3.head_bucket(Bucket=self._bucket)
