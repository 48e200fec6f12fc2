// Shows the task as the form has it. Each version loads out of sight, so that it neither flickers
// nor takes the keyboard.
const editor = document.getElementById("editor"), preview = document.getElementById("preview");
let timer, versions = 0, isEdited = false;

function showPreview() {
  const version = ++versions, next = document.createElement("iframe");
  Object.assign(next, { name: `preview-${version}`, title: "The page that workers see", hidden: true, sandbox: preview.dataset.sandbox });
  preview.append(next);
  next.addEventListener("load", () => {
    if (version < versions) return next.remove();
    for (const earlier of [...preview.children]) if (earlier !== next) earlier.remove();
    next.hidden = false;
  });
  const action = editor.getAttribute("action");
  Object.assign(editor, { action: editor.dataset.preview, target: next.name }).submit();
  Object.assign(editor, { action, target: "" });
}

editor.addEventListener("input", () => {
  isEdited = true;
  clearTimeout(timer);
  timer = setTimeout(showPreview, 400);
});
editor.addEventListener("submit", () => {
  isEdited = false;
  clearTimeout(timer);
});
addEventListener("beforeunload", (event) => isEdited && event.preventDefault());
showPreview();
