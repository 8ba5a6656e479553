// The script that every page loads. It only enhances pages, which all work without it.

import "./forms.js";
import { startContestHeading } from "./contest.js";
import { keepDraft } from "./drafts.js";
import { startEditor } from "./editor.js";
import { announce, poll } from "./live.js";
import { startOrganiserPages } from "./organiser.js";
import { startReplays } from "./replay.js";
import { text } from "./texts.js";
import { showTimes } from "./times.js";

/** Copies the text of the pane that a button is in. @param {Element} button */
async function copy(button) {
  const pane = button.closest(".pane")?.querySelector("pre");
  if (!pane) return;
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(pane.textContent ?? "");
  } catch {
    // A site without TLS has no clipboard, but may still copy a selection.
    getSelection()?.selectAllChildren(pane);
    isCopied = document.execCommand("copy");
  }
  button.textContent = text(isCopied ? "copied" : "selected");
  announce(button.textContent);
  setTimeout(() => {
    button.textContent = text("copy");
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
