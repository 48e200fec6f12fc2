addEventListener("DOMContentLoaded", () => {
  let arrowKey;
  addEventListener("keydown", ({ key, target }) => { arrowKey = key.startsWith("Arrow") && target.type === "radio" });
  for (const name of ["keyup", "pointerdown"]) addEventListener(name, () => { arrowKey = false });

  // A mouse points at an option only by moving: not by resting, or trembling, as the page scrolls.
  let mouse, rest;
  addEventListener("pointermove", (event) => {
    mouse = event;
    if (rest && Math.hypot(mouse.x - rest.x, mouse.y - rest.y) > 8) rest = null;
  }, true);
  addEventListener("scroll", () => { rest = mouse });

  // No shortcut begins another, and on a numbered scale each option's key is its number.
  function shortcuts(labels) {
    const numbers = labels.map((text) => text.replace("−", "-").match(/^(-?\d|\d\d)(?=$|[\s:)])/)?.[1]);
    const given = numbers.filter(Boolean);
    let codes = labels.map((_, i) => String(i + 1));
    if (given.length > 1 && new Set(given).size === given.length && labels.length - given.length < 27) {
      let letter = 10;
      codes = numbers.map((number) => number ?? (letter++).toString(36));
    }
    if (codes.length === 10 && codes[9] === "10" && !codes.includes("0")) codes[9] = "0";
    const width = Math.max(...codes.map((code) => code.replace("-", "").length));
    return codes.map((code) => /^\d/.test(code) ? code.padStart(width, "0") : code);
  }

  for (const step of document.querySelectorAll(".question:has([type=radio][name])")) {
    const radios = [...step.querySelectorAll("[type=radio]")], blank = step.querySelector(".blank");
    const texts = radios.map((radio) => radio.closest("label")?.textContent.trim() ?? radio.value);
    const codes = shortcuts(texts);
    let typed = "", last;
    function type(text) {
      typed = text;
      radios.forEach((radio, i) => radio.parentNode.classList.toggle("typed", text !== "" && codes[i].startsWith(text)));
    }
    function answered() {
      type("");
      step.dispatchEvent(new Event("answered"));
    }
    function fill(pointed) {
      for (const each of radios) each.parentNode.classList.toggle("pointed", each === pointed);
      const radio = step.querySelector(":checked") ?? pointed;
      if (blank) blank.textContent = radio?.matches("[data-abstain]") ? "?" : texts[radios.indexOf(radio)] ?? "___";
      blank?.classList.toggle("filled", Boolean(radio?.checked));
    }
    radios.forEach((radio, i) => {
      if (codes[i] !== texts[i]) radio.after(Object.assign(document.createElement("kbd"), { textContent: codes[i], ariaHidden: true }));
      radio.parentNode.onpointermove = (event) => { if (event.pointerType === "mouse" && !rest) fill(radio) };
      radio.parentNode.onpointerleave = () => fill();
      // A click by a script restores a draft, which is no reason to move on.
      radio.onclick = ({ isTrusted }) => {
        // An optional answer is taken back by choosing it again.
        if (isTrusted && !arrowKey && radio === last && "optional" in radio.dataset) {
          radio.checked = false;
          radio.dispatchEvent(new Event("change", { bubbles: true }));
        } else if (isTrusted && !arrowKey) answered();
        last = radio.checked && radio;
      };
    });
    step.addEventListener("focusout", () => type(""));
    for (const name of ["change", "pageshow"]) addEventListener(name, () => fill(), true);
    step.shortcut = ({ key, code }) => {
      // Some layouts need Shift for digits, so the key's place counts too.
      const text = typed + (/^[\da-z]$/i.test(key) ? key.toLowerCase() : code.match(/^Digit(\d)/)?.[1] ?? key);
      const fit = codes.findIndex((each) => each.startsWith(text));
      if (codes[fit] === text) return () => { radios[fit].click(); answered() };
      if (fit >= 0) return () => type(text);
      if (typed && key !== "Shift") return () => type("");
    };
  }
});
