"""Studies that share one market, its workers and its clock, which moves only when told to."""

import re

import sqlalchemy as sa

from annotate import Market, Study
from annotate.market import running_site
from annotate.rehearsal.visitor import Visitor
from annotate.study.ledger.store import read_record
from tests.support.browsing import Browser, hidden
from tests.support.lab import Lab, careful, configure, write_pairs


class SharedMarket:
    def __init__(self, folder, stack, database=""):
        self.folder, self._stack, self.now = folder, stack, 1_800_000_000.0
        self.market = Market(folder / "market", database=database, clock=lambda: self.now)
        stack.enter_context(self.market)
        self.site = stack.enter_context(running_site(self.market))
        self.workers = {}

    def study(self, name, pairs=10, *, consent=None, **settings):
        """A relations study in the folder `name`, with the same wording as all the others."""
        folder = self.folder / name
        Study.create(folder, write_pairs(self.folder / "pairs.csv", pairs), seed=7)
        configure(folder, id=name, **settings)
        if consent:
            (folder / "consent.txt").write_text(consent)
        return Study(folder, client=self.market.client(), clock=self.market.clock)

    def worker(self, name):
        if name not in self.workers:
            (invitation,) = self.market.invite([name], base_url=self.site)
            self.workers[name] = Worker(self, invitation, self._stack)
        return self.workers[name]

    def rows(self, query, **values):
        with self.market.store.read() as tx:
            return [tuple(row) for row in tx.db.execute(sa.text(query), values)]

    def project_id(self, study):
        found = self.rows("SELECT id FROM projects WHERE name = :name", name=study.folder.name)
        return found[0][0] if found else None

    def owed(self):
        return {(a.name, a.currency): a.owed for a in self.market.payouts()}


class Worker:
    def __init__(self, shared, invitation, stack):
        self._shared, self.id = shared, invitation.worker_id
        self.browser = stack.enter_context(Browser(shared.site, invitation.url))
        self.visitor = stack.enter_context(Visitor(invitation.url))

    def ask_for_work(self, study):
        """Return the page to which asking for one of the study's HITs leads."""
        last_hit = read_record(study.folder).hits[-1].hit_id
        ((type_id,),) = self._shared.rows("SELECT type_id FROM hits WHERE id = :id", id=last_hit)
        return self.browser.post("/next", data=self.browser.csrf | {"type": type_id})

    def take(self, study):
        """Accept one of the study's HITs, agreeing to its consent page if need be."""
        page = self.ask_for_work(study)
        if page.url.path.startswith("/consent/") and page.is_success:
            page = self.browser.post(page.url.path, data=hidden(page) | {"answer": "agree"})
        return self.visitor._open(page.url.path) if page.url.path.startswith("/work/") else None

    def work(self, study, answer=careful, hits=1000):
        """Do up to `hits` of the study's HITs, and return them."""
        jobs, record = [], read_record(study.folder)
        while len(jobs) < hits and (job := self.take(study)):
            self._shared.now += 60
            self.visitor.submit(job, Lab.answers(None, job, answer, record))
            jobs.append(job)
        return jobs

    def withdraw(self, study):
        return self.browser.fill(f"/withdraw/{self._shared.project_id(study)}", sure="on")

    def appeal(self, text):
        """Follow the first link to appeal that History shows, if there is one."""
        link = re.search(r"/appeal/\w+", self.browser.get("/history").text)
        return link and self.browser.fill(link[0], text=text)
