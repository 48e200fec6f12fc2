// Everything works without this, but for the preview and the queue. It keeps a page up to date,
// and joins it to the frame of an item.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function localTimes(root) {
  for (const time of all("time", root)) time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

const comparable = (part) => part.innerHTML.replace(/name="once" value="\w+"/g, "");
const shown = new Map(all("[data-live]").map((part) => [part.id, comparable(part)]));
const isWaiting = Boolean(document.querySelector("[data-waiting]"));

async function refresh() {
  const reply = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (isWaiting && !fresh.querySelector("[data-waiting]")) return location.replace(reply.url);
  for (const part of all("[data-live]", fresh)) {
    const old = document.getElementById(part.id);
    if (!old || shown.get(part.id) === comparable(part) || old.querySelector(":focus-visible")) continue;
    shown.set(part.id, comparable(part));
    localTimes(part);
    old.replaceWith(part);
  }
}

async function keepFresh() {
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(keepFresh, isWaiting ? 400 : 3000);
}

localTimes(document);
// Asking for the queue's page again would claim another item.
if ((isWaiting || shown.size) && !document.getElementById("decision")) setTimeout(keepFresh, isWaiting ? 100 : 3000);
document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

addEventListener("click", async (event) => {
  const { target } = event;
  if (target.matches("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  } else if (target.matches("[data-copy]")) {
    const input = target.parentElement.querySelector("input");
    input.select();
    await navigator.clipboard?.writeText(input.value).then(() => (target.textContent = "Copied"));
  }
});

const frame = document.querySelector("iframe.case"), decision = document.getElementById("decision");

function focusFrame() {
  frame.contentWindow.focus();
  frame.contentWindow.postMessage({ focus: true }, "*");
}

function press(key) {
  const control = all("[data-key]").find((each) => each.dataset.key === key.toLowerCase());
  if (control) control.matches("a") ? control.click() : control.focus();
  return Boolean(control);
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (decision && target.name === "note" && (key === "Escape" || (key === "Enter" && !event.shiftKey))) focusFrame();
  else if (target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey || !press(key)) return;
  event.preventDefault();
});

addEventListener("message", ({ source, data }) => {
  if (!frame || source !== frame.contentWindow) return;
  if (data.height) frame.style.height = `${data.height + 2}px`;
  if (typeof data.key === "string") press(data.key);
  if (typeof data.answer === "string" && decision) {
    decision.elements.answer.value = data.answer;
    decision.submit();
  }
});
frame?.addEventListener("load", () => frame.contentWindow.postMessage({ measure: true }, "*"));
if (decision) frame.addEventListener("load", focusFrame);
