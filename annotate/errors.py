"""Failures that a user can mend. Each message names the place, the problem and the remedy."""


class AnnotateError(Exception):
    """Base of every expected failure; the command line prints these without a traceback."""


class InputError(AnnotateError, ValueError):
    """A file, a frame or a value cannot be used as given."""


class StorageError(AnnotateError):
    """A database or an output file cannot be opened or written."""


class StudyError(AnnotateError):
    """The study's settings or state do not allow what was asked."""


class EndpointError(AnnotateError):
    """An MTurk endpoint or a model's server did not answer, or refused a request."""


class UnavailableError(EndpointError):
    """A service did not answer. The same request may succeed later."""


class BusyError(StudyError):
    """Another command is changing the study."""


class MissingExtraError(AnnotateError, ImportError):
    """An optional part of the package is not installed."""


class MarketError(AnnotateError):
    """The marketplace cannot do what its operator asked."""
