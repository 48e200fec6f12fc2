"""A network that loses, repeats and throttles a study's requests, and may kill the study."""

from botocore.exceptions import ConnectionClosedError

from tests.support.lab import Killed, refusal

FAULTS = (
    "request lost",
    "reply lost",
    "repeated",
    "throttled",
    "outage",
    "killed before",
    "killed after",
    "overtaken",
)
# The faults after which the market has acted, and the study cannot tell how often.
DOUBTS = ("reply lost", "repeated", "outage", "killed after")


class Network:
    """A lab's `interfere` for one command. `bustle` gives workers turns, to overtake a request."""

    def __init__(self, faults, chance, bustle, log):
        self.faults, self.chance, self.bustle, self.log = faults, chance, bustle, log
        self.down = False
        self.lost = 0

    def __call__(self, operation, request, forward):
        fault = "request lost" if self.down else self._fault(operation)
        if fault:
            self.log(fault, operation)
        if fault in ("reply lost", "repeated", "outage", "killed after"):
            forward(request)
        if fault in ("killed before", "killed after"):
            raise Killed
        if fault in ("request lost", "reply lost", "outage"):
            self.down |= fault == "outage"
            self.lost += 1
            raise ConnectionClosedError(endpoint_url="the market")
        if fault == "throttled":
            return refusal("ThrottlingException", "Rate exceeded")
        if fault == "overtaken":
            self.bustle(2)
        return forward(request)

    def _fault(self, operation):
        """Most requests only read, so those that change something get the greater chance."""
        if not self.faults:
            return None
        fault = self.chance.choice(self.faults)
        ends_the_command = fault.startswith(("killed", "outage"))
        if operation.startswith(("List", "Get", "Put")):
            rate = 0.02 if ends_the_command else 0.15
        else:
            rate = 0.3 if ends_the_command else 0.5
        return fault if self.chance.random() < rate else None
