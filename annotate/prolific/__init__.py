"""The part of Prolific's API that a study and its market need."""

from annotate.prolific.client import Prolific
from annotate.prolific.transport import ProlificBusyError, ProlificRefusalError

__all__ = ["Prolific", "ProlificBusyError", "ProlificRefusalError"]
