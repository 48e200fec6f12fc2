"""A small study of each bundled task, on whose every item two workers differ."""

from random import Random

from PIL import Image

from annotate.tasks.scaffold import new_task
from tests.support.lab import write_csv

TEXT = "Ada Okafor left the Red Cross for Lisbon on day {}."


def source_for(task, folder):
    """Return the items' file, and what else `Study.create` needs."""
    create = {"task": task, "annotators": ["Ana", "Ben"]}
    if task in ("compare", "rank", "best-worst"):
        words = ["icy", "cool", "mild", "warm", "hot", "searing"]
        return write_csv(folder / "words.csv", [["word"], *zip(words)]), create | {"comparisons": 6}
    if task == "boxes":
        Image.new("RGB", (640, 480), "tan").save(folder / "photo.png")
        return write_csv(folder / "photos.csv", [["image"], *[["photo.png"]] * 4]), create
    fields = [field.name for field in new_task(task).fields] if task != "transcribe" else ["text"]
    rows = [
        [TEXT.format(f"{n}{letter}") for letter, _ in zip("ab", fields, strict=False)]
        for n in range(4)
    ]
    return write_csv(folder / "texts.csv", [fields, *rows]), create


def differing(question, shown):
    """Return three different answers, as far as the question has them."""
    chance = Random(0)
    answers = (question.guess(shown, chance) for _ in range(200))
    usable = list(dict.fromkeys(a for a in answers if not question.describe(a).abstain))
    return [*usable[:2], usable[2 % len(usable)]]


def disagree(lab):
    lab.study.publish()
    for n, invitation in enumerate(
        lab.market.invite(["Ana", "Ben"], base_url=lab.site, renew=True)
    ):
        lab._links[invitation.name], lab.ids[invitation.name] = invitation.url, invitation.worker_id
        lab.work(invitation.name, lambda slot, q, n=n: q.describe(differing(q, slot.shown)[n]).key)
