"""What all of the market's tables share."""

import secrets
import string

import sqlalchemy as sa

LOCAL_REQUESTER = "local"
DEFAULT_CURRENCY = "USD"
ID_LENGTH = 30

_ID_CHARACTERS = string.ascii_uppercase + string.digits

metadata = sa.MetaData()


def new_id(length: int = ID_LENGTH) -> str:
    """Return an id in MTurk's alphabet that cannot be guessed."""
    number = secrets.randbelow(36**length)
    return "".join(_ID_CHARACTERS[number // 36**place % 36] for place in range(length))


def requester_column(*, primary_key: bool = False) -> sa.Column[str]:
    return sa.Column(
        "requester_id", sa.ForeignKey("requesters.id"), nullable=False, primary_key=primary_key
    )
