"""Run real commands on tables that just fit the limits, each with 2 GB of address space.

Every cell is different, which takes the most memory. Needs Linux. Exits 1 if a command fails.
"""

import argparse
import gzip
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from analysis.speed.large_file import write_votes
from annotate.questions.boxes.shape import MOST_BOXES
from annotate.questions.choice.table import MAX_CELLS as TRAINING_CELLS
from annotate.questions.spans.shape import MOST_SPANS
from annotate.questions.text.shape import MAX_LENGTH
from annotate.tables import limits

PATIENCE = 150  # CPU seconds for a command
INIT, PUBLISH = "init study --items {}", "publish study --limit 5 --yes"
AGREEMENT, EXPORT = "agreement {}", "export {} -o out.parquet"

Rows = Iterator[list[str]]


def items(rows: int, columns: int, padding: str = "") -> Rows:
    yield ["p1", "p2", *(f"c{n}" for n in range(2, columns))]
    for row in range(rows):
        yield [f"{row * columns + n:x}{padding}" for n in range(columns)]


def batch(rows: int, columns: int, padding: str = "") -> Rows:
    """Votes in the MTurk website's layout, which is read whole."""
    inputs = range(4, columns)
    yield ["HITId", "AssignmentId", "WorkerId", "Answer.pet", *(f"Input.c{n}" for n in inputs)]
    for row in range(rows):
        vote = [f"H{row // 5}", f"A{row}", f"W{row % 1000}", "cat" if row % 7 < 4 else "dog"]
        yield [*vote, *(f"{row // 5 * columns + n:x}{padding}" for n in inputs)]


def labels(items: int, kinds: int) -> Rows:
    yield ["item", "worker", "label"]
    for item in range(items):
        yield from ([str(item), f"W{n}", f"L{(item + n // 2) % kinds}"] for n in range(3))


def answers(answer: Callable[[int], object]) -> Rows:
    """Five workers' votes on one item, no two alike."""
    yield ["item", "worker", "answer"]
    for worker in range(5):
        text = answer(worker)
        yield ["a", f"W{worker}", text if isinstance(text, str) else json.dumps(text)]


def spans(worker: int) -> object:
    return [[10 * n, 10 * n + 3 + (n + worker) % 3, "A"] for n in range(MOST_SPANS)]


def boxes(worker: int) -> object:
    return [[n + worker, 0, n + 500, 500 + worker, "A"] for n in range(MOST_BOXES)]


def text(worker: int) -> object:
    return " ".join(f"w{n % (50 + worker)}" for n in range(MAX_LENGTH))[:MAX_LENGTH]


def delimited(rows: Rows, path: Path) -> None:
    separator = "\t" if path.suffix == ".tsv" else ","
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as file:
        file.writelines(f"{separator.join(row)}\n".encode() for row in rows)


def as_json(rows: Rows, path: Path) -> None:
    names = next(rows)
    records = (json.dumps(dict(zip(names, row, strict=True)), ensure_ascii=False) for row in rows)
    is_lines = path.suffix == ".jsonl"
    text = "\n".join(records) if is_lines else f'{{"rows": [{",".join(records)}]}}'
    path.write_text(text, encoding="utf-8")


def parquet(rows: Rows, path: Path) -> None:
    import pandas as pd

    names = next(rows)
    pd.DataFrame(rows, columns=names).to_parquet(path)


def workbook(rows: Rows, path: Path) -> None:
    """Write the XML directly, since libraries take minutes over so many cells."""
    from openpyxl import Workbook

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        if path.suffix == ".ods":
            new.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            space = "urn:oasis:names:tc:opendocument:xmlns"
            head = f'<table:table xmlns:table="{space}:table:1.0" xmlns:text="{space}:text:1.0">'
            name, tail, row_tag = "content.xml", "</table:table>", "table:table-row"
            cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
        else:
            Workbook().save(empty := path.with_name("empty.xlsx"))
            name, row_tag = "xl/worksheets/sheet1.xml", "row"
            cell = '<c t="inlineStr"><is><t>{}</t></is></c>'
            with zipfile.ZipFile(empty) as old:
                head, tag, tail = old.read(name).decode().partition("</sheetData>")
                tail = tag + tail
                for other in set(old.namelist()) - {name}:
                    new.writestr(other, old.read(other))
        body = "".join(f"<{row_tag}>{''.join(map(cell.format, row))}</{row_tag}>" for row in rows)
        new.writestr(name, head + body + tail)


