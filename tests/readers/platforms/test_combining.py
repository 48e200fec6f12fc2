import pytest

from annotate.errors import InputError
from annotate.readers.platforms.flags import Flags
from annotate.readers.votes import read_archive

MTURK = "HITId,AssignmentId,WorkerId,AssignmentStatus,Reward,Input.text,Answer.x\n"
STUDIO = "id,annotator,annotation_id,created_at,text,x\n"


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_verdict_wins_in_overlapping_downloads(archive, triples, order):
    early = MTURK + "H,1,a,Submitted,$1,u,p\nH,2,b,Rejected,$1,u,q\nH,3,c,Submitted,$1,u,p\n"
    late = MTURK + "H,1,a,Rejected,$1,u,p\nH,2,b,Approved,$1,u,q\nH,3,c,Submitted,$1,u,p\n"
    found = archive(*[early, late][::order])
    assert sorted(triples(found)) == ["H b q", "H c p"]
    assert found.assignments["reward"].sum() == 200
    assert "overlapping download: 3 rows" in found.notes[1]


def test_the_same_input_in_two_hits_is_pooled_only_when_asked(archive, triples):
    first = MTURK + "H,1,a,,,u,p\nH,2,b,,,u,q\nI,3,a,,,v,p\n"
    second = MTURK + "J,4,c,,,u,p\nJ,5,a,,,u,q\n"
    found = archive(first, second)
    assert found.votes["item"].nunique() == 3
    assert "add --item Input.text" in found.notes[-1]
    assert triples(archive(first, second, item="text")) == ["u a p", "u b q", "v a p", "u c p"]


def test_separate_installations_share_items_but_not_raters(archive, triples):
    found = archive(
        STUDIO + "1,1,1,Mon,cat,p\n2,1,2,Tue,dog,q\n", STUDIO + "7,1,1,Wed,dog,p\n8,1,2,Thu,cat,p\n"
    )
    assert triples(found) == ["1 a.csv:1 p", "2 a.csv:1 q", "2 b.csv:1 p", "1 b.csv:1 p"]


def test_two_exports_of_one_project_count_once(archive, triples):
    early = STUDIO + "1,1,1,Mon,cat,p\n"
    assert triples(archive(early, early + "1,2,2,Tue,cat,q\n")) == ["1 1 p", "1 2 q"]


def test_ids_that_restart_in_each_file_are_kept_apart(archive):
    header = "item,worker,label,text\n"
    found = archive(header + "1,a,p,cat\n1,b,p,cat\n", header + "1,a,q,dog\n1,c,p,dog\n")
    assert found.items["text"].to_dict() == {"a.csv:1": "cat", "b.csv:1": "dog"}


def test_raters_own_remarks_do_not_split_items(archive, triples):
    header = "item,worker,label,comment\n"
    found = archive(header + "1,a,p,Hard to say\n", header + "1,b,q,Easy\n")
    assert triples(found) == ["1 a p", "1 b q"]


def test_rows_of_wide_sheets_are_matched_by_text_not_position(archive):
    found = archive(
        "text,rater1,rater2\ncat,p,p\ndog,q,q\n", "text,rater3,rater4\ndog,q,q\nowl,p,p\n"
    )
    per_text = found.votes["item"].map(found.items["text"]).value_counts().to_dict()
    assert per_text == {"cat": 2, "dog": 4, "owl": 2}


def test_a_file_that_adds_no_votes_is_named(archive):
    first = MTURK + "H,1,a,,,u,p\nH,2,b,,,u,q\n"
    other = first.replace("Answer.x", "Answer.y").replace("H,", "J,")
    with pytest.raises(InputError, match=r"--label Answer\.y"):
        archive(first, other)
    assert archive(first, other, label="x").notes[-1].endswith("came from 'b.csv'.")


def test_different_platforms_are_not_mixed(archive):
    with pytest.raises(InputError, match="MTurk and Label Studio"):
        archive(MTURK + "H,1,a,,,u,p\n", STUDIO + "1,1,1,Mon,cat,p\n")


def test_a_file_named_twice_is_read_once(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("id,label1,label2\n1,p,q\n")
    assert len(read_archive([path, tmp_path / "." / "votes.csv"], Flags()).votes) == 2
