// Tells the page around it its height, the answer, and the keys that mean nothing here.
(() => {
  const tell = (message) => parent.postMessage(message, new URL(location.href).origin);
  const [form] = document.forms, step = document.querySelector(".question");
  const focus = () => (step.querySelector("[data-entry]") ?? step).focus({ preventScroll: true });
  for (const input of document.getElementsByName("answer")) input.required = true;
  const measure = () => tell({ height: document.body.offsetHeight });
  new ResizeObserver(measure).observe(document.body);
  addEventListener("message", ({ data }) => data.measure && measure());
  addEventListener("DOMContentLoaded", () => window.annotateMedia?.(document));
  if (!form) return;
  addEventListener("load", focus);
  addEventListener("message", ({ source, data }) => source === parent && data.focus && focus());
  step.addEventListener("answered", () => form.requestSubmit());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    tell({ answer: new FormData(form).get("answer") });
  });
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isWriting = target.matches("textarea, input:not([type=radio], [type=checkbox], .unseen)");
    if (isWriting || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const isEnter = key === "Enter" && !target.matches("a, button, summary, audio, video");
    const act = step.shortcut?.(event) || (isEnter && (() => form.requestSubmit()));
    if (act) event.preventDefault();
    if (!event.repeat) act ? act() : tell({ key });
  });
})();
