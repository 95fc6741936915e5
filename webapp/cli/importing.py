"""Send a folder to a site through its API, as the browser does."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from tool_runtime.errors import InputError
from tool_runtime.media.source import sha256_of
from webapp.casework.folders import NOT_FOOTAGE

CHUNK_BYTES = 8 * 2**20
MOST_FILES = 500
CAUSES = {401: "the site does not accept the token", 404: "there is no such case, or you are not one of its members"}

Say = Callable[[str], None]


class Refused(InputError):
    """The site will not take this one thing, and may still take the next."""


def footage_in(folder: Path, say: Say) -> list[Path]:
    """At any depth. Hidden files, and links to folders, are passed by."""
    if not folder.is_dir():
        raise InputError(f"{_shown(folder)} is not a folder")
    found = []
    for path in folder.rglob("*"):
        if path.is_dir() or any(part.startswith(".") for part in path.relative_to(folder).parts):
            continue
        if re.search(NOT_FOOTAGE, path.name, re.IGNORECASE) or not path.is_file():
            say(f"{_shown(path.relative_to(folder))}: left out, as not footage")
        else:
            found.append(path)
        if len(found) > MOST_FILES:
            raise InputError(f"{_shown(folder)} holds over {MOST_FILES} files, which is the limit for a case")
    if not found:
        raise InputError(f"{_shown(folder)} holds no footage")
    return sorted(found)


@dataclass(frozen=True)
class Importer:
    client: httpx.Client
    url: str
    say: Say

    def open_case(self, title: str) -> str:
        return str(self._call("POST", "/cases", json={"title": _shown(title)})["id"])

    def send_all(self, case_id: str, folder: Path, paths: Sequence[Path], origin: Mapping[str, str]) -> bool:
        """Whether every file is now in the case."""
        held = {file["sha256"] for file in self._call("GET", f"/cases/{case_id}")["files"]}
        self.say(f"Adding {len(paths)} files to {self.url.rstrip('/')}/cases/{case_id}/")
        failures = 0
        for path in paths:
            relative = Path(_shown(path.relative_to(folder)))
            try:
                sha256 = sha256_of(path)
                if sha256 not in held:
                    place = {
                        "name": relative.name,
                        "folder": Path(_shown(folder.resolve().name), relative.parent).as_posix(),
                    }
                    self._send(case_id, path, sha256, {**origin, **place})
                self.say(f"{relative}: {'already in the case' if sha256 in held else 'uploaded'}")
            except (Refused, OSError) as error:
                failures += 1
                self.say(f"{relative}: NOT uploaded: {error}")
        self.say(f"Check the cameras and start times at {self.url.rstrip('/')}/cases/{case_id}/cameras/")
        return not failures

    def _send(self, case_id: str, path: Path, sha256: str, about: Mapping[str, str]) -> None:
        body = {**about, "size_bytes": path.stat().st_size, "fingerprint": sha256}
        upload = self._call("POST", f"/cases/{case_id}/files", json=body)
        with path.open("rb") as source:
            while upload["state"] == "uploading":
                source.seek(offset := upload["received_bytes"])
                if not (chunk := source.read(CHUNK_BYTES)):
                    raise Refused("it became shorter while it was being sent")
                upload = self._call("PATCH", f"/files/{upload['id']}?offset={offset}", content=chunk)
        if upload["sha256"] not in ("", sha256):
            raise Refused("it changed while it was being sent, and the case holds a copy that differs")

    def _call(self, method: str, path: str, **sent: Any) -> Any:
        try:
            response = self.client.request(method, f"{self.url.rstrip('/')}/api{path}", **sent)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise InputError(f"{self.url} cannot be reached: {error}") from error
        if "json" not in response.headers.get("Content-Type", ""):
            raise InputError(f"{self.url} answered {response.status_code}, and not as a VTO Analyst site does")
        if response.status_code in CAUSES:
            raise InputError(CAUSES[response.status_code])
        if not response.is_success:
            raise Refused(response.json()["detail"])
        return response.json()


def _shown(path: Path | str) -> str:
    """A name on disk need not be text, and may hold what a terminal would obey."""
    return "".join(character if character.isprintable() else "_" for character in str(path))
