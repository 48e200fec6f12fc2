"""Templates of MTurk's requester website: `${name}` filled in, and the form that the site added."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from annotate.mturk.markup import CROWD_WIDGETS, check_crowd_elements, element_names
from annotate.mturk.xml import html_question

_PLACEHOLDER = re.compile(r"\$\{([^${}\n]+)\}")
_NAME = re.compile(r"\w[\w -]*")
_SUBMIT_CALL = re.compile(
    r"""\.submit(\(\s*\)|\.call\()|\.requestSubmit\(|\.trigger\(\s*["']submit["']"""
)
_NAMED_FIELD = re.compile(
    r"""<(input|select|textarea)\b(?![^<>]*\btype\s*=\s*["']?(hidden|button))[^<>]*\bname\s*=""",
    re.IGNORECASE,
)
_FORM_CONTENT = re.compile(r"<form\b.*?(?:</form|\Z)", re.IGNORECASE | re.DOTALL)
_UNTYPED_BUTTON = re.compile(r"<button\b(?![^<>]*\btype\s*=)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)|^[ \t]*//[^\n]*", re.DOTALL | re.MULTILINE)
_OUTSIDE_SCRIPT = re.compile(r"<script\b(?![^<>]*externalHIT)[^<>]*\bsrc\s*=", re.IGNORECASE)

_HEAD = (
    '<!DOCTYPE html>\n<html><head><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    '<script src="https://s3.amazonaws.com/mturk-public/externalHIT_v1.js"></script>'
)
_CROWD_SCRIPT = '<script src="https://assets.crowd.aws/crowd-html-elements.js"></script>'
_FORM = (
    '<form id="mturk_form" name="mturk_form" method="post" action="/mturk/externalSubmit">'
    '<input type="hidden" id="assignmentId" name="assignmentId" value="">\n'
)
# Runs before the template's load handlers, which expect the form and its button.
_COMPLETE_FORM = """
<script>
(() => {
  const find = (selector) => document.querySelector(selector);
  const likely = ["form#mturk_form", "form[action*=externalSubmit]", "form:not([action])", "form"];
  const form = likely.map(find).find(Boolean);
  if (!form.getAttribute("id")) form.setAttribute("id", "mturk_form");
  const id = form.getAttribute("id");
  form.setAttribute("method", "post");
  if (!form.querySelector("[name=assignmentId]")) {
    form.insertAdjacentHTML("afterbegin", '<input type=hidden id=assignmentId name=assignmentId>');
  }
  if (NEEDS_BUTTON && !find("#submitButton, [type=submit], input[type=image]")) {
    const button = '<input type=submit id=submitButton class="btn btn-primary" value=Submit>';
    document.body.insertAdjacentHTML("beforeend", `<p style="text-align: center">${button}</p>`);
    if (document.forms.length === 1 && form.parentNode === document.body) {
      form.append(document.body.lastChild);
    }
  }
  // On the website one form held the whole template, so no field is left out here either.
  for (const field of document.querySelectorAll("input, select, textarea, [type=submit]")) {
    if (field.form !== form && !field.form?.getAttribute("action")) field.setAttribute("form", id);
  }
  turkSetAssignmentID(id);
})();
</script>
"""


def placeholders(template: str) -> list[str]:
    """List the names in `${…}` that could be columns; a script's variable can be one too."""
    names = _PLACEHOLDER.findall(template)
    return list(dict.fromkeys(name for name in names if _NAME.fullmatch(name)))


def layout_question(
    template: str, row: Mapping[str, str], hosted: Callable[[str], str] = str
) -> str:
    """Make one HIT's HTMLQuestion. Values go in unescaped; any other `${…}` is left alone."""
    before, after = _surroundings(template)
    return html_question(before + hosted(filled(template, row)).removeprefix("\ufeff") + after)


def filled(text: str, row: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: row.get(match[1], match[0]), text)


def submits_itself(template: str) -> bool:
    """Return whether a page has its own way to submit, which a button of ours would go past."""
    template = _COMMENT.sub("", template)
    if "submitButton" in template:  # It has the website's button, or expects it.
        return False
    forms, has_fields = "".join(_FORM_CONTENT.findall(template)), _NAMED_FIELD.search(template)
    names_address = "externalSubmit" in template
    if _SUBMIT_CALL.search(template):
        # Beside plain fields in the website's form, the call is a shortcut or a time limit.
        return bool(forms or names_address or not has_fields)
    may_be_scripted = _OUTSIDE_SCRIPT.search(template) and "<button" in template and not has_fields
    return names_address and bool(_UNTYPED_BUTTON.search(forms) or may_be_scripted)


@lru_cache(maxsize=4)
def _surroundings(template: str) -> tuple[str, str]:
    check_crowd_elements(template)
    names = element_names(template)
    uses_crowd = any(name.startswith("crowd-") for name in names)
    needs_script = uses_crowd and "crowd-html-elements" not in template
    head = f"{_HEAD}{_CROWD_SCRIPT if needs_script else ''}</head><body>\n"
    if "crowd-form" in names or names & CROWD_WIDGETS:
        return head, ""
    completion = _COMPLETE_FORM.replace("NEEDS_BUTTON", str(not submits_itself(template)).lower())
    if "form" in names:
        return head, completion
    return head + _FORM, "\n</form>" + completion
