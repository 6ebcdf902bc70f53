"""Files known by their SHA-256: hashing, pinned downloads and writes that are all or nothing."""

import hashlib
import os
import uuid
from collections.abc import Callable
from pathlib import Path

from cohort_audit.errors import InputError

MIRROR = "COHORT_AUDIT_MIRROR"
MAX_DOWNLOAD_BYTES = 500_000_000

Say = Callable[[str], None]


def quiet(_message: str) -> None:
    """Report no progress."""


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file in one step, so that no reader ever sees part of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def locate(name: str, folder: Path) -> Path | None:
    """Find a file that need not be downloaded: in the mirror, or else in `folder`."""
    places = [Path(os.environ[MIRROR]), folder] if os.environ.get(MIRROR) else [folder]
    return next((place / name for place in places if (place / name).is_file()), None)


def fetch(url: str, pin: str, folder: Path, say: Say = quiet) -> Path:
    """Return the file at `url`, downloading it into `folder` if need be. It must match `pin`."""
    name = url.rsplit("/", 1)[-1]
    if path := locate(name, folder):
        _require_pin(sha256(path), pin, str(path), "Delete or replace that copy.")
        return path
    content = download(url, say)
    advice = "The publisher may have changed the file; compare it before you change the pin."
    _require_pin(hashlib.sha256(content).hexdigest(), pin, url, advice)
    write_whole(folder / name, content)
    return folder / name


def download(url: str, say: Say = quiet) -> bytes:
    """Get a data file, refusing the web page that some servers send in its place."""
    import requests

    name = url.rsplit("/", 1)[-1]
    by_hand = f"Get {name} another way, put it in a folder, and set {MIRROR} to that folder."
    content = bytearray()
    try:
        with requests.get(url, stream=True, timeout=(10, 60)) as response:
            response.raise_for_status()
            for chunk in response.iter_content(1 << 20):
                content += chunk
                say(f"Downloading {name}: {len(content) / 1e6:.1f} MB")
                if len(content) > MAX_DOWNLOAD_BYTES:
                    raise InputError(f"{url} is over {MAX_DOWNLOAD_BYTES:,} bytes. {by_hand}")
    except requests.HTTPError as error:
        raise InputError(f"{url} answered {response.status_code}. {by_hand}") from error
    except requests.RequestException as error:
        raise InputError(f"Cannot reach {url}. Check the network, or: {by_hand}") from error
    if content.lstrip()[:1] == b"<":
        raise InputError(f"{url} sent a web page in place of the data file. {by_hand}")
    return bytes(content)


def _require_pin(found: str, pin: str, where: str, advice: str) -> None:
    if found != pin:
        raise InputError(f"{where} has SHA-256 {found}, but {pin} is pinned. {advice}")
