window.annotateMedia = (() => {
  const { translate, translateMarked, say } = annotateLanguage;
  const host = document.createElement("div"), viewer = host.attachShadow({ mode: "open" });
  viewer.append(document.getElementById("task-viewer-content").content);
  translateMarked(viewer);
  const part = (selector) => viewer.querySelector(selector);
  const dialog = part("dialog"), stage = part(".stage"), large = part("img");
  dialog.ariaLabel = stage.ariaLabel = translate("Enlarged image");
  dialog.dir = annotateLanguage.direction;
  const STEP = 1.5, enlargeable = new WeakSet(), pointers = new Map();
  let opener;

  function open(image) {
    opener = image;
    if (!host.isConnected) document.body.append(host);
    Object.assign(large, { src: image.currentSrc, alt: image.alt });
    dialog.showModal();
    large.style.aspectRatio = `${image.naturalWidth} / ${image.naturalHeight}`;
    // At its own size if the screen is that wide, and in any case larger than it was.
    large.style.width = `${Math.max(Math.min(image.naturalWidth, stage.clientWidth), image.width * STEP)}px`;
    stage.scrollTo(0, 0);
    pointers.clear();
  }

  // The point at x, y stays where it is.
  function zoom(factor, x = innerWidth / 2, y = innerHeight / 2) {
    const { naturalWidth, naturalHeight } = opener, before = large.getBoundingClientRect();
    const whole = Math.min(naturalWidth, stage.clientWidth, stage.clientHeight * naturalWidth / naturalHeight);
    const most = Math.max(naturalWidth, stage.clientWidth) * 4;
    large.style.width = `${Math.min(Math.max(before.width * factor, whole), most)}px`;
    const after = large.getBoundingClientRect(), grown = after.width / before.width;
    stage.scrollBy(after.left + (x - before.left) * grown - x, after.top + (y - before.top) * grown - y);
  }

  part(".in").onclick = () => zoom(STEP);
  part(".out").onclick = () => zoom(1 / STEP);
  part(".close").onclick = () => dialog.close();
  dialog.onclose = () => opener.focus({ preventScroll: true });
  stage.ondblclick = ({ x, y }) => zoom(STEP, x, y);
  stage.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(STEP ** Math.max(-1, Math.min(1, -event.deltaY / 50)), event.x, event.y);
  };
  // One pointer drags, and two pinch.
  stage.onpointerdown = (event) => {
    if (event.target === large || event.pointerType === "touch") pointers.set(event.pointerId, event);
  };
  stage.onpointerup = stage.onpointercancel = stage.onpointerleave = ({ pointerId }) => pointers.delete(pointerId);
  stage.onpointermove = (now) => {
    const last = pointers.get(now.pointerId);
    if (!last) return;
    pointers.set(now.pointerId, now);
    const other = [...pointers.values()].find((each) => each !== now);
    const gap = ({ x, y }) => Math.hypot(x - other.x, y - other.y) || 1;
    if (other) zoom(gap(now) / gap(last), other.x, other.y);
    else stage.scrollBy(last.x - now.x, last.y - now.y);
  };

  // The page's first listener: a key meant for an image must not answer or submit.
  addEventListener("keydown", (event) => {
    const { key } = event, [target] = event.composedPath();
    const opens = enlargeable.has(target) && (key === "Enter" || key === " ");
    if (!opens && !dialog.open) return;
    event.stopImmediatePropagation();
    if (opens) {
      event.preventDefault();
      if (!event.repeat) target.click();
    } else if (key === "Escape") {
      event.preventDefault(); // It would also close the practice behind.
      dialog.close();
    } else if (!event.ctrlKey && !event.metaKey) {
      if (key === "+" || key === "=") zoom(STEP);
      if (key === "-") zoom(1 / STEP);
    }
  }, true);

  function prepare(image) {
    image.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
    if (image.closest("a, button, label, [data-no-zoom]")) return;
    enlargeable.add(image);
    Object.assign(image, { tabIndex: 0, role: "button", ariaHasPopup: "dialog", onclick: () => open(image) });
    image.title ||= translate("Select the image to enlarge it");
  }

  function report(element) {
    // An item's Markdown may name an image that never existed.
    if (element.closest(".field .markdown") || element.nextElementSibling?.matches(".failed")) return;
    const line = Object.assign(document.createElement("p"), { className: "failed", role: "alert" });
    element.after(say(line, translate("This file did not load. Please return the task rather than guess.")));
  }

  return (root) => {
    for (const image of root.querySelectorAll("img[src]")) {
      if (image.matches(".picture")) image.alt = translate("The image to label");
      image.addEventListener("load", () => prepare(image));
      image.addEventListener("error", () => report(image));
      if (image.complete) (image.naturalWidth ? prepare : report)(image);
    }
    const players = [...root.querySelectorAll("audio, video")];
    for (const player of players) {
      player.addEventListener("play", () => players.forEach((other) => other === player || other.pause()));
      player.addEventListener("error", () => report(player));
      if (player.error) report(player);
    }
  };
})();
