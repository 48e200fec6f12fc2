"""The requester API. Each operation is the function that has boto3's name for it."""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules

from botocore import xform_name

from annotate.market.operations.call import Call, Json
from annotate.mturk.session import service_model

_MODULES = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
_FUNCTIONS = {name: value for module in _MODULES for name, value in vars(module).items()}

_POLL = "It sends no notifications: poll ListReviewableHITs or ListAssignmentsForHIT."
# What to do instead of each operation that the market lacks.
UNSUPPORTED = {
    "UpdateNotificationSettings": _POLL,
    "SendTestEventNotification": _POLL,
    "GetFileUploadURL": "Workers cannot upload files: collect them with an ExternalQuestion.",
    "ListReviewPolicyResultsForHIT": "It runs no review policies: review the assignments yourself.",
}
OPERATIONS: dict[str, Callable[[Call, Json], Json | None]] = {
    name: _FUNCTIONS[xform_name(name)]
    for name in service_model()["operations"]
    if name not in UNSUPPORTED
}
