// The page around a task: keeps the keyboard in the frame, counts down, and moves on.
const [frame, onward, alertLine, leave, revised] = ["task", "continue", "alert", "leave", "revised"].map((id) => document.getElementById(id));
const alerts = { keeper: "", clock: "" };

function say(from, message) {
  alerts[from] = message;
  const first = alerts.keeper || alerts.clock;
  if (alertLine.textContent !== first) alertLine.textContent = first;
}

// The frame is the requester's code. It can make us look, but only the site is believed.
const keeper = startKeeper({
  frame,
  csrf: onward.elements.csrf.value,
  report: (message) => say("keeper", message),
  onHeld({ secondsLeft, guidelines }) {
    clock.set(secondsLeft);
    if (guidelines && guidelines !== revised.dataset.version) revise(guidelines).catch(() => {});
  },
  onEnded({ goesOn, unrecorded }) {
    if (goesOn) onward.submit();
    else location.replace(location.pathname + (unrecorded ? "?unrecorded" : ""));
  },
});
const clock = startClock((left, warning) => {
  say("clock", warning);
  if (!left) keeper.check();
});

// New instructions go into the open page, which keeps its answers and its place.
async function revise(version) {
  const html = await (await fetch(`${location.pathname}/guidelines`)).json();
  frame.contentWindow.postMessage({ guidelines: { html } }, "*");
  Object.assign(revised, { textContent: revised.dataset.text }).dataset.version = version;
}
frame.addEventListener("load", () => revised.textContent && frame.contentWindow.postMessage({ guidelines: {} }, "*"));

function focusTask() {
  if (!leave.open) frame.contentWindow.focus();
}

// Whatever in the bar was used last, a key that means nothing here is meant for the task.
addEventListener("keydown", (event) => {
  const { key, code, shiftKey, repeat } = event;
  if (leave.open || event.ctrlKey || event.metaKey || event.altKey || !/^(\S|Arrow.*|Backspace)$/u.test(key)) return;
  event.preventDefault();
  focusTask();
  frame.contentWindow.postMessage({ pressed: { key, code, shiftKey, repeat } }, "*");
});
frame.addEventListener("load", focusTask);
addEventListener("pageshow", (event) => event.persisted && location.reload());
for (const control of document.querySelectorAll("[data-leave]")) {
  control.addEventListener("click", (event) => {
    event.preventDefault();
    leave.showModal();
  });
}
leave.addEventListener("close", focusTask);
leave.addEventListener("submit", (event) => event.submitter.formMethod === "dialog" || keeper.forget());
onward.elements.stop.addEventListener("change", focusTask);

// A reload must not announce the last task again.
history.replaceState(null, "", location.pathname);
focusTask();
