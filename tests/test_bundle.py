from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4
from zipfile import ZipFile

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tool_runtime.errors import InputError
from webapp.custody.chain import NOTHING, Link
from webapp.evidence.bundle import keys
from webapp.evidence.bundle.manifest import CUSTODY, Manifest
from webapp.evidence.bundle.verify import verify
from webapp.evidence.bundle.write import Member, write_bundle

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
PUBLIC = KEY.public_key()


def made(folder: Path, key: Ed25519PrivateKey = KEY, place: int = 1) -> Path:
    case, hashes = uuid4(), dict.fromkeys(("detail_sha256", "previous", "previous_in_case"), NOTHING)
    link = Link(case=str(case), place=place, at="", user="analyst", action="export", **hashes)
    link.hash = link.computed_hash()
    (folder / "log").write_text(link.model_dump_json())
    (folder / "video").write_bytes(b"footage")
    words = dict.fromkeys(("title", "exported_by", "site", "release", "key_sha256"), "")
    manifest = Manifest(
        export_id=uuid4(), case_id=case, exported_at=datetime.now(UTC), redacted=False, custody_hash=link.hash, **words
    )
    members = [Member(CUSTODY, folder / "log"), Member("originals/a.mp4", folder / "video")]
    write_bundle(folder / "bundle.zip", members, manifest, key)
    return folder / "bundle.zip"


@pytest.fixture
def unpacked(tmp_path: Path) -> Path:
    ZipFile(made(tmp_path)).extractall(tmp_path / "unpacked")
    assert verify(tmp_path / "unpacked", PUBLIC).faults == []
    return tmp_path / "unpacked"


def test_any_one_changed_byte_of_the_zip_fails(tmp_path: Path) -> None:
    bundle = made(tmp_path)
    whole = bundle.read_bytes()
    assert verify(bundle, PUBLIC).faults == []
    for place, byte in enumerate(whole):
        bundle.write_bytes(whole[:place] + bytes([byte ^ 0x20]) + whole[place + 1 :])
        assert verify(bundle, PUBLIC).faults, place


@pytest.mark.parametrize("name", ["originals/a.mp4", CUSTODY, "manifest.json", "manifest.sig", "SHA256SUMS"])
def test_changed_or_missing_file_fails(unpacked: Path, name: str) -> None:
    whole = (unpacked / name).read_bytes()
    (unpacked / name).write_bytes(bytes([whole[0] ^ 1]) + whole[1:])
    [fault] = verify(unpacked, PUBLIC).faults
    assert "was changed" in fault
    (unpacked / name).unlink()
    assert verify(unpacked, PUBLIC).faults == [f"{name} is missing"]


def test_added_file_or_link_fails(unpacked: Path) -> None:
    (unpacked / "originals/.b.mp4").touch()
    (unpacked / "more").symlink_to(unpacked.parent)
    assert verify(unpacked, PUBLIC).faults == ["more was added", "originals/.b.mp4 was added"]


def test_bundle_signed_again_with_another_key_fails(tmp_path: Path) -> None:
    result = verify(made(tmp_path, Ed25519PrivateKey.generate()), PUBLIC)
    assert result.manifest is None and "another site's" in result.faults[0]


def test_custody_log_that_lacks_its_beginning_fails(tmp_path: Path) -> None:
    [fault] = verify(made(tmp_path, place=2), PUBLIC).faults
    assert fault.startswith("custody log: an entry before")


def test_what_is_no_key_is_refused_by_name(tmp_path: Path) -> None:
    for path in (made(tmp_path), tmp_path, tmp_path / "absent.pem"):
        with pytest.raises(InputError, match=path.name):
            keys.read_public_key(path)
