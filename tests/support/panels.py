"""A project with an entry link, and participants' browsers."""

import re
from dataclasses import replace
from urllib.parse import urlencode

from annotate.mturk.extension import Entry, Extension
from tests.support.browsing import Browser, hidden

ENTRY = Entry("panel", "t" * 40, "id", places=2, hits_per_shift=2, code="C0DE")


class Project:
    def __init__(self, client, publish, site, stack):
        self.extension, self._publish = Extension(client), publish
        self._site, self._stack = site, stack
        self.entry, self.name = ENTRY, "p"

    def open(self, hits=3, *, consent=None, hit=None, **changes):
        made = [self._publish(**{"MaxAssignments": 5} | (hit or {})) for _ in range(hits)]
        self.extension.put_project(
            self.name,
            hit_type_ids=[each["HITTypeId"] for each in made],
            max_hits_per_worker=None,
            currency="USD",
            consent=consent,
        )
        self.change(**changes)
        return made

    def change(self, **changes):
        self.entry = replace(self.entry, **changes)
        self.extension.put_entry(self.name, self.entry)

    def link(self, participant, **more):
        query = urlencode({self.entry.parameter: participant, **more})
        return f"{self._site}{self.entry.path}?{query}"

    def browser(self):
        return self._stack.enter_context(Participant(self._site))

    def arrive(self, participant, **more):
        browser = self.browser()
        browser.start(self.link(participant, **more))
        return browser

    def shifts(self):
        return self.extension.shifts(self.name)

    def states(self):
        return {shift.participant: (shift.state, shift.hits_done) for shift in self.shifts()}


class Participant(Browser):
    """`last` is the page that they are looking at."""

    def start(self, link):
        self.last = self.get(link)
        if self.last.status_code == 200 and self.last.url.path.startswith("/enter/"):
            self.last = self.post(link)
        return self.last

    def press(self, path=None, **values):
        self.last = self.post(path or self.last.url.path, data=hidden(self.last) | values)
        return self.last

    def submit(self):
        assignment = self.last.url.path.removeprefix("/work/")
        reply = self.post("/mturk/externalSubmit", data={"assignmentId": assignment, "a": "1"})
        assert reply.status_code == 200

    def work(self, hits=1, **values):
        for _ in range(hits):
            self.submit()
            self.press(f"{self.last.url.path}/continue", **values)
        return self.last


def code(reply):
    return next(iter(re.findall('id="code"[^>]*>([^<]*)<', reply.text)), None)
