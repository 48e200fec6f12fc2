// Shows every time in the worker's own time zone.
const format = new Intl.DateTimeFormat(document.documentElement.lang, { numberingSystem: "latn", dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time")) {
  time.textContent = format.format(new Date(time.dateTime));
}
