"""The steps from each released format of the ledger to the next.

A step must do the same for ever, so it names tables and rules as they were, and imports none.
"""

import sqlalchemy as sa


def _to_format_2(db: sa.Connection) -> None:
    erased = "'Erased at the worker''s request.'"
    for statement in (
        "ALTER TABLE hits ADD COLUMN withdrawn BOOLEAN DEFAULT 0 NOT NULL",
        "ALTER TABLE hits ADD COLUMN terms JSON DEFAULT '{}' NOT NULL",
        "ALTER TABLE assignments ADD COLUMN paid_by_panel BOOLEAN DEFAULT 0 NOT NULL",
        "CREATE INDEX ix_outbox_operation ON outbox (operation)",
        # Only the market knows whose work it was. The next look at it corrects this.
        """UPDATE assignments SET paid_by_panel = 1 WHERE EXISTS (SELECT 1 FROM panels
           WHERE name = 'panel' AND json_extract(terms, '$.entry.paid_by_panel'))""",
        # A block that was lifted is no longer the study's.
        """DELETE FROM outbox WHERE operation = 'CreateWorkerBlock' AND subject IN
           (SELECT subject FROM outbox WHERE operation = 'DeleteWorkerBlock' AND done)""",
        # What earlier withdrawals left behind.
        "UPDATE outbox SET parameters = '{}' WHERE operation != 'CreateHITWithHITType'",
        f"""UPDATE bonuses SET reason = {erased}
            WHERE worker IN (SELECT worker FROM assignments WHERE erased)""",
        f"""UPDATE rulings SET reason = {erased}
            WHERE ruling = 'reject' AND subject IN (SELECT id FROM assignments WHERE erased)""",
    ):
        db.exec_driver_sql(statement)


MIGRATIONS = (_to_format_2,)
