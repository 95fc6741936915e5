"""From a dossier to a PDF."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Final

import typst

from webapp.evidence.dossier import Dossier
from webapp.evidence.pdf.fonts import Typecase
from webapp.evidence.pdf.wording import Wording
from webapp.evidence.plan import Plan

LAYOUT = Path(__file__).with_name("report.typ")
ARCHIVAL: Final = "a-2b"
"""PDF/A, under which a missing glyph is an error and not an empty box."""


def write_pdf(
    dossier: Dossier, plan: Plan, pictures: Path, target: Path, warnings: list[str], *, redacted: bool
) -> None:
    """`pictures` holds the folder of key frames."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        root = Path(scratch)
        shutil.copy(LAYOUT, root)
        shutil.copytree(pictures / "key-frames", root / "key-frames")
        wording = Wording(dossier, plan, root, Typecase(), redacted)
        (root / "report.json").write_text(json.dumps(wording.document(warnings)))
        wording.typecase.save(root / "fonts")
        typst.compile(
            root / LAYOUT.name,
            target,
            root=root,
            font_paths=[root / "fonts"],
            ignore_system_fonts=True,
            pdf_standards=[ARCHIVAL],
        )
