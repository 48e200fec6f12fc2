"""A number's settings, answers and keys."""

from random import Random

import pytest

from annotate import AnnotateError, InputError
from annotate.questions.number.question import Number
from tests.questions.number.tasks import asking

TEN = {"min": 0, "max": 10, "step": 1}


def number(**settings):
    return Number(name="n", prompt="", **settings)


@pytest.mark.parametrize(
    ("posted", "answer"),
    [
        *[(same, "6.5") for same in (" 6.50 ", "6,5", "+06.5", "\u0666\u066b\u0665", "65e-1")],
        *[("−3", "-3"), ("-0", "0"), ("0,125", "0.125"), ("1e-5", "0.00001")],
        *[(bad, None) for bad in ("1,200", "1,200.5", "1 200", "1_2", "6 kg", "inf", "1e51")],
    ],
)
def test_how_a_number_may_be_written(posted, answer):
    assert number().parse(posted, {}) == answer


def test_the_server_checks_bounds_and_steps_in_decimals():
    question = number(min=0.1, max=0.7, step=0.2)
    tenths = [str(n / 10) for n in range(-1, 10)]

    assert [a for a in tenths if question.parse(a, {})] == ["0.1", "0.3", "0.5", "0.7"]


@pytest.mark.parametrize(
    ("settings", "cell", "passing"),
    [
        (TEN, "6", [5, 6, 7]),
        (TEN, "6,5", [5, 6, 7, 8]),
        *[(TEN, cell, [4, 5, 6]) for cell in ("4 to 6", "4-6", "6..4", "4 – 6")],
        ({**TEN, "tolerance": 0}, "6", [6]),
        ({"min": 1, "max": 5, "step": 1}, "2", [1, 2, 3]),
        ({"min": 1, "max": 4, "step": 1}, "2", [2]),
        ({"step": 1}, "-8", [-10, -9, -8, -7, -6]),
        ({"step": 1}, "-3--2", [-3, -2]),
    ],
)
def test_a_key_is_a_number_or_a_range(settings, cell, passing):
    question = number(**settings)
    key = question.read_key(cell, {})
    answers = [n for n in range(-12, 12) if question.parse(str(n), {})]

    assert [n for n in answers if question.is_right(str(n), key)] == passing
    assert question.read_key(question.write_key(key), {}) == key
    assert question.guess_rate(key) == (len(passing) / len(answers) if "max" in settings else 1 / 3)


def test_a_tolerance_is_exact_at_its_edge():
    assert number(tolerance=0.1).is_right("0.4", ["0.3"])


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        *[
            (c, "from 0 to 10 in steps of 1, or a range")
            for c in ("11", "8 to 12", "5-Apr", "4 to")
        ],
        ("4.2 to 4.8", "No answer would pass"),
    ],
)
def test_a_bad_key_is_refused(cell, message):
    with pytest.raises(InputError, match=message):
        number(**TEN).read_key(cell, {})


def test_controls_are_grouped_by_thirds_and_promoted_at_the_median():
    question = number(**TEN)

    assert [question.key_kind([k]) for k in ("3", "4 to 6", "7")] == ["low", "middle", "high"]
    assert question.agreed_key({"8", "9", "10"}, {}) == ["9"]
    assert question.agreed_key({"6", "10"}, {}) is None


@pytest.mark.parametrize(
    "settings",
    [{}, {"min": 1900}, {"max": -0.5, "step": 2}, {"min": -1, "max": 1.005}, {"step": 0.25}],
)
def test_simulated_answers_are_valid_with_any_bounds(settings):
    question, chance = number(**settings), Random(0)
    for _ in range(50):
        key = [question.guess({}, chance)]
        given = [question.simulate(key, {}, chance, ""), *question.test_answers(key, {})]
        assert all(question.parse(a, {}) == a for a in (*key, *given, *question.constant_answers))


@pytest.mark.parametrize(("top", "step"), [(1, 0.01), (10, 0.1), (100, 1)])
def test_a_slider_gets_a_step(top, step):
    assert asking(f"slider = true\nmin = 0\nmax = {top}").questions[0].step == step


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("slider = true\nmin = 0", "a slider needs both ends"),
        ("slider = true\nmin = 5\nmax = 1", "min is not below max"),
        ("min = 0\nmax = 10\nstep = 3", "do not land on max"),
        ("step = 0", "step is too small"),
        ("tolerance = -1", "tolerance"),
        ("max = inf", "max"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(AnnotateError, match=message):
        asking(settings)
