"""Each stated limit, passed at its true size by a child with little memory and time."""

import gzip
import json
import os
import re
import sys
import zipfile
from pathlib import Path
from subprocess import PIPE, Popen

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook
from PIL import Image

from annotate import Study

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory"),
]

MB = 2**20
COMMAND = "from annotate.cli import main; main()"
# Thread pools and allocators reserve addresses by the number of cores, and use few of them.
FRUGAL = {"OMP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


@pytest.fixture(scope="module")
def children():
    command = [sys.executable, "-P", Path(__file__).with_name("capped.py")]
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=os.environ | FRUGAL) as parent:
        yield parent


@pytest.fixture
def refusal(children, tmp_path):
    """`refusal(code, *arguments)` is what a capped child says as it fails."""

    def run(code, *arguments):
        print(json.dumps([str(tmp_path), code, arguments]), file=children.stdin, flush=True)
        status, said = int(children.stdout.readline()), (tmp_path / "stderr").read_text()
        assert (status, "Traceback" in said) == (1, False), said[-2000:]
        return said

    return run


def repeated(head, part, times, *, packed=False):
    def write(path):
        squeeze = gzip.compress if packed else bytes
        at_once = max(MB // len(part), 1)
        block = squeeze(part * at_once)
        with path.open("wb") as file:
            file.write(squeeze(head))
            file.writelines([block] * (times // at_once))
            file.write(squeeze(part * (times % at_once)))

    return write


def numbered(head, row, times):
    return lambda path: path.write_text(head + "".join(map(row.format, range(times))))


def sparse(size, start=b""):
    def write(path):
        with path.open("wb") as file:
            file.write(start)
            file.truncate(size)

    return write


def workbook(row, times):
    def write(path):
        Workbook().save(empty := path.with_name("empty.xlsx"))
        with (
            zipfile.ZipFile(empty) as old,
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
        ):
            for name in old.namelist():
                before, found, after = old.read(name).partition(b"<sheetData>")
                with new.open(name, "w") as member:
                    member.writelines([before, found, *[row] * (times * bool(found)), after])

    return write


def parquet(names, value, rows, groups=1):
    def write(path):
        column = pa.DictionaryArray.from_arrays(pa.repeat(0, rows), [value])
        table = pa.table(dict.fromkeys(names, column))
        with pq.ParquetWriter(path, table.schema, store_schema=False, compression="none") as writer:
            for _ in range(groups):
                writer.write_table(table)

    return write


def distinct_votes(rows, length):
    def write(path):
        ids = pc.utf8_lpad(pa.array(np.arange(rows)).cast(pa.string()), length, "x")
        pq.write_table(pa.table({"item": ids, "worker": ids, "label": pa.repeat("a", rows)}), path)

    return write


def cell(place):
    return b'<c r="%s" t="inlineStr"><is><t>a</t></is></c>' % place


INIT, AGREE, TRAIN = "init new --items in", "agreement in", "model train in -o model.json"
PROBE = "model probe in --target label"
PAIRS, VOTES, NAMES = b"p1,p2\n", b"item,worker,label\n", ["item", "worker", "label"]
WIDE_RECORD = json.dumps(dict.fromkeys(range(5000), 1)).encode()
RULE = "[X] ||| a{} ||| b ||| S=1 ||| 0-0\n"
FILES = {
    "file": (INIT, sparse(4096 * MB, PAIRS + b"a,b\n" * MB), "larger than 128 MB"),
    "gzip": (INIT, repeated(PAIRS, b"a,b\n", 1024 * MB, packed=True), "more than 128 MB"),
    "xlsx": (INIT, workbook(b" " * MB, 129), "more than 128 MB"),
    "Parquet": (INIT, parquet(["p1", "p2"], "a" * 100_000, 100_000), "more than 128 MB"),
    "rows": (INIT, repeated(PAIRS, b"a,b\n", 1_000_001), "1,000,000 rows"),
    "xlsx rows": (INIT, workbook(b"<row>%s</row>" % cell(b"A1"), 1_000_002), "1,000,000 rows"),
    "Parquet items": (INIT, parquet(["p1", "p2"], "a", 1_000_001), "1,000,000 rows"),
    "cells": (INIT, repeated(PAIRS, b"a,b\n", 25_000_000), "10,000,000 cells"),
    "quoted cells": (INIT, repeated(PAIRS, b'"a",\n', 5_000_001), "10,000,000 cells"),
    "JSON cells": (INIT, repeated(WIDE_RECORD, b'\n{"1":1}', 2_000), "10,000,000 cells"),
    "JSON values": (INIT, repeated(b'{"p1": [', b"0,", 50 * MB), "5,000,000 JSON values"),
    "xlsx cells": (INIT, workbook(b"<row>%s</row>" % cell(b"GJH1"), 2_002), "10,000,000 cells"),
    "tiny xlsx cells": (INIT, workbook(b"<row>%s</row>" % (b"<c/>" * 1000), 10_010), "0 cells"),
    "Parquet cells": (INIT, parquet(["p1", "p2"], "a", 10**6, 6), "10,000,000 cells"),
    "columns": (INIT, repeated(PAIRS + b"a,b\n", b"a,", 2_000_000), "5,000 columns"),
    "xlsx columns": (INIT, workbook(b"<row>%s</row>" % cell(b"XFD1"), 10**5), "5,000 columns"),
    "cell": (INIT, repeated(PAIRS + b"a,b\nc,", b"d", 20 * MB), "100,000 characters"),
    "Parquet cell": (AGREE, parquet(NAMES, "a" * MB, 100_000), "100,000 characters"),
    "streamed bytes": (AGREE, sparse(17 * 1024 * MB, VOTES + b"a,b,c\n" * MB), "16 GB"),
    "streamed rows": (AGREE, repeated(VOTES, b"a,b,c\n", 10**7 + 1), "10,000,000 rows"),
    "Parquet rows": (AGREE, parquet(["item"], "a" * 5000, 10**6, 11), "10,000,000 rows"),
    "different texts": (AGREE, distinct_votes(2_500_001, 1), "5,000,000 different ids"),
    "different bytes": (AGREE, distinct_votes(70_000, 1000), "128 MB of different ids"),
    "expansion": (
        AGREE,
        repeated(VOTES, b"a,b," + b"c" * 99 + b"\n", 2 * MB, packed=True),
        "unpacks to",
    ),
    "streamed line": (AGREE, repeated(VOTES + b"a,b,c\n" * MB, b"d", 20 * MB), "more than 16 MB"),
    "labels": (AGREE, numbered("item,worker,label\n", "{0},w,l{0}\n", 200_000), "free text"),
    "labels in a table": (
        AGREE,
        numbered("item,worker,label\n", "{0},a,{0}\n{0},b,{0}\n", 2001),
        "at most 2,000",
    ),
    "labels for a worker model": (
        "export in --method blend -o new/labels.csv",
        numbered("item,worker,label\n", "a{0},w,{0}\nb{0},w,{0}\n", 2000),
        "limit is 5,000,000",
    ),
    "ticked options": (
        f"{AGREE} --kind several",
        numbered("item,worker,label\n", "{0},a,o{0}\n{0},b,o{0}\n", 4000),
        "4,000 different options",
    ),
    "PPDB line": (INIT, repeated(RULE.encode() * 9, b"a", 2048 * MB, packed=True), "than 1 MB"),
    "PPDB pairs": (INIT, numbered("", RULE, 1_000_001), "1,000,000 pairs"),
    "relations": (TRAIN, numbered("p1,p2,label\n", "a{0},b,l{0}\n", 101), "limit is 100"),
    "phrase": (TRAIN, repeated(b"label,p1,p2\nx,a,", b"b", 2001), "2,000 characters"),
    "classes": (PROBE, numbered("a,b,label\n", "a{0},b,l{0}\nc{0},d,l{0}\n", 51), "most 50"),
    "sentence": (PROBE, repeated(b"label,a,b\nx,a,", b"b", 5001), "5,000 characters"),
    "audit": ("audit new --predictions in --size 100001", sparse(0), "100,000 predictions"),
    "template": ("init new --items in --mturk-template in", sparse(4096 * MB), "than 4 MB"),
}


@pytest.mark.parametrize("limit", FILES)
def test_a_file_past_a_limit(refusal, tmp_path, limit):
    command, write, message = FILES[limit]
    write(tmp_path / "in")

    said = refusal(COMMAND, *command.split())

    assert message in said
    assert limit == "audit" or re.search(r"\b(?:Error:|of|from) in\b", said), (
        "the file is not named"
    )
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("study.toml", sparse(4096 * MB), "study.toml is larger than 4 MB"),
        ("study.toml", repeated(b"a", b".a", MB), "too deeply nested"),
        ("task.toml", sparse(4096 * MB), "task.toml is larger than 4 MB"),
        ("task.html", sparse(4096 * MB), "task.html is larger than 4 MB"),
        ("consent.txt", sparse(4096 * MB), "consent.txt is larger than 4 MB"),
        ("consent.txt", repeated(b"", b"a", 50_001), "50000"),
    ],
)
def test_a_file_of_a_study_past_a_limit(refusal, tmp_path, name, write, message):
    (tmp_path / "in").write_text("p1,p2\na,b\n")
    Study.create(tmp_path / "study", tmp_path / "in")
    write(tmp_path / "study" / name)

    assert message in refusal(COMMAND, "publish", "study", "--yes")


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (sparse(4096 * MB), "cat.png is larger than 5 MB"),
        (lambda path: Image.new("1", (10_000, 5_001)).save(path), "50,000,000 pixels"),
    ],
)
def test_a_large_image(refusal, tmp_path, write, message):
    (tmp_path / "in").write_text("image\ncat.png\n")
    write(tmp_path / "cat.png")
    command = f"{INIT} --task classify --options cat,dog"

    assert message in refusal(COMMAND, *command.split())


