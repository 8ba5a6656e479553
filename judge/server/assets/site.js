// The script that every page loads. It only enhances pages, which all work without it.

import "./forms.js";
import { startContestHeading } from "./contest.js";
import { keepDraft } from "./drafts.js";
import { startEditor } from "./editor.js";
import { announce, poll } from "./live.js";
import { startOrganiserPages } from "./organiser.js";
import { startReplays } from "./replay.js";
import { showTimes } from "./times.js";

/** Copies the text of the pane that a button is in. @param {Element} button */
async function copy(button) {
  const text = button.closest(".pane")?.querySelector("pre");
  if (!text) return;
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(text.textContent ?? "");
  } catch {
    // A site without TLS has no clipboard, but may still copy a selection.
    getSelection()?.selectAllChildren(text);
    isCopied = document.execCommand("copy");
  }
  button.textContent = isCopied ? "Copied" : "Selected";
  announce(button.textContent);
  setTimeout(() => {
    button.textContent = "Copy";
    announce("");
  }, 1500);
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.matches("[data-copy]")) copy(target);
});

startEditor();
startContestHeading();
for (const form of document.forms) if (form.dataset.draft) keepDraft(form);
startOrganiserPages();
startReplays(document);
showTimes(document);
setInterval(() => showTimes(document), 15000);
for (const container of document.querySelectorAll("[data-live]")) {
  poll(container, container.firstElementChild?.getAttribute("data-poll"));
}
