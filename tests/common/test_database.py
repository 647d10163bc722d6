from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hearth_common.database import Database
from hearth_common.errors import HearthError, StorageError
from hearth_common.salvage import losses

PAGE = 4096
FIRST, SECOND = (
    "CREATE TABLE t (a NOT NULL); INSERT INTO t VALUES (1)",
    "ALTER TABLE t ADD COLUMN b DEFAULT 2",
)


def rows(path, migrations):
    with closing(Database(path, migrations)) as database:
        return [tuple(row) for row in database.query("SELECT * FROM t")]


def test_migrations_run_once_and_a_failed_one_changes_nothing(tmp_path):
    path = tmp_path / "test.db"
    assert rows(path, [FIRST]) == [(1,)]
    with pytest.raises(HearthError, match="syntax error"):
        rows(path, [FIRST, "DELETE FROM t; NONSENSE"])
    assert rows(path, [FIRST, SECOND]) == rows(path, [FIRST, SECOND]) == [(1, 2)]


@pytest.mark.parametrize("suspect", [False, True])
def test_a_newer_file_is_refused_untouched(tmp_path, suspect):
    rows(path := tmp_path / "newer.db", [FIRST, SECOND])
    before = path.read_bytes()
    if suspect:
        path.with_suffix(".suspect").touch()
    with pytest.raises(HearthError, match="newer Hearth"):
        rows(path, [FIRST])
    assert path.read_bytes() == before


@settings(max_examples=40)
@given(page=st.integers(0, 25), cut=st.booleans(), upgrade=st.booleans())
def test_a_damaged_file_is_kept_and_only_its_damaged_rows_are_lost(tmp_path_factory, page, cut, upgrade):
    path, written = tmp_path_factory.mktemp("home") / "test.db", [f"{n:0200}" for n in range(500)]
    with closing(Database(path, [FIRST])) as database, database.transaction() as connection:
        connection.executemany("INSERT INTO t VALUES (?)", zip(written))
    before, after = path.read_bytes()[: page * PAGE + 10], path.read_bytes()[(page + 1) * PAGE :]
    path.write_bytes(damaged := before if cut else before[:-10] + b"\xff" * PAGE + after)
    with suppress(StorageError):
        rows(path, [FIRST])

    found = [row[0] for row in rows(path, [FIRST, SECOND][: 1 + upgrade]) if row[0] != 1]
    assert found == sorted(set(found) & set(written))
    if page > 1 and not cut:  # the first two hold the schema and the table's root
        assert len(found) >= len(written) - 2 * PAGE // 200
    assert [file.read_bytes() for file in path.parent.glob("backups/test-damaged-*.db")] == [damaged]
    assert "has lost part or all of" in losses(path.parent)[0]
