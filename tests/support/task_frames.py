"""A task page by itself, served under the sandbox policy of a task frame."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

from annotate.tasks.render import render_page


class Frame(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(self.server.html)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.posts.append((self.path, dict(parse_qsl(body))))
        self.reply("<p id=thanks>Thanks")

    def reply(self, html):
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Security-Policy", "sandbox allow-scripts allow-forms")
        self.end_headers()
        self.wfile.write(html.encode())

    def log_message(self, *args):
        pass


@contextmanager
def frame_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Frame) as running:
        threading.Thread(target=running.serve_forever, args=[0.02], daemon=True).start()
        yield running
        running.shutdown()


class Worker:
    def __init__(self, page, server):
        self.page, self.server = page, server

    def open(self, task, rows, assignment="A1", **options):
        self.show(render_page(task, rows, **options), assignment)

    def show(self, html, assignment="A1"):
        self.server.html, self.server.posts = html, []
        site = f"http://127.0.0.1:{self.server.server_port}"
        query = urlencode({"assignmentId": assignment, "turkSubmitTo": f"{site}/market"})
        self.page.goto(f"{site}/?{query}")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def tap(self, x, y):
        """Playwright's taps do not reach a stock Firefox, so there it is a click."""
        is_firefox = self.page.context.browser.browser_type.name == "firefox"
        (self.page.mouse.click if is_firefox else self.page.touchscreen.tap)(x, y)

    def tap_on(self, element):
        box = element.bounding_box()
        self.tap(box["x"] + box["width"] / 2, box["y"] + min(box["height"] / 2, 50))

    def chosen(self):
        return self.page.locator("input:checked").evaluate_all("all => all.map(i => i.value)")

    def posted(self):
        self.page.wait_for_selector("#thanks")
        ((path, answers),) = self.server.posts
        assert (path, answers.pop("assignmentId")) == ("/market/mturk/externalSubmit", "A1")
        return answers

    def wait_until_in_view(self, selector):
        self.page.locator(selector).evaluate(
            """element => new Promise((resolve, reject) => {
                new IntersectionObserver(
                    (seen) => seen.at(-1).intersectionRatio > 0.99 && resolve(), {threshold: 0.99}
                ).observe(element);
                setTimeout(reject, 15000, "never came into view");
            })"""
        )
