import json
import re

import pytest

from annotate.errors import InputError


def hit(header, *rows):
    """One HIT, with a row for each of the workers a, b, c."""
    lines = [f"H,{worker},{row}" for worker, row in zip("abc", rows, strict=False)]
    return "\n".join([f"HITId,WorkerId,{header}", *lines])


@pytest.mark.parametrize(
    ("text", "votes"),
    [
        (hit("Answer.s.0.5,Answer.s.1", "true,false", "TRUE,TRUE"), "H a 0.5,H b 0.5|1"),
        (hit("Answer.yes.yes,Answer.no.no", "true,false", "false,true"), "H a yes,H b no"),
        (hit("Answer.1.on,Answer.2.on", "true,false", "false,true"), "H a 1,H b 2"),
        (
            hit("Answer.f_1.hi,Answer.f_1.lo,Answer.f_2.hi,Answer.f_2.lo", "true,false,false,true"),
            "H:1 a hi,H:2 a lo",
        ),
        (
            hit("Answer.y1.on,Answer.n1.on,Answer.y2.on,Answer.n2.on", "true,false,false,true"),
            "H:1 a y,H:2 a n",
        ),
        (hit("Answer.x,Answer.skip,Answer.qc_1", "p,no,1", "q,yes,2"), "H a p,H b q"),
        (hit("Answer.x,Answer.comments", "p,{}", "p,{}"), "H a p,H b p"),
        (
            hit("Answer.taskAnswers", '"[{""x"":{""label"":""p""}}]"', '"[{""x"":""q""}]"'),
            "H a p,H b q",
        ),
        ("Input.t,Answer.x\nu,p\nv,p\nu,q\n", "1 vote1 p,2 vote1 p,1 vote2 q"),
        ("HITId,WorkerId,AssignmentId,x\nH,a,1,p\nH,b,2,q\n", "H a p,H b q"),
    ],
)
def test_answers_collapse_into_one_question(archive, triples, text, votes):
    assert triples(archive(text)) == votes.split(",")


@pytest.mark.parametrize("label", ["x", "Answer.x", "answer.x.*", "Answer.x.p,Answer.x.q"])
def test_a_one_hot_question_answers_to_each_of_its_names(archive, triples, label):
    text = hit("Answer.x.p,Answer.x.q,Answer.y", "true,false,1", "false,true,2")
    assert triples(archive(text, label=label)) == ["H a p", "H b q"]


@pytest.mark.parametrize(
    "text",
    [
        hit("Input.t,Answer.Q1,Answer.Q2", "u,yes,hot", "u,no,cold"),
        hit(
            "Input.t7,Input.t8,Answer.q1_7,Answer.q1_8,Answer.q2_7,Answer.q2_8",
            *("u,v,1,1,2,2", "u,v,2,2,1,1"),
        ),
        hit("Answer.a b1,Answer.a b2,Answer.a b1_why", "1,1,x", "2,2,y"),
    ],
)
def test_each_question_that_fits_is_offered_with_a_flag_that_reads_it(archive, text):
    with pytest.raises(InputError, match="several questions") as refusal:
        archive(text)
    offered = re.findall(r'--label "?(.+?)"?    ', str(refusal.value))
    labels = [set(archive(text, label=label).votes["label"]) for label in offered]
    assert [len(each) for each in labels] == [2, 2]


def test_a_glob_does_not_pool_different_questions(archive):
    with pytest.raises(InputError, match="matches several questions"):
        archive(hit("Answer.fit,Answer.tone", "yes,hot", "no,cold"), label="Answer.*")


def test_a_batch_of_free_text_is_refused(archive):
    rows = "".join(f"H{n // 3},w{n % 3},This is caption {n}\n" for n in range(12))
    with pytest.raises(InputError, match=r"'Answer.caption' \(free text\)"):
        archive("HITId,WorkerId,Answer.caption\n" + rows)


def test_numbered_inputs_go_with_their_answers(archive, triples):
    header = "Input.topic,Input.s1,Input.s2,Input.WorkerId,Answer.r_0,Answer.r_1"
    text = hit(header, "T,one,two,A1,p,q", "T,one,two,A1,q,q")
    assert archive(text).items.to_dict("index") == {
        "H:0": {"s": "one", "topic": "T"},
        "H:1": {"s": "two", "topic": "T"},
    }
    assert triples(archive(text, item="Input.s*"))[:2] == ["one a p", "two a q"]
    with pytest.raises(InputError, match="Put \\* in place of its number"):
        archive(text, item="Input.s1")


def test_time_is_shared_among_a_rows_votes_and_rejected_work_is_unpaid(archive):
    header = "AssignmentStatus,Reward,WorkTimeInSeconds,Answer.x1,Answer.x2"
    found = archive(
        hit(header, "Approved,$0.05,30,p,q", "Submitted,$0.05,8,q,", "Rejected,$0.05,1,p,p")
    )
    assert list(found.votes["seconds"]) == [15, 15, 8]
    assert found.assignments.values.tolist() == [["a", 5, 30], ["b", 5, 8]]


def test_api_responses_one_to_a_line_with_task_answers_inside(archive, triples):
    xml = (
        "<QuestionFormAnswers><Answer><QuestionIdentifier>taskAnswers</QuestionIdentifier>"
        '<FreeText>[{"x": "%s"}]</FreeText></Answer></QuestionFormAnswers>'
    )
    lines = [
        json.dumps({"Assignments": [{"HITId": "H", "WorkerId": worker, "Answer": xml % label}]})
        for worker, label in ("ap", "bq")
    ]
    assert triples(archive("\n".join(lines))) == ["H a p", "H b q"]
    with pytest.raises(InputError, match="row 2: the Answer is not the XML"):
        archive(lines[0] + "\n" + lines[1].replace("</Answer>", ""))


def test_ticked_boxes_on_other_platforms(archive, triples):
    crowdflower = '_unit_id,_worker_id,x\n1,a,"q\np"\n1,b,p\n'
    studio = 'id,annotator,annotation_id,x\n1,a,1,"{""choices"":[""q"",""p""]}"\n1,b,2,p\n'
    assert triples(archive(crowdflower)) == triples(archive(studio)) == ["1 a p|q", "1 b p"]


def test_an_input_that_was_retyped_in_one_row_is_still_an_input(archive):
    rows = [f"{n // 2},w{n % 2},{'pqq'[n % 3]},Text {n // 2}" for n in range(16)]
    found = archive("_unit_id,_worker_id,x,text\n" + "\n".join(rows) + " again")
    assert found.question == "x"
    assert found.items["text"]["7"] == "Text 7"


@pytest.mark.parametrize(
    "header",
    ["HIT Id,Worker Id,Assignment Status,Answer.x", "item,worker,AssignmentStatus,label"],
)
def test_rejected_work_stays_out_of_a_table_that_was_tidied(archive, triples, header):
    text = header + "\nH,a,Approved,p\nH,b,Rejected,p\nH,c,Approved,q\n"
    assert triples(archive(text)) == ["H a p", "H c q"]
