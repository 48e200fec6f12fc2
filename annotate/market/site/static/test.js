// A timed test: counts down, and keeps its answers in this browser through a reload.
const test = document.getElementById("test"), alertLine = document.getElementById("alert");
const KEY = "annotate-test", { attempt } = test.dataset;
const fields = [...test.elements].filter((field) => field.name && field.type !== "hidden");
const property = (field) => (/radio|checkbox/.test(field.type) ? "checked" : "value");

try {
  const kept = JSON.parse(localStorage.getItem(KEY));
  if (kept?.attempt === attempt) fields.forEach((field, i) => (field[property(field)] = kept.states[i]));
  test.addEventListener("input", () => {
    localStorage.setItem(KEY, JSON.stringify({ attempt, states: fields.map((field) => field[property(field)]) }));
  });
} catch {} // Without storage, the answers last as long as the page.

startClock((left, warning) => {
  const message = left ? warning : annotateLanguage.translate("The time for this test has run out.");
  if (alertLine.textContent !== message) alertLine.textContent = message;
});
