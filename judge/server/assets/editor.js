// Makes the textarea for a solution pleasant to type in, and connects it to its files and drafts.

import { discardDraft, loadItem, namesBelow, storeItem } from "./drafts.js";
import { text, textAround } from "./texts.js";

const INDENT = "    ";

/** Replaces the selection. Only the old `execCommand` keeps it undoable. @param {HTMLTextAreaElement} area @param {string} typed */
function type(area, typed) {
  if (document.execCommand(typed ? "insertText" : "delete", false, typed)) return;
  area.setRangeText(typed, area.selectionStart, area.selectionEnd, "end");
  area.dispatchEvent(new Event("input"));
}

/** @param {HTMLTextAreaElement} area */
const lineStart = (area) => area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;

/** Moves the selected lines in or out. @param {HTMLTextAreaElement} area @param {boolean} outwards */
function indent(area, outwards) {
  const { selectionStart: start, selectionEnd: end, value } = area;
  if (start === end && !outwards) return type(area, INDENT);
  const first = lineStart(area);
  const last = `${value}\n`.indexOf("\n", Math.max(start, end - 1));
  const lines = value.slice(first, last);
  const moved = outwards ? lines.replace(/^( {1,4}|\t)/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
  if (moved === lines) return;
  area.setSelectionRange(first, last);
  type(area, moved);
  const caret = Math.max(first, start + moved.length - lines.length);
  if (start === end) area.setSelectionRange(caret, caret);
  else area.setSelectionRange(first, first + moved.length);
}

/** @param {HTMLFormElement} form @param {HTMLTextAreaElement} area */
function bindKeys(form, area) {
  let isLeaving = false;
  area.addEventListener("blur", () => {
    isLeaving = false;
  });
  area.addEventListener("keydown", (event) => {
    if (event.isComposing || event.key === "Shift") return;
    const wasLeaving = isLeaving;
    isLeaving = event.key === "Escape";
    const isCommand = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && isCommand) form.requestSubmit(document.getElementById("submit"));
    else if (event.key === "Tab" && !wasLeaving && !isCommand && !event.altKey) indent(area, event.shiftKey);
    else if (event.key === "Enter") {
      const margin = /^[ \t]*/.exec(area.value.slice(lineStart(area), area.selectionStart))?.[0];
      if (!margin) return;
      type(area, `\n${margin}`);
    } else return;
    event.preventDefault();
  });
  area.setAttribute("aria-describedby", "keys");
}

/** Starts a new solution in the language that the user chose last. @param {HTMLFormElement} form @param {HTMLTextAreaElement} area @param {HTMLSelectElement} menu */
function rememberLanguage(form, area, menu) {
  const key = `judge/${form.dataset.user}/language`;
  const usual = loadItem(key);
  const isNew = !area.value && menu.value !== "output";
  if (isNew && [...menu.options].some((option) => option.value === usual)) menu.value = usual ?? "";
  const save = () => {
    if (menu.dataset.overridden) return;
    storeItem(`${form.dataset.draft}/language`, menu.value);
    if (menu.value !== "output") storeItem(key, menu.value);
  };
  area.addEventListener("input", save);
  menu.addEventListener("change", save);
}

/** Links to the problem's other drafts: the main one, and edits of earlier programs. @param {HTMLFormElement} form */
function listDrafts(form) {
  const list = document.getElementById("drafts");
  const main = `judge/${form.dataset.user}/${form.dataset.problem}`;
  const links = namesBelow(`${main}/`).flatMap((name) => {
    const [, origin, kind, id] = /^(?:((submission|task)=(\d+))\/)?source$/.exec(name) ?? [];
    const draft = origin ? `${main}/${origin}` : main;
    if (!name.endsWith("source") || draft === form.dataset.draft || !loadItem(`${draft}/source`)) return [];
    const textContent = text(`${kind ?? "main"}-draft`, { id });
    return Object.assign(document.createElement("a"), { href: form.action + (origin ? `?${origin}` : ""), textContent });
  });
  const separated = links.flatMap((link, index) => (index > 0 ? [", ", link] : [link]));
  list?.replaceChildren(...textAround("also-kept", separated));
  list?.toggleAttribute("hidden", links.length === 0);
}

/** Shows the language that chosen files are in, and a way back to the editor. @param {HTMLFormElement} form @param {HTMLTextAreaElement} area @param {HTMLInputElement} chooser @param {HTMLSelectElement} menu */
function watchFiles(form, area, chooser, menu) {
  const clearButton = document.getElementById("clear-files");
  const update = () => {
    const extensions = [...(chooser.files ?? [])].map((file) => file.name.split(".").at(-1));
    /** @param {string} list @returns {(option: HTMLOptionElement) => boolean | undefined} */
    const fits = (list) => (option) => option.dataset[list]?.split(" ").some((extension) => extensions.includes(extension));
    // While files are chosen, `overridden` holds the language of the editor's own text.
    if (extensions.length > 0) {
      menu.dataset.overridden ||= menu.value;
      const fitting = [...menu.selectedOptions].find(fits("extensions")) ?? [...menu.options].find(fits("defaultFor"));
      menu.value = fitting?.value ?? menu.value;
    } else if (menu.dataset.overridden) {
      menu.value = menu.dataset.overridden;
      delete menu.dataset.overridden;
    }
    if (clearButton) clearButton.hidden = extensions.length === 0;
  };
  const clear = () => {
    if (!chooser.files?.length) return;
    chooser.value = "";
    chooser.dispatchEvent(new Event("change", { bubbles: true }));
  };
  chooser.addEventListener("change", update);
  // Going back in the history may bring a choice back too.
  addEventListener("pageshow", update);
  // Whoever types means to send what they type.
  area.addEventListener("input", clear);
  form.addEventListener("sent", () => {
    // The edits of an earlier program are now a submission of their own. The main draft stays.
    if (!chooser.files?.length && form.dataset.draft?.includes("=")) discardDraft(form);
    clear();
  });
  clearButton?.addEventListener("click", () => {
    clear();
    area.focus();
  });
}

/** Sets up the page's editor, if it has one. */
export function startEditor() {
  const [form, area, menu, chooser] = ["editor", "source", "language", "files"].map((id) => document.getElementById(id));
  if (!(form instanceof HTMLFormElement && area instanceof HTMLTextAreaElement)) return;
  if (!(menu instanceof HTMLSelectElement && chooser instanceof HTMLInputElement)) return;
  bindKeys(form, area);
  watchFiles(form, area, chooser, menu);
  rememberLanguage(form, area, menu);
  addEventListener("pageshow", () => listDrafts(form));
}