def test_running_out_of_memory_within_the_limits(refusal, tmp_path):
    repeated(PAIRS, b"ab,cd\n", 1_000_000)(tmp_path / "in")
    code = (
        "import resource\n"
        "used = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize()\n"
        f"resource.setrlimit(resource.RLIMIT_AS, (used + {100 * MB},) * 2)\n{COMMAND}"
    )

    assert "not enough memory. It ran out while reading in." in refusal(code, *INIT.split())
    assert not (tmp_path / "new").exists()


CALLS = """
import pandas as pd
from pathlib import Path
import annotate

def votes(items, labels):
    return pd.DataFrame({{"item": range(items), "worker": 0}}).eval(f"label = item % {{labels}}")

try:
    {}
except annotate.AnnotateError as error:
    sys.exit(str(error))
"""


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("annotate.dawid_skene(votes(100_000, 250))", "25,000,000"),
        ("annotate.blend(votes(100_000, 50))", "5,000,000"),
        ("from annotate.stats.confusion import *; confusion(votes(10**5, 10**5))", "10,000."),
        (
            "from annotate.readers.corpora.conllu import *; list(read_sentences(Path('in')))",
            "10,000 words",
        ),
    ],
)
def test_a_call_past_a_limit(refusal, tmp_path, call, message):
    words = (f"{word}\ta\ta\tX\t_\t_\t0\troot\t_\t_\n" for word in range(1, 20_000))
    (tmp_path / "in").write_text("".join(words))

    assert message in refusal(CALLS.format(call))


