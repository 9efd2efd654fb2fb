"""The procedures in docs/operations.md: the store is the whole backup."""

import subprocess
import uuid

from tests.support.deployment import LIBRARY, QUESTION, litbrief


def fill(**site):
    asked = litbrief("ask", QUESTION, LIBRARY / "mechanisms.pdf", **site)
    return asked.stderr.split("Saved as ")[1].strip(), asked.stdout


def assert_restored(name, report, **site):
    litbrief("reindex", **site)
    assert litbrief("reports", "show", name, **site).stdout == report
    assert "mechanisms.pdf" in litbrief("search", "efflux pumps", **site).stdout


def test_sqlite_is_restored_from_one_file(tmp_path):
    name, report = fill(home=tmp_path / "old")
    (tmp_path / "new").mkdir()
    litbrief("backup", tmp_path / "new/litbrief.db", home=tmp_path / "old")
    assert_restored(name, report, home=tmp_path / "new")


def test_postgresql_is_restored_from_a_dump_onto_an_empty_opensearch(
    tmp_path, postgres, opensearch
):
    old, new = (
        {
            "home": tmp_path / age,
            "database_url": postgres.new_database(),
            "opensearch_url": opensearch.url,
            "opensearch_index": f"test-{uuid.uuid4().hex}",
        }
        for age in ("old", "new")
    )
    name, report = fill(**old)
    dump = tmp_path / "litbrief.dump"
    subprocess.run(
        [postgres.programs / "pg_dump", "-Fc", "-f", dump, old["database_url"]], check=True
    )
    subprocess.run([postgres.programs / "pg_restore", "-d", new["database_url"], dump], check=True)
    assert_restored(name, report, **new)
