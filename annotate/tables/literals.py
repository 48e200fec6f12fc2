"""Parses a list in a cell, as JSON, Python or NumPy writes one."""

import ast
import json
import re
import warnings
from contextlib import suppress

OPENS_A_LIST = re.compile(r"""[\[{]|\(['")]|set\(\)""")
_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?)(\s+(?=['"]))?""", re.DOTALL)


def parse_literal(text: str) -> object:
    """Return the value that the text spells, or None if it spells none."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    # NumPy prints ['a' 'b'], which Python would read as the one name "ab".
    source = _QUOTED.sub(lambda quoted: quoted[1] + ("," if quoted[2] else ""), text)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(source)
        repr(value)  # Fails on a number that is too long to write.
        return value
    return None