def test_a_training_set_past_its_limit(refusal, tmp_path):
    rows = (f"{item},w,{item % 2000}\n" for item in range(10_001))
    (tmp_path / "in").write_text("item,worker,label\n" + "".join(rows))

    assert "20,000,000 cells" in refusal(COMMAND, "export", "in", "-o", "out.csv")


REQUESTS = """
import httpx, itertools, time
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from annotate.market import Market, running_site
from annotate.mturk.xml import html_question

def post(path, body, headers=None):
    reply = httpx.post(site + path, content=body, headers=headers, trust_env=False, timeout=None)
    print(reply.status_code, reply.text, file=sys.stderr)

def signed(body):
    target = {"X-Amz-Target": "MTurkRequesterServiceV20170117.CreateHIT"}
    request, key = AWSRequest("POST", site + "/", target, body), market.create_key("lab")
    credentials = Credentials(key.access_key_id, key.secret_access_key)
    SigV4Auth(credentials, "mturk-requester", "us-east-1").add_auth(request)
    return dict(request.headers)

def gigabytes():
    return itertools.repeat(b"a" * 2**20, 1100)

with Market(".") as market, running_site(market) as site:
    post("/mturk/externalSubmit", gigabytes())
    post("/mturk/externalSubmit", b"a=1&" * 10_001)
    post("/", gigabytes(), signed(b""))
    hit = b'''{"Title": "a", "Description": "b", "Reward": "0", "LifetimeInSeconds": 60,
        "AssignmentDurationInSeconds": 60, "Question": "%s"}''' % (b"<a>" * 10**7)
    post("/", hit, signed(hit))
sys.exit(1)
"""


def test_requests_past_a_limit(refusal):
    replies = refusal(REQUESTS)

    assert replies.count("413 <!doctype html>") == 2
    for message in ("The form is too large", "hold 33,554,432 bytes", "4194304"):
        assert message in replies
