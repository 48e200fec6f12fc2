"""Judges the open page with axe-core. Set SCREENSHOTS to a folder to keep a picture of each."""

import os

from axe_playwright_python.sync_playwright import Axe

# Into every frame, so that a task is judged together with the page around it.
SETUP = Axe().axe_script + ";axe.configure({allowedOrigins: ['<unsafe_all_origins>']})"
RUN = """async () => (await axe.run({resultTypes: ["violations"]})).violations.flatMap(
    (rule) => rule.nodes.map((node) => `${rule.id} at ${node.target}`))"""
OVERFLOWS = "document.documentElement.scrollWidth > innerWidth"
PHONE, LAPTOP = {"width": 360, "height": 640}, {"width": 1000, "height": 640}


def faults_of(page, name):
    """List what is wrong with a page whose context has SETUP as an init script."""
    faults = [f"{name}: {fault}" for fault in page.evaluate(RUN)]
    if any(frame.evaluate(OVERFLOWS) for frame in page.frames):
        faults.append(f"{name}: scrolls sideways")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)
    return faults
