"""What is drawn over a finding's key frame, in pixels of the upright picture."""

from tool_runtime.results import Box, Finding

SEEN_SCORE = 0.3
HEAD = ((3, 1), (1, 0), (0, 2), (2, 4))
TRUNK = ((5, 6), (5, 11), (6, 12), (11, 12))
LIMBS = ((5, 7), (7, 9), (6, 8), (8, 10), (11, 13), (13, 15), (12, 14), (14, 16))
MARGIN_SHARE = 0.12


def boxes(finding: Finding) -> list[Box]:
    """Each as x, y, width and height."""
    return [(x1, y1, x2 - x1, y2 - y1) for x1, y1, x2, y2 in finding.boxes or ([finding.box] if finding.box else [])]


def skeleton(finding: Finding) -> dict[str, str]:
    """SVG paths for the `bones` and the `joints`. Joints that the model only guessed at are left out."""
    seen = {n: f"{x:g} {y:g}" for n, (x, y, score) in enumerate(finding.keypoints or ()) if score >= SEEN_SCORE}
    if not seen:
        return {}
    return {
        "bones": "".join(f"M{seen[a]}L{seen[b]}" for a, b in (*HEAD, *TRUNK, *LIMBS) if a in seen and b in seen),
        "joints": "".join(f"M{point}h0" for point in seen.values()),
    }


def surroundings(box: Box, width: int, height: int) -> Box:
    """The box with a margin, as far as the picture reaches."""
    x1, y1, x2, y2 = box
    margin = max(round(MARGIN_SHARE * min(x2 - x1, y2 - y1)), 2)
    return max(x1 - margin, 0), max(y1 - margin, 0), min(x2 + margin, width), min(y2 + margin, height)
