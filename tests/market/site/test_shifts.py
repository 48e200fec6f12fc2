"""How a participant's shift goes, and how it ends."""

from tests.support.browsing import create_tested_type, hidden, words
from tests.support.panels import code


def test_a_shift_is_so_many_hits_of_one_project_and_the_panel_pays(project, market, publish):
    foreign = publish(Title="Other work")
    hits = project.open()
    ann = project.arrive("ann")
    assert "Task 1 of 2" in ann.last.text
    assert "0.40" not in ann.last.text
    assert code(ann.get("/")) is None
    csrf = hidden(ann.last)
    assert ann.post(f"/hits/{foreign['HITId']}/accept", data=csrf).status_code == 409

    ann.work()
    assert ann.post(f"/hits/{hits[2]['HITId']}/accept", data=csrf).status_code == 409
    ann.submit()  # And the laptop is shut.

    (shift,) = project.shifts()
    assert (shift.state, shift.hits_done, shift.finished_at) == ("done", 2, shift.started_at)
    assert code(ann.get(project.link("ann"))) == "C0DE"
    assert ann.post(f"/hits/{hits[2]['HITId']}/accept", data=csrf).status_code == 409
    assert "0.40" not in ann.get("/history").text
    assert "0.80" not in ann.get("/history").text

    project.change(paid_by_panel=False)
    ben = project.arrive("ben")
    assert "$0.40" in ben.last.text
    ben.work(2)
    assert [(owed.name, owed.undecided) for owed in market.payouts()] == [("ben (panel)", 80)]


def test_the_redirect_carries_the_id_quoted(project):
    project.open(code=None, redirect="https://panel.example/credit?a=1&survey_code={participant}")
    ann = project.arrive("a&b=/é")
    address = "https://panel.example/credit?a=1&survey_code=a%26b%3D%2F%C3%A9"

    assert ann.work(2).headers["Refresh"] == f"0; url={address}"

    later = ann.get("/")
    assert "Refresh" not in later.headers
    assert f'href="{address.replace("&", "&amp;")}"' in later.text


def test_held_work_is_not_called_gone_and_gone_work_earns_the_code(project):
    project.open(1, hit={"MaxAssignments": 1}, places=4)
    ann, ben, cy = (project.arrive(name) for name in ("ann", "ben", "cy"))
    assert "Others hold the remaining work" in ben.last.text
    assert code(ben.press("/next")) is None
    assert code(cy.press("/next", finish="")) == "C0DE"

    ann.press(f"{ann.last.url.path}/return")
    ben.press("/next")
    assert "no more work for you" in words(ben.work())
    assert code(ann.press("/next")) == code(project.arrive("di").last) == "C0DE"
    assert project.states() == {
        "ann": ("no work", 0),
        "ben": ("no work", 1),
        "cy": ("no work", 0),
        "di": ("no work", 0),
    }
    assert "This study is full" in project.arrive("ed").last.text


def test_a_blocked_participant_still_gets_the_code(project, client):
    project.open(hits_per_shift=3)
    ann = project.arrive("ann")
    client.create_worker_block(WorkerId=project.shifts()[0].worker_id, Reason="Low accuracy")

    assert "closed to you" in ann.work(stop="on").text
    assert code(ann.press("/next")) == "C0DE"
    assert project.states() == {"ann": ("blocked", 1)}


def test_an_abandoned_shift_frees_its_place_and_resumes_only_into_a_free_one(project, clock):
    hits = project.open(places=1, hit={"AssignmentDurationInSeconds": 7200})
    ann = project.arrive("ann")
    clock.now += 7000  # A slow HIT is no break.
    assert "taken for now" in project.arrive("ben").last.text
    ann.work(stop="on")
    clock.now += 4000
    assert project.states() == {"ann": ("left", 1)}

    assert code(project.arrive("ben").work(2)) == "C0DE"
    assert "Your place has lapsed" in ann.press("/next", finish="").text
    assert ann.post(f"/hits/{hits[2]['HITId']}/accept", data=hidden(ann.last)).status_code == 409
    project.change(places=2)
    ann.press("/next")
    assert code(ann.work()) == "C0DE"


def test_consent_comes_first_and_then_the_entry_test(project, client):
    test = create_tested_type(client)
    required = [{"QualificationTypeId": test, "Comparator": "EqualTo", "IntegerValues": [7]}]
    project.open(consent="We study words.", places=1, hit={"QualificationRequirements": required})

    def sit_test(browser, *answers):
        assert "A test comes first" in browser.press(answer="agree").text
        browser.press(f"/qualifications/{test}")
        return browser.press(q=list(answers))

    ann = project.arrive("ann")
    consent_page = ann.last
    assert "cancel or return the study" in ann.press(answer="decline").text
    failed = sit_test(project.arrive("ben"), "fern")
    assert "did not pass its entry test" in failed.text
    assert "cancel or return the study" in failed.text
    assert code(ann.last) is code(failed) is None
    assert project.states() == {"ann": ("declined", 0), "ben": ("not qualified", 0)}

    ann.last = consent_page  # Neither kept the one place, and she changes her mind.
    sit_test(ann, "cat", "dog")
    assert code(ann.work(2)) == "C0DE"


def test_a_requirement_of_the_profile_leads_to_the_profile(project):
    adult = {"QualificationTypeId": "00000000000000000060", "Comparator": "EqualTo"}
    project.open(hit={"QualificationRequirements": [adult | {"IntegerValues": [1]}]})
    ann = project.arrive("ann")
    assert "Fill in profile" in ann.last.text

    assert "Carry on" in ann.press("/account", adult="on").text
    assert "Task 1 of 2" in ann.press("/next").text


def test_work_meant_for_others_is_not_a_failed_test(project, client):
    voted = client.create_qualification_type(
        Name="Voted", Description="Has voted.", QualificationTypeStatus="Active"
    )["QualificationType"]["QualificationTypeId"]
    barred = [{"QualificationTypeId": voted, "Comparator": "DoesNotExist"}]
    project.open(consent="We study words.", hit={"QualificationRequirements": barred})
    ann = project.arrive("ann")
    client.associate_qualification_with_worker(
        QualificationTypeId=voted, WorkerId=project.shifts()[0].worker_id
    )

    assert code(ann.press(answer="agree")) == "C0DE"


def test_withdrawing_keeps_the_code_and_closing_erases_the_id(project, market):
    project.open(consent="We study words.")
    ann = project.arrive("ann-4711")
    withdraw = ann.last.url.path.replace("consent", "withdraw")
    ann.press(answer="agree")
    ann.work()
    assert code(ann.fill(withdraw, sure="on")) == "C0DE"
    assert project.states() == {"ann-4711": ("withdrew", 1)}

    receipt = ann.fill("/close", sure="on")

    assert code(receipt) == "C0DE"
    assert project.states() == {receipt.url.path.removeprefix("/receipt/"): ("withdrew", 1)}
    for file in (market.folder / ".annotate").glob("market.sqlite*"):
        assert b"ann-4711" not in file.read_bytes()
