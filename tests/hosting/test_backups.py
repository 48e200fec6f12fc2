"""A backup brings a whole lab back, and a market moves between the two kinds of database."""

import stat
import zipfile
from contextlib import ExitStack

import pandas as pd
import pytest
import sqlalchemy as sa

import annotate as library
from annotate import Market, StorageError, Study
from annotate.market import schema
from tests.support import stored
from tests.support.dashboard import Server, text
from tests.support.kinds import disagree, source_for
from tests.support.lab import annotate


def rows(market):
    with market.store.read() as tx:
        return {
            table.name: sorted(
                repr([bytes(v) if isinstance(v, memoryview) else v for v in row])
                for row in tx.db.execute(sa.select(*(c for c in table.c if c.name != "changed")))
            )
            for table in schema.FORMAT.schema.sorted_tables
        }


def test_a_served_lab_comes_back_with_its_studies_media_decisions_and_links(tmp_path):
    with ExitStack() as stack:
        server = Server(tmp_path / "lab", stack)
        source, create = source_for("boxes", tmp_path)
        photos, pairs = server.study("photos", source=source, create=create), server.study("pairs")
        disagree(photos)
        photos.study.collect()
        photos.study.adjudicate(pd.DataFrame({"item": ["1"], "label": ["[]"]}))
        pairs.study.publish()
        pairs.work("Cy")  # Only the market has this.
        link = server.link("Vera", "viewer").removeprefix(server.url)
        server.person("Olga", "owner", "photos").get("items")
        (server.folder / "unrelated.txt").write_text("Not a study's.")
        labels, market = photos.study.results().labels(), rows(server.market)

        done = annotate("backup", "lab/photos", "-o", "lab/pairs/all.zip", cwd=tmp_path)

    assert "with pairs, photos" in done.stdout
    archive = (tmp_path / "lab/pairs/all.zip").rename(tmp_path / "all.zip")
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    (tmp_path / "lab").rename(tmp_path / "lost")
    assert annotate("restore", "all.zip", "back", cwd=tmp_path).returncode == 0

    with ExitStack() as stack:
        server = Server(tmp_path / "back", stack)
        assert rows(server.market) == market
        pd.testing.assert_frame_equal(Study(server.folder / "photos").results().labels(), labels)
        assert Study(server.folder / "pairs").review().total("approve") == 1
        assert (server.folder / "photos/media/photo.png").read_bytes() == (
            tmp_path / "photo.png"
        ).read_bytes()
        assert "photos" in text(server.person("New", "viewer").client.get(server.url + link))
    assert stat.S_IMODE((server.folder / ".annotate").stat().st_mode) == 0o700
    with zipfile.ZipFile(archive) as files:
        assert not [
            n
            for n in files.namelist()
            if any(w in n for w in ("cache", "jobs", "unrelated", ".zip"))
        ]


def test_a_restore_overwrites_nothing_and_leaves_nothing_of_a_bad_file(new_lab, tmp_path):
    lab = new_lab()
    lab.study.publish()
    library.backup(lab.folder, tmp_path / "good.zip")
    good = (tmp_path / "good.zip").read_bytes()
    (tmp_path / "cut.zip").write_bytes(good[: len(good) // 2])
    (tmp_path / "flipped.zip").write_bytes(good[:2000] + bytes(50) + good[2050:])
    with zipfile.ZipFile(tmp_path / "newer.zip", "w") as newer:
        newer.writestr(".annotate-backup", '{"format": 99}')

    for file, folder, message in (
        ("good.zip", lab.folder, "is not empty"),
        ("cut.zip", "new", "is damaged"),
        ("flipped.zip", "new", "is damaged"),
        ("newer.zip", "new", "has format 99"),
        ("absent.zip", "new", "There is no file"),
    ):
        done = annotate("restore", file, folder, cwd=tmp_path)
        assert (done.returncode, message in done.stderr) == (1, True), done.stderr
    assert list((tmp_path / "new").iterdir()) == []


def test_a_market_with_a_row_in_every_table_moves_to_postgresql_and_goes_on(
    tmp_path, postgres_url, monkeypatch
):
    recorded = stored.unpack(stored.NEWEST, tmp_path)["audit"]
    folder, then = tmp_path / "audit", lambda: recorded["now"]
    with Market(folder, clock=then) as running:
        before = rows(running)
        with Market(folder, clock=then) as market:
            market.move(postgres_url)

        with pytest.raises(StorageError, match="has moved to PostgreSQL"):
            running.invite(["Too late"])
    assert "Set ANNOTATE_DATABASE_URL" in annotate("status", cwd=folder).stderr

    monkeypatch.setenv("ANNOTATE_DATABASE_URL", postgres_url)
    with ExitStack() as stack:
        lab = stored.lab_at(folder, stack, recorded["now"])
        assert rows(lab.market) == before
        assert stored.contents(lab) == recorded["contents"]
        (new,) = lab.market.invite(["New"])  # Its number follows the others'.
        assert new.name == "New"


def test_a_market_is_never_moved_over_another(new_lab, postgres_url, tmp_path):
    lab = new_lab()
    lab.study.publish()
    with Market(tmp_path / "other", database=postgres_url) as other:
        other.invite(["Zoe"])

    done = annotate("move", "--to", postgres_url, cwd=lab.folder)

    assert "holds a market already" in done.stderr
    assert lab.work("Ana") == 1


def test_a_market_on_postgresql_is_backed_up_and_restored_to_either_kind(
    new_lab, postgres_url, postgres, tmp_path
):
    lab = new_lab()
    lab.study.publish()
    lab.work("Ana")
    before = rows(lab.market)
    assert annotate("move", "--to", postgres_url, cwd=lab.folder).returncode == 0

    library.backup(lab.folder, tmp_path / "all.zip", database=postgres_url)

    name = postgres_url.rpartition("%3D")[2]
    postgres.execute(f"DROP SCHEMA {name} CASCADE; CREATE SCHEMA {name}")
    for folder, database in (("file", ""), ("server", postgres_url)):
        library.restore(tmp_path / "all.zip", tmp_path / folder, database=database)
        with Market(tmp_path / folder, database=database) as market:
            assert rows(market) == before
