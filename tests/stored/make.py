"""Use a site, and keep its backup in `sites/RELEASE`: `pytest tests/stored/make.py`, once for each release.

Its keys and passwords are public, and the footage is drawn here. Uploads, ingest, runs, a search, a correction,
exports and a dataset are real. The rows that would take a camera or hours of training are those of `fill`.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import connection
from django.utils import timezone
from PIL import Image, ImageDraw

from tests import footage
from tests.media.numbered import ffmpeg
from tests.webapp.filled import fill
from tests.webapp.people import Person, work
from tests.webapp.restored import rows_in, url_of
from tests.webapp.reviewing import Annotator, approved_correction, scripted_run
from tool_runtime.anomaly.rules import Rule
from webapp.backups.shelf import Shelf
from webapp.backups.taking import back_up
from webapp.custody.deletion import delete_case
from webapp.datasets import versions
from webapp.evidence.bundle.keys import site_key_path
from webapp.incidents.access import open_case
from webapp.rules import store as rules
from webapp.storage import joining

SECRET_KEY = "test-only-" * 6
SIGNING_KEY = Ed25519PrivateKey.from_private_bytes(b"test-only key, public to all....")


def drawn_yard():
    scene = Image.new("RGB", (footage.WIDTH + 16, footage.HEIGHT), (150, 180, 210))
    draw = ImageDraw.Draw(scene)
    draw.rectangle((0, 240, 656, 360), (95, 95, 100))
    draw.rectangle((220, 90, 590, 300), (160, 140, 120))
    draw.rectangle((260, 160, 380, 300), (50, 60, 80))
    draw.text((20, 20), "TEST ONLY", "black", font_size=28)
    return np.asarray(scene)


def test_make(transactional_db, redis_url, postgres_url, settings, monkeypatch, tmp_path):
    monkeypatch.chdir(Path(__file__).with_name("sites"))  # the custody log names the folder as it is given
    folder = Path(version("vto-analyst"))
    assert not folder.exists(), "A stored site is never made again."
    settings.SECRET_KEY = SECRET_KEY
    site_key_path().write_bytes(
        SIGNING_KEY.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    )
    joining.join()
    monkeypatch.setattr(footage, "_street", drawn_yard)
    ffmpeg("-i", footage.fire_clip(tmp_path / "large.mp4", 3, 1), "-s", "320x180", "-crf", 30, tmp_path / "shed.mp4")
    Image.fromarray(drawn_yard()).save(tmp_path / "yard.png")

    site, analyst = fill(), Person("analyst")
    TOTP.activate(site.approver, generate_totp_secret())
    case = open_case(analyst.user, "Shed fire, Straße 监控")
    for name in ("shed.mp4", "yard.png"):
        analyst.upload(case, name, (tmp_path / name).read_bytes())
    analyst.upload(case, "notes.txt", b"not footage")
    work()
    analyst.ask(case)
    work()
    approved_correction(analyst, scripted_run(analyst, case, []), Annotator("corrector"), Annotator("checker"))
    assert analyst.send("/searches?wait_s=0", words="a fire", case=case.pk).status_code == 201
    assert analyst.send(f"/cases/{case.pk}/exports", kind="bundle").status_code == 201
    versions.freeze(site.admin)
    rules.save(Rule(kind="open shed", signs=("a shed with its door open",)))
    delete_case(open_case(analyst.user, "Opened by mistake"), analyst.user)
    work("search", "ingest", "proxy")

    held = case.excerpts.create(source_name="Yard", since=timezone.now(), until=timezone.now()).held
    held.mkdir(parents=True)
    (held / "held.mp4").write_bytes((tmp_path / "shed.mp4").read_bytes())
    analyst.ask(case, "Is there any smoke in shed.mp4?")
    analyst.upload(open_case(analyst.user, "Just arrived"), "yard.png", (tmp_path / "yard.png").read_bytes())

    url = url_of(postgres_url, connection.settings_dict["NAME"])
    counts = {table: len(rows) for table, rows in sorted(rows_in(url).items())}
    assert back_up(Shelf(folder), url).faults == []
    (folder / "lock").unlink()
    (folder / "facts.json").write_text(json.dumps({"token": site.token, "rows": counts}, indent=2) + "\n")
