from tests.reports.test_report import section


def test_the_methods_account_for_an_unpaid_submission(recruited, do_shift):
    lab = recruited()
    do_shift(lab)
    do_shift(lab, hits=1, comes_back=False).status = "RETURNED"
    lab.study.review()

    results = lab.study.results()

    methods = section(results.report(), "methods")
    for claim in (
        "4 votes from 1 worker",
        "In all, 2 workers submitted work",
        "the votes of 1 worker whose Prolific submission was returned",
        "Rewards for 1 shift came to $1.50, plus $0.50 in fees",
    ):
        assert claim in methods
    assert results.workers()[["votes", "left_out"]].to_numpy().tolist()[1] == [2, "unpaid"]
