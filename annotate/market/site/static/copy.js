// Browsers offer the clipboard only to secure pages. Elsewhere, one click selects the text.
const copy = document.getElementById("copy");
copy.hidden = !navigator.clipboard;
copy.addEventListener("click", async () => {
  await navigator.clipboard.writeText(document.querySelector(".code").textContent);
  copy.textContent = copy.dataset.done;
});
