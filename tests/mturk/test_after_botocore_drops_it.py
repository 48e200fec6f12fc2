"""The product, and scripts under `exec`, in processes whose botocore has never heard of MTurk."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import botocore
import pytest

from annotate import Market, Study
from annotate.mturk.xml import html_question
from annotate.rehearsal.visitor import Visitor
from tests.cli.test_main_path import run, serving
from tests.support.lab import configure, read_csv, write_pairs

OLD_SCRIPT = """
import os, sys, boto3
if "--own-models" in sys.argv:
    os.environ["AWS_DATA_PATH"] = "models"
mturk = boto3.client("mturk", "us-east-1", endpoint_url="http://127.0.0.1:9")
for page in mturk.get_paginator("list_hits").paginate(PaginationConfig={"PageSize": 2}):
    print([hit["Reward"] for hit in page["HITs"]])
try:
    mturk.get_hit(HITId="ABSENT")
except mturk.exceptions.RequestError as error:
    print(error.response["TurkErrorCode"])
"""
OLD_SCRIPT_PRINTS = "['0.10', '0.10']\n['0.10']\n[]\nAWS.MechanicalTurk.HITDoesNotExist\n"


def copy_without_mturk(package, folder):
    """Link a package's files into `folder`, leaving out MTurk's model and its endpoints."""
    unwanted = shutil.ignore_patterns("mturk", "examples")
    shutil.copytree(package, folder / package.name, ignore=unwanted, copy_function=os.symlink)
    (path,) = (folder / package.name).glob("**/data/endpoints.json")
    endpoints = json.loads(path.read_bytes())
    for partition in endpoints["partitions"]:
        partition["services"].pop("mturk-requester", None)
    path.unlink()
    path.write_text(json.dumps(endpoints), "utf-8")


def process(*command):
    return subprocess.run(command, capture_output=True, text=True)


def annotate(*words):
    done = process(sys.executable, "-m", "annotate", *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def put_first_on_path(folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    copy_without_mturk(Path(botocore.__file__).parent, folder)
    return folder


@pytest.fixture(autouse=True)
def _without_mturk(libraries, tmp_path, monkeypatch):
    put_first_on_path(libraries, monkeypatch)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def _three_hits(tmp_path):
    with Market(tmp_path / "lab") as market:
        for title in ("First", "Second", "Third"):
            market.client().create_hit(
                Title=title,
                Description="A task",
                Reward="0.10",
                AssignmentDurationInSeconds=60,
                LifetimeInSeconds=600,
                Question=html_question("<p>Hello</p>"),
            )


@pytest.mark.usefixtures("_three_hits")
@pytest.mark.parametrize("flags", [(), pytest.param(["--own-models"], marks=pytest.mark.slow)])
def test_a_boto3_script_pages_and_catches_errors(flags):
    script = [sys.executable, "-c", OLD_SCRIPT, *flags]

    assert "Unknown service: 'mturk'" in process(*script).stderr
    assert annotate("exec", "lab", "--", *script) == OLD_SCRIPT_PRINTS


@pytest.mark.slow
@pytest.mark.usefixtures("_three_hits")
def test_a_script_that_skips_the_hook_uses_a_running_server(libraries):
    script = f"import sys; sys.path.insert(0, {str(libraries)!r})\n{OLD_SCRIPT}"
    with serving("lab") as site:
        printed = annotate("exec", "lab", "--url", site, "--", sys.executable, "-I", "-c", script)

    assert printed == OLD_SCRIPT_PRINTS


@pytest.mark.slow
@pytest.mark.usefixtures("_three_hits")
def test_an_old_botocore_takes_our_model(require, tmp_path):
    old = shutil.which("python-old-botocore")
    require(old, "needs `python-old-botocore` on PATH: a Python with botocore before 1.29")
    source = process(old, "-I", "-c", "import botocore; print(botocore.__file__)").stdout.strip()
    copy_without_mturk(Path(source).parent, tmp_path / "old")
    script = [old, "-c", f"import sys; sys.path.insert(0, 'old')\n{OLD_SCRIPT}"]

    assert "Unknown service: 'mturk'" in process(*script).stderr
    assert annotate("exec", "lab", "--", *script) == OLD_SCRIPT_PRINTS


@pytest.mark.slow
@pytest.mark.usefixtures("_three_hits")
def test_the_aws_command_pages(require, tmp_path, monkeypatch):
    aws = shutil.which("aws")
    installed = aws and list(Path(aws).resolve().parents[1].glob("lib/*/site-packages/awscli"))
    require(installed, "needs the AWS CLI on PATH, installed by pip in a venv")
    # It brings a botocore of its own.
    copy_without_mturk(installed[0], tmp_path / "cli")
    put_first_on_path(tmp_path / "cli", monkeypatch)
    command = [aws, "mturk", "list-hits", "--endpoint-url", "http://127.0.0.1:9"]
    command += ["--page-size", "2", "--query", "sort(HITs[].Title)"]

    assert "invalid choice" in process(*command).stderr.lower()
    assert json.loads(annotate("exec", "lab", "--", *command)) == ["First", "Second", "Third"]


@pytest.mark.slow
def test_the_demo(tmp_path):
    assert "Overall" in annotate("demo")
    assert read_csv(tmp_path / "annotate-demo" / "out" / "labels.csv")


@pytest.mark.slow
def test_a_study_on_a_served_market(tmp_path, monkeypatch):
    Study.create(tmp_path / "study", write_pairs(tmp_path / "pairs.csv", 3))
    key = json.loads(run("keys", "lab", "--requester", "a", "--format", "json", cwd=".").stdout)
    monkeypatch.setenv("ANNOTATE_ACCESS_KEY_ID", key["access_key_id"])
    monkeypatch.setenv("ANNOTATE_SECRET_ACCESS_KEY", key["secret_access_key"])
    with serving("lab") as site:
        configure(tmp_path / "study", endpoint=site, gold="none", votes_per_item=1)
        annotate("publish", "study", "--yes")
        link = run("invite", "lab", "Ana", "--base-url", site, cwd=".").stdout.split()[-1]
        with Visitor(link) as visitor:
            job = visitor.accept_next()
            visitor.submit(job, dict.fromkeys(re.findall(r'name="(relation_\d)"', job.html), "E"))
        annotate("review", "study", "--yes")

    assert re.search(r"Ana .*\$0\.40", run("payouts", "lab", cwd=".").stdout)
