"""Why a worker cannot do something, in the words that they are shown."""

from enum import Enum


class Refusal(Enum):
    BLOCKED = (
        "Closed to you",
        "The requester has blocked you from this work. Anything already approved is still owed "
        "to you.",
    )
    LIMIT_MET = (
        "You have done your share",
        "You have reached the limit of HITs that one worker may do in this project.",
    )
    NOT_QUALIFIED = (
        "Meant for other workers",
        "You are not qualified for this work: the requester has opened it only to other workers.",
    )
    ALL_HELD = (
        "Others are working on it",
        "All remaining places are held by other workers. One reopens if someone returns theirs or "
        "runs out of time.",
    )
    ALREADY_DONE = ("Already done", "You have already done this work. Each HIT is done only once.")
    FINISHED = ("This HIT is finished", "Other workers have completed every place in this HIT.")
    EXPIRED = ("This HIT has closed", "This HIT has expired, or the requester has withdrawn it.")
    UNKNOWN = ("Not found", "There is no such HIT or assignment here.")
    LATE = (
        "Time ran out",
        "The time allowed ran out before your answers arrived, so your place was released to other "
        "workers and the answers were not recorded. This does not count against you.",
    )
    RETURNED = (
        "This HIT was returned",
        "You returned this HIT, so answers to it can no longer be recorded.",
    )
    PREVIEW = ("This is a preview", "Accept the HIT before you send answers.")
    BLANK = ("Nothing was sent", "The form held no answers. Go back, answer, and submit again.")
    WITHDRAWN = (
        "You have withdrawn",
        "You withdrew from this project, and your answers to it were erased. What you earned in it "
        "is still yours.",
    )
    BAD_LINK = (
        "This link does not work",
        "It may be incomplete, or a newer link may have replaced it. Ask the person who invited "
        "you for a new one.",
    )
    CLASS_EXPIRED = (
        "This link has expired",
        "If you have joined before, open your private link. If not, ask whoever invited you.",
    )
    CLASS_FULL = (
        "This class is full",
        "If you have joined before, open your private link. If not, ask whoever invited you.",
    )
    SHIFT_OVER = (
        "Your session has ended or lapsed",
        "No further HIT can be taken now. The Work page says what comes next.",
    )
    BAD_ENTRY = (
        "This link does not work",
        "It may be incomplete. Open the study again from the page or message that sent you here.",
    )
    NO_PARTICIPANT = (
        "This link lacks your participant id",
        "Open the study again from the page or message that sent you here. If you see this again, "
        "tell the researcher that the link does not pass on your id.",
    )
    NO_COOKIES = (
        "This site needs a cookie",
        "It is how your work and your completion code are found again. Allow cookies for this "
        "site, and try again. Nothing has started yet.",
    )
    ENTRY_CLOSED = ("This study has closed", "It takes no new participants. Thank you for coming.")
    ENTRY_FULL = ("This study is full", "All its places have been used. Thank you for coming.")
    ENTRY_BUSY = (
        "All places are taken for now",
        "Other participants are at work. A place reopens if one of them leaves without finishing.",
    )
    OTHER_BROWSER = (
        "This id has already started",
        "To carry on, or to see your completion code, open this link in the browser where you "
        "began. If you cannot, or if that was not you, give the researcher your participant id: "
        "work under it is on record, and they can send you a new link.",
    )
    ACCOUNT_CLOSED = (
        "This id has already taken part",
        "Its account was closed, and each participant takes this study once. To be paid for work "
        "that you did, give the researcher the receipt that you were shown on closing.",
    )
    TOOK_PART = (
        "You have been here before",
        "Each participant takes this study once. Please return this new submission on Prolific. "
        "That does not count against you.",
    )
    NOT_CONFIRMED = (
        "Prolific does not know this link",
        "It does not match a submission to this study. Open the study again from Prolific.",
    )
    NOT_STARTED = (
        "Start the study on Prolific first",
        "Prolific says that your place is reserved, but not yet started. Start it there, and try "
        "again.",
    )
    NOT_ACTIVE = (
        "This submission is no longer active",
        "Prolific says that it was completed, returned or timed out. Any work that you did is on "
        "record. If something is wrong, message the researcher on Prolific.",
    )
    PROLIFIC_SILENT = (
        "We could not check with Prolific",
        "This is no fault of yours, and nothing is lost. Try again in a minute. If it goes on, "
        "message the researcher on Prolific.",
    )
    NOT_REJECTED = ("Nothing to appeal", "This work is not rejected.")
    TOO_MANY_REPORTS = (
        "Your earlier reports are still open",
        "The requester has not yet answered your earlier reports. You can return any HIT that "
        "does not work, and that does not count against you.",
    )

    def __init__(self, title: str, message: str) -> None:
        self.title = title
        self.message = message


class RefusedError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.message)
        self.refusal = refusal
