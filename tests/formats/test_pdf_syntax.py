"""Content streams are split as qpdf splits them, whatever they hold."""

import pikepdf
import pytest

from perfect_denoise.formats.pdf.limits import Allowance
from perfect_denoise.formats.pdf.syntax import UNREADABLE, instructions


def split(data):
    return list(instructions(data, Allowance("it", 1000, "tokens")))


@pytest.mark.parametrize(
    "data",
    [
        b"q 1 0 0 -1 .5 +2. cm/I0 Do Q",
        b"BT[(a \\) Do (nested (twice)) \\\\)-20<4f 4E>]TJ(x)'1 2(y)\"ET",
        b"% /I0 Do\rq%Q\n1 0 0 % 9 9\n1 0 0 cm",
        b"/P<</A true/B[null <ab>]/C<</D(Do)>>>>BDC EMC",
        b"0 0 1 1 re W* n\0f*\x0cb* 0 0 d0",
        b"",
    ],
)
def test_the_operators_are_those_that_qpdf_finds(data):
    with pikepdf.new() as pdf:
        expected = pikepdf.parse_content_stream(pdf.make_stream(data))
        assert [step.operator for step in split(data)] == [e.operator.unparse() for e in expected]


def test_operands():
    matrix, drawn = split(b"1 0 0% 9 9\n-1 .5 +2. cm /I#20a7 Do")
    assert (matrix.numbers, drawn.name) == ([1, 0, 0, -1, 0.5, 2], b"/I a7")


def test_the_data_of_an_inline_image_is_passed_over():
    data = b"BI /W 16 /H 1 ID ( Do EI \xff\xfe Do (\nEI Q"
    assert [step.operator for step in split(data)] == [b"BI", b"ID", b"Q"]


@pytest.mark.parametrize("data", [b"q (never (ends) Do", b"q BI ID Do"])
def test_what_never_ends_is_said_to_be_unreadable(data):
    assert split(data)[-1].operator == UNREADABLE
