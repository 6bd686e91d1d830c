"""Rewrite docs/replication.md and the studies' figures from results/. `physjax study all` makes those."""

from pathlib import Path

from physjax.studies import write_page

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    write_page(ROOT / "results", ROOT / "docs" / "replication.md")
