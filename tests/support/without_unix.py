"""Runs a study by the examples in `--help`, without what Windows lacks and by its rules for files.

It is no Windows: paths, locks and consoles are still those of Linux.
"""

import importlib
import os
import re
import shlex
import signal
import socket
import sys
import time
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path

_MODULES = "fcntl grp pty pwd readline resource syslog termios tty uvloop"
_ATTRIBUTES = {
    os: """chown chroot ctermid fchmod fchown fdatasync fork forkpty fstatvfs getegid geteuid getgid
        getloadavg getpgid getpgrp getuid killpg lockf mkfifo nice pathconf pread pwrite
        register_at_fork setsid setuid statvfs sync sysconf tcgetpgrp uname wait4
        O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_SYNC""",
    signal: """alarm pause pthread_kill pthread_sigmask setitimer siginterrupt
        SIGALRM SIGCHLD SIGHUP SIGKILL SIGPIPE SIGQUIT SIGUSR1 SIGUSR2 SIGWINCH""",
    socket: "SO_REUSEPORT",
    time: "tzset",
}
_FORBIDDEN_NAME = re.compile(
    r'(?i)[<>:"|?*\\\x00-\x1f]|[^.][. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)'
)
_DESCRIPTORS = Path("/proc/self/fd")

breaches = []
"""Kept as well as raised, since a caller may swallow the error."""


def _open_files():
    found = []
    for descriptor in _DESCRIPTORS.iterdir():
        with suppress(OSError):
            found.append(descriptor.readlink())
    return found


def _check(event, arguments):
    made = {"open": arguments[:1], "os.mkdir": arguments[:1], "os.rename": arguments[1:2]}
    taken = {"os.rename": arguments[:2], "os.remove": arguments[:1], "shutil.rmtree": arguments[:1]}
    for path in made.get(event, ()):
        if not isinstance(path, int) and _FORBIDDEN_NAME.search(Path(os.fsdecode(path)).name):
            _refuse(f"{path} is no name for a file")
    for path in taken.get(event, ()):
        whole = Path(os.fsdecode(path)).resolve()
        # On Windows, filelock locks in another way.
        if whole.suffix != ".lock" and any(file.is_relative_to(whole) for file in _open_files()):
            _refuse(f"{path} is open")


def _refuse(reason):
    breaches.append(reason)
    raise PermissionError(13, reason)


def take_away():
    os.environ["NUMPY_MADVISE_HUGEPAGE"] = "0"  # Or NumPy, seeing Linux, calls os.uname.
    importlib.import_module("asyncio")  # Which also goes by the platform's name.
    sys.modules.update(dict.fromkeys(_MODULES.split()))
    for module, names in _ATTRIBUTES.items():
        for name in names.split():
            vars(module).pop(name, None)
    warnings.filterwarnings("ignore", category=EncodingWarning)
    warnings.filterwarnings("error", category=EncodingWarning, module=r"annotate\b")
    sys.addaudithook(_check)


def run_a_study():
    from annotate.cli.examples import EXAMPLES
    from tests.support.lab import Lab, annotate, careful, careless, write_csv

    def run(name, more=""):
        done = annotate(*shlex.split(f"{name} {EXAMPLES[name]} {more}"), cwd=".", stdin="y\n")
        assert done.returncode == 0, (name, done.stderr)
        return done.stdout

    def two_labels(slot, question):
        return "N" if "café" in str(slot.shown) else careful(slot, question)

    for file, word in (("pairs.csv", "café"), ("more.csv", "猫")):
        write_csv(Path(file), [("p1", "p2"), *((f"{word} {n}", "κ") for n in range(10))])
    run("init", "--votes 3")
    settings = Path("my-study/study.toml")
    settings.write_bytes(settings.read_bytes().replace(b"min_controls = 10", b"min_controls = 2"))
    run("preview", "--no-open")
    for name in ("add", "rehearse", "publish", "invite"):
        run(name)
    with ExitStack() as stack:
        lab = Lab(Path("my-study"), stack)
        invited = lab.market.invite(["Ana", "Ben"], base_url=lab.site, renew=True)
        lab._links = {each.name: each.url for each in invited}
        lab.work("Zoë", careless, hits=1)
        lab.work("Ana", two_labels)
        run("status"), run("collect"), run("review")
        lab.work("Ben", two_labels)
        lab.work("Cy", two_labels)
        run("recruit")
    for name in ("watch", "bonus", "payouts", "complaints", "consents", "gold list", "gold retire"):
        run(name)
    assert "Overall" in run("agreement")
    for flags in (
        "",
        "--format mturk -o batch.csv",
        "-o a.parquet",
        *["--split 50/25/25 -o set"] * 2,
    ):
        run("export", flags)
    assert "猫" in Path("labels.csv").read_text(encoding="utf-8")
    for name in ("workers", "report", "gold promote", "erase", "close"):
        run(name)


if __name__ == "__main__":
    take_away()
    run_a_study()
    assert not breaches, breaches

    # The rules do bite.
    with Path("labels.csv").open("rb"), suppress(PermissionError):
        Path("more.csv").replace("labels.csv")
    with suppress(PermissionError):
        Path("12:00.csv").touch()
    assert len(breaches) == 2
