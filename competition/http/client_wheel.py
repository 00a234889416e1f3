"""The light client as a wheel, packed from the very files that this server has installed."""

import base64
import hashlib
import io
import zipfile
from functools import cache
from importlib import metadata
from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

import holdout_client
from competition.http.site_address import site_url
from competition.services.guards.errors import NotFound

# Their bounds are Holdout's own.
_NEEDS = ("httpx", "pandas", "tqdm")


@cache
def wheel_name() -> str:
    return f"holdout_client-{metadata.version('holdout')}-py3-none-any.whl"


def wheel_url(request: HttpRequest) -> str:
    return site_url(request) + reverse("client_wheel", args=[wheel_name()])


@require_safe
def send_wheel(request: HttpRequest, name: str) -> HttpResponse:
    if name != wheel_name():
        raise NotFound(f"This server's client is now {wheel_url(request)}.")
    return HttpResponse(_packed(), "application/zip")


@cache
def _packed() -> bytes:
    package, whole = Path(holdout_client.__file__).parent, metadata.distribution("holdout")
    about = f"holdout_client-{whole.version}.dist-info"
    headers = [
        "Metadata-Version: 2.1",
        "Name: holdout-client",
        f"Version: {whole.version}",
        "Summary: The participant's client of a Holdout server",
        f"Requires-Python: {whole.metadata['Requires-Python']}",
        *(f"Requires-Dist: {need}" for need in whole.requires or () if need.startswith(_NEEDS)),
    ]
    files = {f"{package.name}/{path.name}": path.read_bytes() for path in sorted(package.glob("*.py"))}
    texts = {
        "METADATA": "\n".join(headers) + "\n",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: holdout\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\nholdout = holdout_client.cli:main\n",
        "LICENSE": whole.read_text("licenses/LICENSE") or "",
    }
    files |= {f"{about}/{name}": text.encode() for name, text in texts.items()}
    record = "".join(f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in files.items())
    files[f"{about}/RECORD"] = f"{record}{about}/RECORD,,\n".encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as wheel:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)  # which has a fixed date, so every process packs the same bytes
            member.external_attr = 0o100644 << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
