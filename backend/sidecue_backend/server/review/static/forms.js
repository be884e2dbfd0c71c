// Sends a form to the REST API, and then brings the page up to date.
//
//   data-api="POST /v1/notes"  where it goes
//   data-confirm="Sure?"       asked first
//   data-then="/page/{field}"  where to go afterwards, with fields of the answer
//   data-show="id"             an element to reveal, whose [data-field]s get the answer's fields
//   data-done="Saved."         what to say afterwards
//   data-refresh="a=b"         what to add to the query of the page that is fetched afterwards
//   data-retry                 after a try that got no answer, the next one says `is_retry`
//   data-or="401"              a status that means there was nothing left to do
//
// A DELETE inside a [data-row] leaves that row in place, with what was done in it.
"use strict";

const UNREACHED = "Sidecue did not answer. Check the connection, and try again.";
const OUTDATED = "The rest of this page is out of date until you load it again.";

const runs = new Map(); // by form, while it is being sent: { body, next }
const unanswered = new WeakSet();
const pageAddress = new URL(location.href);
let presses = 0;
let isOutdated = false;

// A press that still waits behind an earlier one must not be lost with the page.
addEventListener("pagehide", () => {
  for (const [form, { next }] of runs) if (next) request(form, bodyOf(form, next));
});

function announce(text) {
  document.getElementById("announcer").textContent = text;
}

/** Forms do not wait for each other. Within one, the newest press follows the one under way. */
async function submit(form, button) {
  const [choice, before] = [choiceOf(button), shownChoice(form)];
  const run = runs.get(form);
  if (!run && form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  presses += 1;
  showChoice(form, choice);
  if (run) {
    run.next = JSON.stringify(bodyOf(form, choice)) === JSON.stringify(run.body) ? null : choice;
    return;
  }
  for (const old of document.querySelectorAll(".outcome")) {
    if (form.contains(old) || !old.matches(".danger")) old.remove();
  }
  announce("");
  const section = form.closest("section, main");
  await sendAll(form, choice, before);
  if (!isOutdated || runs.size) return;
  await refresh().catch(() => say(form.isConnected ? form : section, OUTDATED, "note warn"));
  if (document.activeElement === document.body) {
    section.tabIndex = -1; // what had the focus is gone
    section.focus({ preventScroll: true });
  }
}

async function sendAll(form, choice, saved) {
  const run = { next: choice };
  runs.set(form, run);
  try {
    while (run.next && form.checkValidity()) {
      [choice, run.next] = [run.next, null];
      run.body = bodyOf(form, choice);
      await send(form, run.body);
      saved = choice;
    }
  } catch (error) {
    showChoice(form, saved);
    say(form, error.message, "note danger").append(...(error.isSignedOut ? signInAdvice() : []));
  }
  runs.delete(form);
}

function request(form, body) {
  const [method, path] = form.dataset.api.split(" ");
  const retry = "retry" in form.dataset && unanswered.has(form) ? { is_retry: true } : {};
  const headers = { "Content-Type": "application/json" };
  return fetch(path, { method, headers, body: JSON.stringify({ ...body, ...retry }), keepalive: true });
}

async function send(form, body) {
  const { api, then, show, done, or } = form.dataset;
  const typed = typedIn(form);
  let response, answer;
  try {
    response = await request(form, body);
    answer = response.headers.get("Content-Type")?.includes("json") ? await response.text() : "";
  } catch {
    unanswered.add(form);
    throw new Error(UNREACHED);
  }
  answer = JSON.parse(answer || "{}");
  if (!response.ok && response.status !== Number(or)) throw refusal(response, answer);
  unanswered.delete(form);
  if (then) return location.assign(then.replace(/\{(\w+)\}/g, (_, field) => answer[field]));

  isOutdated = true;
  for (const pair of new URLSearchParams(form.dataset.refresh)) pageAddress.searchParams.append(...pair);
  settle(form, typed);
  if (show) reveal(document.getElementById(show), answer);
  const row = api.startsWith("DELETE") && form.closest("[data-row]");
  if (row) retire(row, done);
  else if (done) say(form, done, "hint");
}

function refusal({ status }, { detail }) {
  const isSignedOut = status === 401 && "signedIn" in document.documentElement.dataset;
  const text = isSignedOut ? "Your sign-in has ended, so this was not done." : detail;
  return Object.assign(new Error(text ?? `Sidecue refused this (${status}).`), { isSignedOut });
}

function signInAdvice() {
  const link = { href: "/review/sign-in", target: "_blank", textContent: "Sign in again, in a new tab" };
  return [" ", Object.assign(document.createElement("a"), link), ". Then come back, and try once more."];
}

async function refresh() {
  const asked = presses;
  const response = await fetch(pageAddress);
  if (response.status === 404) return location.reload(); // the change took away what the page was of
  if (!response.ok || response.redirected) throw new Error(OUTDATED);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (asked !== presses) return; // it is older than a press, which brings a refresh of its own
  isOutdated = false;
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

/** It keeps its size, or the next row's button would move under a second click. */
function retire(row, text) {
  row.style.minHeight = `${row.offsetHeight}px`;
  Object.assign(row, { textContent: text, tabIndex: -1 }).dataset.kept = "";
  row.focus({ preventScroll: true });
  announce(text);
}

function say(place, text, style) {
  const outcome = Object.assign(document.createElement("p"), { className: `outcome ${style}`, textContent: text });
  outcome.dataset.kept = "";
  for (const old of place.querySelectorAll(".outcome")) if (old.textContent === text) old.remove();
  place.append(outcome);
  announce(text);
  return outcome;
}
