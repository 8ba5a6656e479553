// Sends forms without leaving their page, so that an error or a trial run loses nothing.

import { announce, FETCH_HEADERS, poll } from "./live.js";
import { text, textAround } from "./texts.js";

/** @param {HTMLFormElement} form @param {string} message @param {boolean} [needsLogin] */
function showError(form, message, needsLogin) {
  const box = form.querySelector("[data-refusal]");
  if (!(box instanceof HTMLElement)) return;
  box.textContent = message;
  box.hidden = !message;
  if (!needsLogin) return;
  const next = encodeURIComponent(location.pathname + location.search);
  const link = Object.assign(document.createElement("a"), { href: `/login?next=${next}`, textContent: text("log-in") });
  box.replaceChildren(...textAround("session-ended", [link]));
}

/** @param {HTMLFormElement} form @param {string} name @param {string} value */
function setField(form, name, value) {
  form.querySelector(`input[name=${name}]`)?.setAttribute("value", value);
}

/** @param {HTMLFormElement} form */
const renewNonce = (form) => setField(form, "nonce", crypto.getRandomValues(new Uint32Array(4)).join("-"));

/**
 * Takes the CSRF token of the present session, which is a new one if the user has logged in again in
 * another tab. Returns whether the token has changed and the user has not.
 * @param {HTMLFormElement} form
 */
async function renewToken(form) {
  const page = new DOMParser().parseFromString(await (await fetch("/account")).text(), "text/html");
  /** @param {ParentNode} root */
  const token = (root) => root.querySelector("input[name=csrf]")?.getAttribute("value");
  /** @param {ParentNode} root */
  const user = (root) => root.querySelector(".who .me")?.textContent;
  const fresh = token(page);
  if (!fresh || fresh === token(form) || user(page) !== user(document)) return false;
  setField(form, "csrf", fresh);
  return true;
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function post(form, button) {
  const send = () => fetch(form.action, { method: "POST", body: new FormData(form, button), headers: FETCH_HEADERS });
  const response = await send();
  return response.status === 403 && (await renewToken(form)) ? send() : response;
}

/** @param {HTMLFormElement} form @param {HTMLElement | null} button @param {Element | null} container */
async function send(form, button, container) {
  showError(form, "");
  try {
    const response = await post(form, button);
    const address = response.headers.get("Location");
    if (!response.ok) showError(form, await response.text(), response.status === 401);
    else if (!address) {
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      document.querySelector("main")?.replaceChildren(...(page.querySelector("main")?.children ?? []));
    } else {
      // The nonce stays until an answer has come, so that a retry after a lost one does nothing twice.
      renewNonce(form);
      if (!container || !address.startsWith("/tasks/")) {
        form.dispatchEvent(new Event("sent"));
        return location.assign(address);
      }
      poll(container, `${address}/live`, () => container.querySelector(".verdict")?.scrollIntoView({ block: "nearest" }));
    }
  } catch {
    showError(form, text("not-sent"));
  }
  form.removeAttribute("aria-busy");
}

// Refuses files that are too large before they are sent.
document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.dataset.maxBytes)) return;
  const maxBytes = Number(target.dataset.maxBytes);
  const size = [...(target.files ?? [])].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > maxBytes ? text("too-large", { size: maxBytes / 2 ** 20 }) : "");
  if (size > maxBytes) target.reportValidity();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  const { confirm: question, inline, busy } = form.dataset;
  if (form.hasAttribute("aria-busy") || (question && !confirm(question))) return event.preventDefault();
  if (inline !== undefined || busy) form.setAttribute("aria-busy", "true");
  if (busy) announce(busy);
  if (inline !== undefined) {
    event.preventDefault();
    send(form, event.submitter, document.getElementById(inline));
  } else if (busy) {
    // The browser's own loading can be stopped, which no event tells of.
    setTimeout(() => form.removeAttribute("aria-busy"), 10000);
  }
});

// A page that comes back from the history is as it was left: busy, and with nonces that are used up.
addEventListener("pageshow", ({ persisted }) => {
  for (const form of document.forms) {
    form.removeAttribute("aria-busy");
    if (persisted) renewNonce(form);
  }
});
