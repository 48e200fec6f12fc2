"""Runs the clerk of the folder named, until it is idle or its server's pipe closes."""

import gc
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

from annotate.dashboard.clerk.loop import attend


def main() -> None:
    gc.set_threshold(200_000)
    if sys.platform != "win32":
        os.nice(10)  # Workers' requests come first.
    stop = threading.Event()

    def wait_for_server() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop.set()

    threading.Thread(target=wait_for_server, daemon=True).start()
    with suppress(KeyboardInterrupt):
        attend(Path(sys.argv[1]), stop)


if __name__ == "__main__":
    main()