ROWS, CELLS, BYTES = limits.MAX_ROWS, limits.MAX_CELLS, limits.MAX_FILE_BYTES
WIDE, DEEP = limits.MAX_COLUMNS, CELLS // ROWS
# One emoji makes Python keep four bytes for every character of a text.
EMOJI = "🐶" + "a" * 980
WRITERS = {".jsonl": as_json, ".json": as_json, ".parquet": parquet, ".xlsx": workbook}


def table(rows: Rows, path: Path) -> None:
    (WRITERS | {".ods": workbook}).get(path.suffix, delimited)(rows, path)


def case(make: Callable[..., Rows], *shape: object) -> Callable[[Path], None]:
    return lambda path: table(make(*shape), path)


CASES: dict[str, tuple[Callable[[Path], None], list[str]]] = {
    "long-items.csv.gz": (case(items, ROWS - 1, DEEP), [INIT, PUBLISH]),
    "emoji-items.tsv": (case(items, BYTES // 2000, 2, EMOJI + '"'), [INIT]),
    "emoji-items.jsonl": (case(items, BYTES // 2010, 2, EMOJI), [INIT]),
    "wide-items.parquet": (case(items, CELLS // WIDE, WIDE), [INIT]),
    "items.xlsx": (case(items, BYTES // 4300, 100), [INIT]),
    "items.ods": (case(items, BYTES // 6000, 100), [INIT]),
    "long-batch.csv": (case(batch, ROWS - 1, DEEP), [EXPORT]),
    "wide-batch.csv": (case(batch, CELLS // WIDE - 1, WIDE), [AGREEMENT]),
    "emoji-batch.csv": (case(batch, BYTES // 1020, 5, EMOJI), [EXPORT]),
    "batch.json": (case(batch, limits.MAX_JSON_VALUES // 11 - 1, 10, "-long"), [AGREEMENT]),
    **{
        f"{kind.__name__}.jsonl": (case(answers, kind), [f"{EXPORT} --kind {kind.__name__}"])
        for kind in (spans, boxes, text)
    },
    "labels.csv": (case(labels, TRAINING_CELLS // 100, 100), [f"{EXPORT} --method dawid-skene"]),
    "votes.csv": (partial(write_votes, votes=limits.MAX_STREAMED_ROWS), [AGREEMENT, EXPORT]),
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE))


def run(command: str, folder: Path) -> tuple[float, float, str]:
    """Return the command's CPU seconds, its peak resident megabytes, and any failure."""
    with (folder / "said").open("w+", encoding="utf-8") as said:
        process = subprocess.Popen(
            [sys.executable, "-m", "annotate", *command.split()],
            cwd=folder,
            stdout=said,
            stderr=said,
            preexec_fn=cap,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = code = os.waitstatus_to_exitcode(status)
        said.seek(0)
        failure = f"status {code}: {said.read()[-500:].strip()}" if code else ""
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**10, failure


def write(name: str, folder: Path) -> None:
    CASES[name][0](folder / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=CASES, help=", ".join(CASES))
    failed = False
    for name in parser.parse_args().names:
        with tempfile.TemporaryDirectory() as scratch:
            # A child's peak starts from its parent's, so this process must stay small.
            writer = multiprocessing.Process(target=write, args=(name, Path(scratch)))
            writer.start()
            writer.join()
            size = Path(scratch, name).stat().st_size / 2**20
            for command in CASES[name][1]:
                cpu, peak, failure = run(command.format(name), Path(scratch))
                failed |= bool(failure)
                figures = f"{size:5.0f} MB file {cpu:5.1f} CPU s {peak:5.0f} MB peak"
                print(
                    f"{name:20}{command.split()[0]:10}{figures}  {failure or 'works'}", flush=True
                )
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
