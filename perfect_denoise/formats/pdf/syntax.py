"""Splits a content stream into instructions, one at a time. qpdf's parser would hold them all."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .limits import Allowance

REGULAR = rb"[^\0\s()<>\[\]{}/%]"
# Most of a stream is numbers, so each run of them is taken with the token that follows it.
TOKEN = re.compile(
    rb"([\0\s\d.+\-\[\]]*+)(?:(/%b*+)|(%b++)|\([^()\\]*+\)|(\()|<<|<[^<>]*+>|%%[^\r\n]*+|.|\Z)"
    % (REGULAR, REGULAR),
    re.S,
)
IN_STRING = re.compile(rb"\\.|[()]", re.S)
NUMBER = re.compile(rb"[+-]?(?:\d+\.?\d*|\.\d+)")
ESCAPE = re.compile(rb"#([0-9a-fA-F]{2})")
# An inline image need not state its length. Its end is an EI with text after it.
INLINE_END = re.compile(rb"[\0\s>]EI(?=[\0\s][\0\t\n\r -~]{10}|[\0\s][\0\t\n\r -~]{0,9}\Z|\Z)")
CONSTANTS = b"true", b"false", b"null"
# No operator that matters here has longer operands.
OPERAND_BYTES = 1024
# Stands for the rest of a stream in which a string or an inline image never ends.
UNREADABLE = b"?"


class Instruction(NamedTuple):
    """The operands are the numbers, as text, and the last two names."""

    operator: bytes
    operands: bytes = b""
    names: tuple[bytes, ...] = ()

    @property
    def numbers(self) -> list[float]:
        return [float(number) for number in NUMBER.findall(self.operands)]

    @property
    def name(self) -> bytes:
        """The last one."""
        return ESCAPE.sub(lambda code: bytes([int(code[1], 16)]), b"".join(self.names[-1:]))


def instructions(data: bytes, tokens: Allowance) -> Iterator[Instruction]:
    place: int | None = 0
    operands, names = b"", tuple[bytes, ...]()
    while place is not None and place < len(data):
        tokens.spend(1)
        token = TOKEN.match(data, place)
        assert token
        (numbers, name, operator, string), place = token.groups(), token.end()
        operands = (operands + numbers)[-OPERAND_BYTES:]
        if name:
            names = (*names[-1:], name[:OPERAND_BYTES])
        elif string:
            place = _end_of_string(data, place, tokens)
        elif operator and operator not in CONSTANTS:
            yield Instruction(operator, operands, names)
            operands, names = b"", ()
            if operator == b"ID":
                place = end.end() if (end := INLINE_END.search(data, place)) else None
    if place is None:
        yield Instruction(UNREADABLE)


def _end_of_string(data: bytes, start: int, tokens: Allowance) -> int | None:
    depth = 1
    for found in IN_STRING.finditer(data, start):
        tokens.spend(1)
        depth += (found[0] == b"(") - (found[0] == b")")
        if not depth:
            return found.end()
    return None
