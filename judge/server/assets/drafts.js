// Keeps what is typed into a form in this browser, so that no reload, Back, second tab or ended
// session loses it. The form's `data-draft` names the draft. Its fields are those with a
// `data-draft-field`.

import { text } from "./texts.js";

/** The value of a key, or null. Storage may be switched off. @param {string} key */
export function loadItem(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** Stores a value, or removes it, and returns whether that worked. @param {string} key @param {string | null} value */
export function storeItem(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

/** The names that follow `prefix` in the stored keys. @param {string} prefix */
export function namesBelow(prefix) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}

/** @param {HTMLFormElement} form */
function fieldsOf(form) {
  const fields = [...form.querySelectorAll("[data-draft-field]")];
  return fields.filter((field) => field instanceof HTMLTextAreaElement || field instanceof HTMLSelectElement);
}

/** @param {HTMLFormElement} form @param {{name: string}} field */
const keyOf = (form, field) => `${form.dataset.draft}/${field.name}`;

/** Forgets a form's draft, once the server has its contents. @param {HTMLFormElement} form */
export function discardDraft(form) {
  for (const field of fieldsOf(form)) storeItem(keyOf(form, field), null);
}

/** Restores a form's draft, and from then on keeps the two equal. @param {HTMLFormElement} form */
export function keepDraft(form) {
  const fields = fieldsOf(form);
  /** The fields whose newest text is only in this page. */
  const unsaved = new Set();
  /** @param {string} selector @param {boolean} isShown */
  const show = (selector, isShown) => form.querySelector(selector)?.toggleAttribute("hidden", !isShown);

  // Every change is saved at once, so the stored text is the newest of any tab's.
  const restore = () => {
    for (const field of fields.filter((field) => !unsaved.has(field))) {
      const stored = loadItem(keyOf(form, field));
      const isPossible = !(field instanceof HTMLSelectElement) || [...field.options].some(({ value }) => value === stored);
      if (stored !== null && isPossible && stored !== field.value && !field.dataset.overridden) field.value = stored;
      if (stored && field.matches("textarea")) field.closest("details")?.setAttribute("open", "");
    }
    const isEdited = fields.some((field) => field instanceof HTMLTextAreaElement && field.value !== field.defaultValue);
    show("[data-draft-restored]", isEdited);
  };
  // A form that comes back with an error has what was sent, which is newer.
  if (!("draftSent" in form.dataset)) restore();
  addEventListener("storage", restore);
  addEventListener("pageshow", ({ persisted }) => persisted && restore());
  document.addEventListener("resume", restore);

  for (const field of fields) {
    field.addEventListener(field.matches("select") ? "change" : "input", () => {
      if (field.dataset.overridden) return;
      if (storeItem(keyOf(form, field), field.value)) unsaved.delete(field);
      else unsaved.add(field);
      show("[data-draft-failed]", unsaved.size > 0);
    });
  }
  form.querySelector("[data-draft-reset]")?.addEventListener("click", () => {
    if (!confirm(text("discard"))) return;
    discardDraft(form);
    form.reset();
    restore();
  });
  addEventListener("beforeunload", (event) => {
    if (unsaved.size > 0 && !form.hasAttribute("aria-busy")) event.preventDefault();
  });
}
