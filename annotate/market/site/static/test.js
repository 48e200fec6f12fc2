// A timed test: counts down, and keeps its answers in this browser through a reload.
const test = document.getElementById("test"), alertLine = document.getElementById("alert");
const frame = document.getElementById("task");
const KEY = "annotate-test", { attempt } = test.dataset;

// Without storage, the answers last as long as the page.
function kept() {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY));
    return stored?.attempt === attempt ? stored.states : null;
  } catch {}
}

function keep(states) {
  try {
    localStorage.setItem(KEY, JSON.stringify({ attempt, states }));
  } catch {}
}

function keepForm() {
  const fields = [...test.elements].filter((field) => field.name && field.type !== "hidden");
  const property = (field) => (/radio|checkbox/.test(field.type) ? "checked" : "value");
  kept()?.forEach((state, i) => (fields[i][property(fields[i])] = state));
  test.addEventListener("input", () => keep(fields.map((field) => field[property(field)])));
}

// The frame speaks as any task does; see task.js.
function keepFrame() {
  const offerDraft = () => frame.contentWindow.postMessage({ savedDraft: JSON.stringify(kept() ?? {}) }, "*");
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (data?.ready) offerDraft();
    if (data?.changes) keep({ ...kept(), ...JSON.parse(data.changes) });
    if (!data?.fields) return;
    const given = new Map(data.fields);
    for (const field of test.querySelectorAll("[data-answer]")) field.value = given.get(field.name) ?? "";
    HTMLFormElement.prototype.submit.call(test);
  });
  // The frame may have been ready before this script.
  offerDraft();
  frame.addEventListener("load", () => frame.contentWindow.focus());
  frame.contentWindow.focus();
}

if (frame) keepFrame();
else keepForm();

startClock((left, warning) => {
  const message = left ? warning || (alertLine.dataset.problem ?? "") : annotateLanguage.translate("The time for this test has run out.");
  if (alertLine.textContent !== message) alertLine.textContent = message;
});
