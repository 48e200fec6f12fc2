"""What keeps a command sound when memory is short. tests/input/test_limits.py runs out for real."""

import dis
import subprocess
import sys
import weakref

import pandas as pd
import pytest

from annotate.cli import errors
from annotate.tables import delimited

LARGEST_READY_MADE_INT = 256


class Rows:
    pass


def test_an_error_leaves_the_loop_over_rows_without_a_new_int():
    """Or Python hangs there at some caps: https://github.com/python/cpython/issues/132508."""
    handlers = dis.Bytecode(delimited._numbered).exception_entries

    assert max(handler.end for handler in handlers) // 2 <= LARGEST_READY_MADE_INT


def test_memory_is_let_go_before_the_message_although_it_ran_out_twice(monkeypatch):
    held, said = weakref.WeakSet(), []
    monkeypatch.setattr(errors, "print_err", lambda message: said.append((len(held), message)))

    def fill():
        rows = Rows()
        held.add(rows)
        raise MemoryError

    def fail_again():
        try:
            fill()
        except MemoryError:
            raise MemoryError from None

    with pytest.raises(SystemExit, match="1"), errors.explained():
        fail_again()

    assert said == [
        (0, "Error: There is not enough memory. Split the file, or use a larger machine.")
    ]


THREADS_STARTED = """
import os, pathlib, pandas, annotate.tables.parquet
from annotate.tables.read import read_table
before = len(os.listdir("/proc/self/task"))
print(len(read_table(pathlib.Path("in.parquet")).rows), len(os.listdir("/proc/self/task")) - before)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_parquet_is_read_without_threads_and_their_reserves(tmp_path):
    pd.DataFrame({"p1": ["a", "b"], "p2": ["c", "d"]}).to_parquet(tmp_path / "in.parquet")

    printed = subprocess.check_output([sys.executable, "-c", THREADS_STARTED], cwd=tmp_path)

    assert printed.split() == [b"2", b"0"]
