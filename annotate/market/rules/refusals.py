"""Why a worker cannot do something, in the words that they are shown.

A dead end says what happened, what is owed, and what to do next.
"""

from enum import Enum

from annotate.messages import phrase

_STILL_COUNTS = phrase("Tasks that you have already submitted still count.")
_NOTHING_OWED = phrase("You have done no work here, so nothing is owed.")
_HAND_BACK = phrase(
    "If you signed up through a panel, return or cancel the study there. That does not count "
    "against you."
)
_JOINED_BEFORE = phrase(
    "If you have joined before, open your private link: your work is kept there. If not, nothing "
    "is owed, and whoever invited you can send you a new link."
)
_BAD_LINK = phrase("This link does not work")
_NOT_SENT = phrase("That could not be sent")


class Refusal(Enum):
    """Each is a title, and then its sentences."""

    BLOCKED = (
        phrase("Closed to you"),
        phrase(
            "The requester has blocked you from this work. Anything already approved is still "
            "owed to you."
        ),
        phrase("If you think that a rejection was wrong, you can appeal it under History."),
    )
    LIMIT_MET = (
        phrase("You have done your share"),
        phrase("You have reached the limit of tasks that one worker may do in this project."),
    )
    NOT_QUALIFIED = (
        phrase("Meant for other workers"),
        phrase(
            "You are not qualified for this work: the requester has opened it only to other "
            "workers."
        ),
    )
    ALL_HELD = (
        phrase("Others are working on it"),
        phrase(
            "All remaining places are held by other workers. One reopens if someone returns "
            "theirs or runs out of time."
        ),
    )
    ALREADY_DONE = (
        phrase("Already done"),
        phrase("You have already done this work. Each task is done only once."),
    )
    FINISHED = (
        phrase("This task is finished"),
        phrase("Other workers have completed every place in this task."),
        _STILL_COUNTS,
    )
    EXPIRED = (
        phrase("This task has closed"),
        phrase("This task has expired, or the requester has withdrawn it."),
        _STILL_COUNTS,
    )
    UNKNOWN = (phrase("Not found"), phrase("There is no such task here."))
    NO_PAGE = (phrase("Not found"), phrase("There is no such page here."))
    NO_RECEIPT = (
        phrase("Not found"),
        phrase("No closed account has this receipt. Check each character."),
    )
    LATE = (
        phrase("Time ran out"),
        phrase(
            "The time allowed ran out before your answers arrived, so your place was released to "
            "other workers and the answers were not recorded. This does not count against you."
        ),
        phrase("Nothing is owed for this task."),
        _STILL_COUNTS,
    )
    HELD_UP = (
        phrase("Your answers were held up"),
        phrase(
            "You submitted in time, but the site could not be reached until your place had gone, "
            "so the answers were not recorded. This is no fault of yours. The requester has been "
            "told that you did the work, and any reply comes to your inbox."
        ),
        _STILL_COUNTS,
    )
    RETURNED = (
        phrase("This task was returned"),
        phrase("You returned this task, so answers to it can no longer be recorded."),
        phrase("Nothing is owed for this task."),
        _STILL_COUNTS,
    )
    RECEIVED = (
        phrase("Already received"),
        phrase(
            "Your answers were already received, and they are safe. There is nothing more to do."
        ),
    )
    DIFFERENT = (
        phrase("Your changes were not recorded"),
        phrase(
            "Answers to this task were already received, perhaps from another tab or device. "
            "That first submission stands, and it counts. If your changes matter, tell the "
            "requester."
        ),
    )
    PREVIEW = (phrase("This is a preview"), phrase("Accept the task before you send answers."))
    BLANK = (
        phrase("Nothing was sent"),
        phrase("The form held no answers. Go back, answer, and submit again."),
    )
    TOO_LARGE = (_NOT_SENT, phrase("The form is too large. Shorten your answers, and try again."))
    INCOMPLETE = (_NOT_SENT, phrase("The form arrived incomplete, or with a file. Send it again."))
    OUT_OF_DATE = (
        phrase("That page was out of date"),
        phrase("Nothing was changed. Go back to the list of work and try again."),
    )
    UNAVAILABLE = (
        phrase("Please try again"),
        phrase("The site could not save or read just now. Go back and try again in a moment."),
    )
    SIGNED_OUT = (
        phrase("Open your private link"),
        phrase(
            "The private link that you were sent signs you in, with no password. If you have lost "
            "it, ask the person who invited you for a new one. If a panel such as Prolific sent "
            "you, open the study from there again."
        ),
    )
    WITHDRAWN = (
        phrase("You have withdrawn"),
        phrase("You withdrew from this project, and your answers to it were erased."),
        _STILL_COUNTS,
    )
    BAD_LINK = (
        _BAD_LINK,
        phrase(
            "It may be incomplete, or a newer link may have replaced it. Ask the person who "
            "invited you for a new one."
        ),
    )
    TOO_MANY_LINKS = (
        _BAD_LINK,
        phrase(
            "Too many links that do not work have come from your network. A correct link still "
            "works: copy the whole of yours, or ask the person who invited you for a new one."
        ),
    )
    CLASS_EXPIRED = (phrase("This link has expired"), _JOINED_BEFORE)
    CLASS_FULL = (phrase("This class is full"), _JOINED_BEFORE)
    SHIFT_OVER = (
        phrase("Your session has ended or lapsed"),
        phrase("No further task can be taken now. The Work page says what comes next."),
    )
    BAD_ENTRY = (
        _BAD_LINK,
        phrase(
            "It may be incomplete. Open the study again from the page or message that sent you "
            "here."
        ),
    )
    NO_PARTICIPANT = (
        phrase("This link lacks your participant id"),
        phrase(
            "Open the study again from the page or message that sent you here. If you see this "
            "again, tell the researcher that the link does not pass on your id."
        ),
    )
    NO_COOKIES = (
        phrase("This site needs a cookie"),
        phrase(
            "It is how your work and your completion code are found again. Allow cookies for this "
            "site, and try again. Nothing has started yet."
        ),
    )
    ENTRY_CLOSED = (
        phrase("This study has closed"),
        phrase("It takes no new participants. Thank you for coming."),
        _NOTHING_OWED,
        _HAND_BACK,
    )
    ENTRY_FULL = (
        phrase("This study is full"),
        phrase("All its places have been used. Thank you for coming."),
        _NOTHING_OWED,
        _HAND_BACK,
    )
    ENTRY_BUSY = (
        phrase("All places are taken for now"),
        phrase(
            "Other participants are at work. A place reopens if one of them leaves without "
            "finishing, but you need not wait."
        ),
        _NOTHING_OWED,
        _HAND_BACK,
    )
    OTHER_BROWSER = (
        phrase("This id has already started"),
        phrase(
            "To carry on, or to see your completion code, open this link in the browser where you "
            "began. If you cannot, or if that was not you, give the researcher your participant "
            "id: work under it is on record, and they can send you a new link."
        ),
    )
    ACCOUNT_CLOSED = (
        phrase("This id has already taken part"),
        phrase(
            "Its account was closed, and each participant takes this study once. To be paid for "
            "work that you did, give the researcher the receipt that you were shown on closing."
        ),
    )
    TOOK_PART = (
        phrase("You have been here before"),
        phrase(
            "Each participant takes this study once. Please return this new submission on "
            "Prolific. That does not count against you."
        ),
        _STILL_COUNTS,
    )
    NOT_CONFIRMED = (
        phrase("Prolific does not know this link"),
        phrase("It does not match a submission to this study. Open the study again from Prolific."),
    )
    NOT_STARTED = (
        phrase("Start the study on Prolific first"),
        phrase(
            "Prolific says that your place is reserved, but not yet started. Start it there, and "
            "try again."
        ),
    )
    NOT_ACTIVE = (
        phrase("This submission is no longer active"),
        phrase(
            "Prolific says that it was completed, returned or timed out. Any work that you did is "
            "on record. If something is wrong, message the researcher on Prolific."
        ),
    )
    PROLIFIC_SILENT = (
        phrase("We could not check with Prolific"),
        phrase(
            "This is no fault of yours, and nothing is lost. Try again in a minute. If it goes "
            "on, message the researcher on Prolific."
        ),
    )
    NOT_REJECTED = (phrase("Nothing to appeal"), phrase("This work is not rejected."))
    TOO_MANY_REPORTS = (
        phrase("Your earlier reports are still open"),
        phrase(
            "The requester has not yet answered your earlier reports. You can return any task "
            "that does not work, and that does not count against you."
        ),
    )

    def __init__(self, title: str, *sentences: str) -> None:
        self.title = title
        self.sentences = sentences


class RefusedError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        super().__init__(" ".join(refusal.sentences))
        self.refusal = refusal
