"""Each job of docs/getting-started.md, run from the page's own text with simulated workers."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from annotate.rehearsal.visitor import Visitor
from annotate.study.ledger.store import read_record
from tests.cli.test_main_path import run, serving
from tests.support.lab import careful, read_csv

CHECKOUT = Path(__file__).parents[2]
PAGE = (CHECKOUT / "docs" / "getting-started.md").read_text("utf-8")

TEMPLATE = """<crowd-form answer-format="flatten-objects">
<crowd-classifier name="tone" categories="['warm', 'cold']" header="Which tone?">
<classification-target>${text}</classification-target></crowd-classifier></crowd-form>"""
# Where an old script names Amazon, these name a closed port on loopback.
CLIENT = """
import boto3, json
mturk = boto3.client("mturk", "us-east-1", endpoint_url="http://127.0.0.1:9",
                     aws_access_key_id="dummy", aws_secret_access_key="dummy")
"""
OLD_SCRIPT = """
for text in ("I love it", "It broke", "Never again"):
    page = open("old.html").read().replace("${text}", text)
    mturk.create_hit(
        Title="Tone", Description="Judge a text.", Reward="0.05", MaxAssignments=2,
        LifetimeInSeconds=3600, AssignmentDurationInSeconds=600,
        Question='<HTMLQuestion xmlns="http://mechanicalturk.amazonaws.com/'
        'AWSMechanicalTurkDataSchemas/2011-11-11/HTMLQuestion.xsd"><HTMLContent>'
        f"<![CDATA[{page}]]></HTMLContent><FrameHeight>0</FrameHeight></HTMLQuestion>")
"""
OLD_RESULTS_SCRIPT = """
done = [each for hit in mturk.list_hits()["HITs"]
        for each in mturk.list_assignments_for_hit(HITId=hit["HITId"])["Assignments"]]
for each in done:
    mturk.approve_assignment(AssignmentId=each["AssignmentId"])
with open("assignments.json", "w") as file:
    json.dump(done, file, default=str)
"""


def blocks(heading, language):
    section = PAGE.split(f"\n## {heading}\n")[1].partition("\n## ")[0]
    return "".join(re.findall(rf"(?s)```{language}\n(.*?)```", section))


def follow(heading, home, answers=None):
    """Run a section's commands, saying yes. While `serve` runs, those invited do every HIT."""
    done = {}
    for line in blocks(heading, "sh").splitlines():
        typed, _, output = line.partition(" > ")
        program, *words = shlex.split(typed, comments=True)
        assert program == "annotate"
        if words[0] == "serve":
            (folder,) = words[1:]
            with serving(home / folder) as site:
                for link in re.findall(r"http\S+", done["invite"].stdout):
                    with Visitor(site + urlsplit(link).path) as visitor:
                        while job := visitor.accept_next():
                            visitor.submit(job, answers(job))
            continue
        words = [sys.executable if word == "python" else word for word in words]
        done[words[0]] = run(*words, cwd=home, stdin="y\n")
        done.setdefault(f"first {words[0]}", done[words[0]])
        if output:
            (home / output).write_text(done[words[0]].stdout, "utf-8")
    return done


def tone(job):
    return {"tone.label": "warm" if "I love it" in job.html else "cold"}


@pytest.mark.slow
def test_three_workers_label_50_pairs_and_the_table_compiles(tmp_path, require):
    require(shutil.which("pdflatex"), "needs pdflatex")
    heading = "Label pairs with your own workers"
    lines = (CHECKOUT / "gold" / "demo-pairs.csv").read_text("utf-8").splitlines()
    (tmp_path / "pairs.csv").write_text("\n".join(lines[:51]), "utf-8")

    def answers(job):
        record = read_record(tmp_path / "my-study")
        (page,) = (record.pages[hit.page] for hit in record.hits if hit.hit_id == job.hit_id)
        (question,) = page.task.questions
        keys = {option.name: option.key for option in question.options}
        return {
            f"relation_{n}": keys[slot.cells["truth"]]
            if slot in page.items
            else careful(slot, question)
            for n, slot in enumerate(page.slots, 1)
        }

    done = follow(heading, tmp_path, answers)

    assert "Approve 15 assignments: $6.00" in done["review"].stdout
    labels = read_csv(tmp_path / "labels.csv")
    assert [(row["label"], row["votes"]) for row in labels] == [
        (row["truth"], "3") for row in read_csv(tmp_path / "pairs.csv")
    ]
    assert re.search(r"Overall & 1\.000 .* 50 & 150", (tmp_path / "kappa.tex").read_text())
    (tmp_path / "paper.tex").write_text(blocks(heading, "latex"))
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, input=b"")
    code = [sys.executable, "-c", blocks(heading, "python")]
    assert float(subprocess.check_output(code, cwd=tmp_path)) == pytest.approx(1)


def test_an_old_batch_gives_kappa(tmp_path):
    (sample,) = re.findall(r"`(tests/data/\S+)`", PAGE)
    shutil.copy(CHECKOUT / sample, tmp_path / "batch_results.csv")

    done = follow("Get κ from an old MTurk batch", tmp_path)

    assert re.search(r"Overall +0\.598 ", done["agreement"].stdout)
    assert "Left out as rejected: 3 rows" in done["agreement"].stderr
    assert len(read_csv(tmp_path / "labels.csv")) == 8
    assert "0.60" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_an_old_script_publishes_and_collects_on_our_market(tmp_path):
    (tmp_path / "old.html").write_text(TEMPLATE)
    (tmp_path / "old_script.py").write_text(CLIENT + OLD_SCRIPT)
    (tmp_path / "old_results_script.py").write_text(CLIENT + OLD_RESULTS_SCRIPT)

    done = follow("Move an old boto3 script", tmp_path, tone)

    assert "opened 3 HITs" in done["first exec"].stderr
    assert "opened" not in done["exec"].stderr
    assert len(json.loads((tmp_path / "assignments.json").read_text())) == 6
    assert re.search(r"Overall +1\.000 .* 3 +6", done["agreement"].stdout)
    assert re.search(r"Total +\$0\.30 +\$0\.00 +\$0\.30", done["payouts"].stdout)


@pytest.mark.slow
def test_an_old_template_gives_the_websites_results_file(tmp_path):
    (tmp_path / "old.html").write_text(TEMPLATE)
    (tmp_path / "input.csv").write_text("text\nI love it\nIt broke\n")

    follow("Move an old template", tmp_path, tone)

    rows = read_csv(tmp_path / "results.csv")
    assert [(r["Input.text"], r["Answer.tone.label"], r["AssignmentStatus"]) for r in rows] == [
        *[("I love it", "warm", "Approved")] * 2,
        *[("It broke", "cold", "Approved")] * 2,
    ]
