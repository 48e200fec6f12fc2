"""Reads the last page of a shift, which ends when `accept_next` finds no more."""

import html
import re


def completion_code(visitor):
    match = re.search(r'id="code"[^>]*>([^<]*)<', visitor.browse("/").text)
    return html.unescape(match[1]) if match else None
