"""Images for tests, and a worker's hand on one."""

import base64
import json
from io import BytesIO

from PIL import ExifTags, Image

RED = [100, 50, 200, 150]


def photo(format="JPEG", orientation=1):
    """Return 400 × 300 stored pixels: grey, with a red square at RED."""
    image, tags, file = Image.new("RGB", (400, 300), "#789"), Image.Exif(), BytesIO()
    image.paste("red", RED)
    tags[ExifTags.Base.Orientation] = orientation
    image.save(file, format, exif=tags, quality=95)
    return file.getvalue()


def inline(content):
    return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"


def red_box(content):
    """Find the red square in a file's stored pixels."""
    with Image.open(BytesIO(content)) as image:
        red, green, _ = image.convert("RGB").split()
    found = Image.composite(red, Image.new("L", red.size), green.point(lambda g: 255 * (g < 70)))
    return list(found.point(lambda r: 255 * (r > 180)).getbbox())


class Hand:
    """Points at a widget's image, in the image's own pixels."""

    def __init__(self, widget):
        self.widget, self.page = widget, widget.page
        widget.locator(".count:not(:empty)").wait_for(state="attached")

    def at(self, x, y):
        image = self.widget.locator("img")
        shown = image.bounding_box()
        scale = shown["width"] / image.evaluate("image => image.naturalWidth")
        return shown["x"] + x * scale, shown["y"] + y * scale

    def drag(self, x1, y1, x2, y2):
        self.widget.locator(".stage").hover()
        self.page.mouse.move(*self.at(x1, y1))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(x2, y2), steps=2)
        self.page.mouse.up()

    def click(self, x, y):
        self.page.mouse.click(*self.at(x, y))

    def use(self, tool):
        self.widget.get_by_role("button", name=tool, exact=True).click()

    @property
    def boxes(self):
        return json.loads(self.widget.locator(".answer").input_value() or "null")
