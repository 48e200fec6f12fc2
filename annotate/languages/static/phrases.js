// Translates a page's own controls, by the first set of phrases that the page was given.
window.annotateLanguage ??= (() => {
  const given = JSON.parse(document.getElementById("annotate-phrases")?.textContent ?? "{}");
  const { code = "en", direction = "ltr", phrases = {} } = given;
  const number = new Intl.NumberFormat(code, { numberingSystem: "latn" });
  const shown = (value) => (typeof value === "number" ? number.format(value) : value);

  const translate = (phrase, values = {}) =>
    (Object.hasOwn(phrases, phrase) ? phrases[phrase] : phrase).replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));

  // A control's language may differ from that of the task around it.
  const say = (element, text) => Object.assign(element, { textContent: text, lang: code, dir: direction });

  function translateMarked(root) {
    for (const element of root.querySelectorAll("[data-phrase]")) say(element, translate(element.dataset.phrase));
  }
  addEventListener("DOMContentLoaded", () => translateMarked(document));
  return { code, direction, translate, say, translateMarked };
})();
