"""The steps from each released format of the market to the next.

A step must do the same for ever, so it names tables and rules as they were, and imports none.
"""

import hashlib
import json
from collections import defaultdict

import sqlalchemy as sa

# How the reason of a block that a study made begins.
_STUDY_REASONS = ("These HITs include check questions", "The requester has ended your part")
# Who worked under the other project's consent page must be able to withdraw from this one.
_KEEP_CONSENT = """
    INSERT INTO consents (worker_id, project_id, version, agreed, answered_at)
    SELECT worker_id, :project, version, agreed, answered_at FROM consents AS given
    WHERE project_id = (SELECT project_id FROM hit_types WHERE id = :old)
    AND agreed AND withdrawn_at IS NULL
    AND worker_id IN (
        SELECT worker_id FROM assignments JOIN hits ON hits.seq = hit_seq WHERE type_id = :new)
    AND worker_id NOT IN (SELECT worker_id FROM consents WHERE project_id = :project)"""
# A worker who has been paid more in the old currency than their other work in it comes to was
# paid for this work too. In the right currency it would be owed again.
_KEEP_PAID_CURRENCY = """
    WITH wrong AS (SELECT requester_id, currency FROM hit_types WHERE id = :old),
    other_work AS (
        SELECT assignments.id, worker_id, status, reward FROM assignments
        JOIN hits ON hits.seq = hit_seq JOIN hit_types ON hit_types.id = type_id
        JOIN wrong ON wrong.requester_id = hits.requester_id
        WHERE coalesce(assignments.currency, hit_types.currency) = wrong.currency),
    balances AS (
        SELECT worker_id, reward AS cents FROM other_work WHERE status = 'Approved'
        UNION ALL SELECT bonuses.worker_id, amount FROM bonuses
            JOIN other_work ON other_work.id = assignment_id
        UNION ALL SELECT worker_id, -amount FROM payments JOIN wrong USING (requester_id, currency))
    UPDATE assignments SET currency = (SELECT currency FROM wrong)
    WHERE hit_seq IN (SELECT seq FROM hits WHERE type_id = :new)
    AND worker_id IN (SELECT worker_id FROM balances GROUP BY worker_id HAVING sum(cents) < 0)"""


def _to_format_2(db: sa.Connection) -> None:
    for statement in (
        # Format 1 reads this column first in every transaction, and its stamp only on starting.
        # So the new name keeps a server that is still running from writing.
        "ALTER TABLE assignments RENAME COLUMN auto_approval_at TO approval_due_at",
        "ALTER TABLE hits ADD COLUMN changed BIGINT DEFAULT '0' NOT NULL",
        "ALTER TABLE assignments ADD COLUMN changed BIGINT DEFAULT '0' NOT NULL",
        "CREATE INDEX ix_hits_changed ON hits (changed)",
        "CREATE INDEX ix_assignments_changed ON assignments (changed)",
        "ALTER TABLE assignments ADD COLUMN currency TEXT",
        "ALTER TABLE workers ADD COLUMN invited_by TEXT REFERENCES requesters (id)",
        "ALTER TABLE class_links ADD COLUMN invited_by TEXT REFERENCES requesters (id)",
        "ALTER TABLE hit_types ADD COLUMN currency TEXT DEFAULT 'USD' NOT NULL",
        """UPDATE hit_types SET currency = (SELECT currency FROM projects WHERE id = project_id)
           WHERE project_id IS NOT NULL""",
        "ALTER TABLE consent_texts ADD COLUMN is_markdown BOOLEAN",
        """CREATE TABLE project_pages (
               project_id TEXT NOT NULL REFERENCES projects (id),
               name TEXT NOT NULL,
               version TEXT NOT NULL,
               content TEXT NOT NULL,
               PRIMARY KEY (project_id, name))""",
        """CREATE TABLE appealed (
               assignment_id TEXT NOT NULL PRIMARY KEY REFERENCES assignments (id),
               complaint_id TEXT NOT NULL REFERENCES complaints (id))""",
        "CREATE INDEX ix_appealed_complaint_id ON appealed (complaint_id)",
        """INSERT INTO appealed
           SELECT assignment_id, id FROM complaints WHERE assignment_id IS NOT NULL""",
    ):
        db.exec_driver_sql(statement)
    _give_hits_back(db)
    _scope_blocks(db)


def _give_hits_back(db: sa.Connection) -> None:
    """Return each HIT that another project took over to its own, which its annotation names."""
    owners = {
        (project.requester_id, f"annotate-{_digest(project.name)[:12]}-"): project
        for project in db.exec_driver_sql("SELECT * FROM projects")
    }
    taken = defaultdict(list)
    for hit in db.exec_driver_sql(
        """SELECT seq, hits.requester_id, annotation, type_id, project_id
           FROM hits JOIN hit_types ON hit_types.id = type_id WHERE annotation IS NOT NULL"""
    ):
        owner = owners.get((hit.requester_id, hit.annotation[:22]))
        if owner and owner.id != hit.project_id:
            taken[owner, hit.type_id].append({"seq": hit.seq})
    for (owner, old), moved in taken.items():
        names = {"old": old, "new": _digest(owner.id, old)[:30].upper(), "project": owner.id}
        terms = "title, description, keywords, reward, duration, auto_approval_delay, requirements"
        copy = f"""INSERT INTO hit_types (id, project_id, currency, requester_id, {terms})
            SELECT :new, :project, :currency, requester_id, {terms}
            FROM hit_types WHERE id = :old"""
        db.execute(sa.text(copy), names | {"currency": owner.currency})
        move = sa.text("UPDATE hits SET type_id = :new WHERE seq = :seq")
        db.execute(move, [names | hit for hit in moved])
        db.execute(sa.text(_KEEP_CONSENT), names)
        db.execute(sa.text(_KEEP_PAID_CURRENCY), names)
    if taken:
        db.exec_driver_sql("DELETE FROM submissions")
        db.exec_driver_sql(
            """INSERT INTO submissions (worker_id, type_id, total)
               SELECT worker_id, type_id, count(*) FROM assignments JOIN hits ON hits.seq = hit_seq
               WHERE submitted_at IS NOT NULL GROUP BY worker_id, type_id"""
        )


def _scope_blocks(db: sa.Connection) -> None:
    """Give each project its own copy of a study's block, which barred its worker from all."""
    projects = defaultdict(list)
    for project in db.exec_driver_sql("SELECT id, requester_id FROM projects"):
        projects[project.requester_id].append(project.id)
    blocks = [
        {**block, "project_id": project}
        for block in db.exec_driver_sql("SELECT * FROM blocks ORDER BY seq").mappings()
        for by_study in [block["reason"].startswith(_STUDY_REASONS)]
        for project in (by_study and projects[block["requester_id"]]) or [None]
    ]
    db.exec_driver_sql("DROP TABLE blocks")
    db.exec_driver_sql(
        f"""CREATE TABLE blocks (
            seq {"INTEGER" if db.dialect.name == "sqlite" else "SERIAL"} NOT NULL PRIMARY KEY,
            requester_id TEXT NOT NULL REFERENCES requesters (id),
            worker_id TEXT NOT NULL REFERENCES workers (id),
            reason TEXT NOT NULL,
            project_id TEXT REFERENCES projects (id),
            UNIQUE (requester_id, worker_id, project_id))"""
    )
    restore = """INSERT INTO blocks (requester_id, worker_id, reason, project_id)
        VALUES (:requester_id, :worker_id, :reason, :project_id)"""
    if blocks:
        db.execute(sa.text(restore), blocks)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


MIGRATIONS = (_to_format_2,)
