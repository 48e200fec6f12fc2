"""The part of Prolific's API that a study and its market need."""

from annotate.prolific.client import Funds, Listing, PreparedBonus, Project, Prolific, Submission
from annotate.prolific.transport import ProlificBusyError, ProlificRefusalError

__all__ = [
    "Funds",
    "Listing",
    "PreparedBonus",
    "Project",
    "Prolific",
    "ProlificBusyError",
    "ProlificRefusalError",
    "Submission",
]
