"""A file, under the name that questions and tools know it by."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tool_runtime.cache import cached_value, entry
from tool_runtime.errors import MediaError
from tool_runtime.media.limits import check_size


@dataclass(frozen=True)
class Media:
    name: str
    path: Path
    sha256: str

    @classmethod
    def from_path(cls, path: Path, name: str | None = None, *, folders: bool = False) -> "Media":
        """Hash a file, unless it is untouched since it was last hashed."""
        name = name or path.name
        try:
            stat = path.stat()
            if folders and path.is_dir():
                frames = "".join(sha256_of(file) for file in files_in(path))
                return cls(name, path, hashlib.sha256(frames.encode()).hexdigest())
            if not path.is_file():
                raise MediaError(name, "this is a folder or a device, not a file")
            check_size(name, stat.st_size)
            path.open("rb").close()
        except OSError as error:
            raise MediaError(name, f"it cannot be opened: {error.strerror}") from error
        identity = (path.resolve(), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        return cls(name, path, cached_value(entry("hashes", "sha256.json", identity), str, lambda: sha256_of(path)))

    def cache_entry(self, name: str, *key: object) -> Path:
        """Everything derived from one content lies in one folder."""
        return entry(f"media/{self.sha256}", name, *key)


Library = Mapping[str, Media]
"""The media of one run, by name. Tools can reach nothing else."""


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[Path]:
    """A folder's visible files, with `2.png` before `10.png`."""
    files = (path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    return sorted(files, key=lambda path: (len(path.name), path.name))


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or `name (2).ext` and so on where it is taken."""
    path, used = Path(name), taken if isinstance(taken, Mapping) else set(taken)
    number = 1
    while name in used:
        number += 1
        name = f"{path.stem} ({number}){path.suffix}"
    return name


def library_of(paths: Iterable[Path], *, folders: bool = False) -> dict[str, Media]:
    library: dict[str, Media] = {}
    for path in dict.fromkeys(paths):
        name = unused_name(path.name or str(path), library)
        library[name] = Media.from_path(path, name, folders=folders)
    return library
