"""The manual stays in step with itself and with the source."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "analysis/policies/shipped/README.md", *MANUAL]
PACKAGES = ("tool_runtime", "analysis", "training", "webapp")
SETTING = re.compile(r"\bVTO_[A-Z0-9_]*[A-Z0-9]\b")


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def links_of(page: Path) -> list[tuple[Path, str]]:
    """Each file of ours that it links to, with the anchor if there is one."""
    targets = (target.partition("#") for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose_of(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in targets]


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def settings_in(paths: list[Path]) -> set[str]:
    return {name for path in paths for name in SETTING.findall(path.read_text(encoding="utf-8"))}


def source_files() -> list[Path]:
    return [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_real_files_and_headings(page: Path) -> None:
    broken = [
        (path, anchor)
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]

    assert not broken


def test_every_page_is_linked_from_another() -> None:
    linked = {path for page in PAGES for path, _ in links_of(page) if path != page}

    assert not set(MANUAL) - linked


def test_every_setting_in_the_source_is_documented() -> None:
    undocumented = sorted(settings_in(source_files()) - settings_in(MANUAL))

    assert not undocumented


def test_every_documented_setting_exists() -> None:
    others = [path for folder in ("scripts", "docker") for path in (ROOT / folder).glob("*") if path.is_file()]
    unknown = sorted(settings_in(MANUAL) - settings_in([*source_files(), *others]))

    assert not unknown
