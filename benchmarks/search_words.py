"""How often a search by words lists a clip that shows them: python -m benchmarks.search_words EVAL_DIR

The queries are those of `benchmarks.navigation`, and are model-labelled. No threshold was chosen on them.
"""

import sys
from collections import Counter
from pathlib import Path

from benchmarks.navigation import PRESENT_AND_ABSENT
from tool_runtime.media.source import Media
from tool_runtime.search.build import extend
from tool_runtime.search.queries import of_words
from tool_runtime.search.rank import best_hits
from tool_runtime.search.shards import index_name, index_paths, shards_at


def main(folder: Path) -> None:
    counts = Counter[str]()
    for file, groups in PRESENT_AND_ABSENT.items():
        media = Media.from_path(folder / file)
        extend(media, "words")
        shards = shards_at(*index_paths(index_name("words"), [media.sha256]))
        for truth, texts in zip(("present", "absent"), groups, strict=True):
            counts.update(f"{truth}, {best_hits(shards, of_words(text), 1)[0].strength}" for text in texts)
    for outcome, count in sorted(counts.items()):
        print(f"{outcome}: {count}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
