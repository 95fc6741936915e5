"""Which side each item is on. The work is done in SQLite, so that memory does not grow with the items.

An item's *keys* are its id, its case and the content of each of its files. A key belongs to one side for good.
"""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator

from training.datasets.lines import Split
from training.trajectories import Trajectory

SHARES: dict[Split, float] = {"train": 0.8, "test": 0.1, "validation": 0.1}

_TABLES = """
    CREATE TABLE item (number INTEGER PRIMARY KEY, id_key, case_key, wish, side);
    CREATE TABLE link (item, key, PRIMARY KEY (item, key)) WITHOUT ROWID;
    CREATE TABLE wording (item, key, PRIMARY KEY (item, key)) WITHOUT ROWID;
    CREATE TABLE owner (key PRIMARY KEY, side) WITHOUT ROWID;
    CREATE TABLE reached (item);
"""
_BRIDGE = "bridge"


def key_of(kind: str, name: str) -> str:
    """A hash, so that a key can outlive a deleted case."""
    return hashlib.sha256(f"{kind}:{name}".encode()).hexdigest()[:32]


def keys_of(trajectory: Trajectory) -> set[str]:
    contents = (key_of("content", source.sha256) for source in trajectory.sources)
    return {key_of("id", trajectory.id), key_of("case", trajectory.case), *contents}


def _wording_key(question: str) -> str:
    return key_of("wording", " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", question).casefold())))


class Splitter:
    """`add` every item, `settle`, and then ask."""

    def __init__(self, scratch: sqlite3.Connection, owners: Iterable[tuple[str, str]]) -> None:
        """`owners` are those of the version before."""
        self._sql = scratch
        self._counts = dict.fromkeys(SHARES, 0)
        scratch.executescript(_TABLES)
        scratch.executemany("INSERT INTO owner VALUES (?, ?)", owners)

    def add(self, number: int, trajectory: Trajectory, wish: Split | None) -> None:
        row = (number, key_of("id", trajectory.id), key_of("case", trajectory.case), wish)
        wordings = {_wording_key(text) for text in (trajectory.question, *trajectory.paraphrases)}
        self._sql.execute("INSERT INTO item VALUES (?, ?, ?, ?, NULL)", row)
        self._sql.executemany("INSERT INTO link VALUES (?, ?)", ((number, key) for key in keys_of(trajectory)))
        self._sql.executemany("INSERT INTO wording VALUES (?, ?)", ((number, key) for key in wordings))

    def settle(self) -> None:
        """Known items first, then all that is tied to a side, and then the rest, the largest cases first."""
        self._sql.executescript("""
            CREATE INDEX by_key ON link (key);
            INSERT INTO reached SELECT number FROM item JOIN owner ON owner.key = id_key ORDER BY number;
            INSERT INTO reached SELECT DISTINCT item FROM link JOIN owner USING (key)
                WHERE item NOT IN (SELECT item FROM reached) ORDER BY item;
        """)
        self._spread()
        rest = """
            SELECT number, wish, count(*) OVER (PARTITION BY case_key) AS size FROM item WHERE side IS NULL
            ORDER BY wish IS NULL, size DESC, case_key, number
        """
        for number, wish, size in self._sql.execute(rest):
            if self._place(number, wish or self._neediest(size)):
                self._spread()
        self._sql.executescript("""
            CREATE TABLE trained (key PRIMARY KEY) WITHOUT ROWID;
            INSERT OR IGNORE INTO trained SELECT key FROM wording JOIN item ON number = item WHERE side = 'train';
        """)

    def side_of(self, number: int) -> Split | None:
        """A bridge has none."""
        (side,) = self._sql.execute("SELECT side FROM item WHERE number = ?", [number]).fetchone()
        return None if side == _BRIDGE else side

    def sides_touched(self, number: int) -> list[Split]:
        query = "SELECT side FROM link JOIN owner USING (key) WHERE item = ?"
        return sorted({side for (side,) in self._sql.execute(query, [number])})

    def is_worded_as_in_training(self, number: int) -> bool:
        query = "SELECT 1 FROM wording JOIN trained USING (key) WHERE item = ?"
        return self._sql.execute(query, [number]).fetchone() is not None

    def owners(self) -> Iterator[tuple[str, str]]:
        return self._sql.execute("SELECT key, side FROM owner ORDER BY key")

    def _neediest(self, size: int) -> Split:
        """Sainte-Laguë's rule, which fills the training side first and gives even five cases a test side."""
        return min(SHARES, key=lambda side: (self._counts[side] + size / 2) / SHARES[side])

    def _spread(self) -> None:
        while row := self._sql.execute("SELECT rowid, item FROM reached ORDER BY rowid LIMIT 1").fetchone():
            self._sql.execute("DELETE FROM reached WHERE rowid = ?", [row[0]])
            self._place(row[1], "train")

    def _place(self, number: int, if_free: Split) -> bool:
        """False if it had a place already."""
        if self._sql.execute("SELECT side FROM item WHERE number = ?", [number]).fetchone()[0]:
            return False
        side, *others = self.sides_touched(number) or [if_free]
        self._sql.execute("UPDATE item SET side = ? WHERE number = ?", [_BRIDGE if others else side, number])
        if not others:
            self._counts[side] += 1
            free = "SELECT key FROM link WHERE item = :number AND key NOT IN (SELECT key FROM owner)"
            given = {"number": number, "side": side}
            self._sql.execute(
                f"INSERT INTO reached SELECT item FROM link WHERE key IN ({free}) AND item != :number", given
            )
            self._sql.execute(f"INSERT INTO owner SELECT key, :side FROM ({free})", given)
        return True
