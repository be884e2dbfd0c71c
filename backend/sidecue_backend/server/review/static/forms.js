// Sends a form to the REST API, and then brings the page up to date.
//
//   data-api="POST /v1/notes"  where it goes
//   data-confirm="Sure?"       asked first
//   data-then="/page/{field}"  where to go afterwards, with fields of the answer
//   data-show="id"             an element to reveal, whose [data-field]s get the answer's fields
//   data-done="Saved."         what to say afterwards
//
// A control with data-json holds JSON, and a name such as players.Player1 nests.
"use strict";

const busy = new WeakSet();
let queue = Promise.resolve(); // one at a time, so that an older page never replaces a newer

function announce(text) {
  document.getElementById("announcer").textContent = text;
}

function submit(form, button) {
  if (busy.has(form) || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const body = bodyOf(form, button);
  busy.add(form);
  for (const earlier of document.querySelectorAll(".outcome")) earlier.remove();
  announce("");
  queue = queue
    .then(() => send(form, body))
    .catch((error) => say(form, error.message, "note danger"))
    .finally(() => busy.delete(form));
}

function bodyOf(form, button) {
  const body = {};
  for (const control of form.elements) {
    const isLeftOut = control.type === "submit" ? control !== button : control.type === "radio" && !control.checked;
    if (!control.name || isLeftOut) continue;
    const text = control.type === "checkbox" ? control.checked : control.value;
    const value = "json" in control.dataset ? JSON.parse(text) : text;
    const [outer, inner] = control.name.split(".");
    body[outer] = inner ? { ...body[outer], [inner]: value } : value;
  }
  return body;
}

async function send(form, body) {
  const { api, then, show, done } = form.dataset;
  const [method, path] = api.split(" ");
  const headers = { "Content-Type": "application/json" };
  const response = await reach(path, { method, headers, body: JSON.stringify(body) });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `Sidecue refused this (${response.status}).`);
  if (then) return location.assign(then.replace(/\{(\w+)\}/g, (_, field) => answer[field]));

  const section = form.closest("section, main");
  await refresh();
  form.reset();
  if (show) reveal(document.getElementById(show), answer);
  if (done && form.isConnected) say(form, done, "hint");
  else if (done) announce(done);
  if (document.activeElement === document.body) {
    section.tabIndex = -1; // what had the focus is gone
    section.focus();
  }
}

function reach(path, options) {
  return fetch(path, options).catch(() => {
    throw new Error("Sidecue cannot be reached. Check the connection, and try again.");
  });
}

async function refresh() {
  const response = await reach(location.href);
  if (!response.ok || response.redirected) return location.reload();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  document.title = fresh.title;
  patch(document.querySelector("main"), fresh.querySelector("main"));
}

function reveal(result, answer) {
  for (const element of result.querySelectorAll("[data-field]")) {
    element[element.tagName === "IMG" ? "src" : "value"] = answer[element.dataset.field];
  }
  result.querySelector("[data-copy]").textContent = "Copy";
  result.hidden = false;
  result.focus();
}

function say(form, text, style) {
  form.append(Object.assign(document.createElement("p"), { className: `outcome ${style}`, textContent: text }));
  announce(text);
}
