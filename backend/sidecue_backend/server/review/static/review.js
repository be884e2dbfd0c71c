// The small helps of every review page.
"use strict";

tellClock();
document.addEventListener("submit", (event) => {
  if (event.target.dataset.api) {
    event.preventDefault();
    submit(event.target, event.submitter);
  }
});
document.addEventListener("click", (event) => {
  // The second half of a double click is no new press, whatever has come under the pointer.
  if (event.detail > 1 && event.target.closest("[data-api] button")) event.preventDefault();
  if (event.target.closest("[data-print]")) print();
  if (event.target.closest("[data-copy]")) copy(event.target.closest("[data-result]"));
  if (event.target.closest(".lane")) jump(event.target.closest(".lane"), event.clientX);
});
document.addEventListener("input", ({ target }) => {
  if (target.closest("[data-new-password]")) checkPassword(target.closest("[data-new-password]"));
});
document.addEventListener("reset", ({ target }) => {
  for (const secret of target.querySelectorAll("[data-secret]")) secret.type = "password";
});
// Autofill lays the page out again for each text field, so a moment gets its own only when opened.
document.addEventListener("toggle", ({ target }) => {
  const template = target.matches("[data-lazy]") && target.querySelector("template");
  if (template) template.replaceWith(template.content);
}, true);

/** The server writes times in the reader's zone, and needs to be told it. */
function tellClock() {
  const { timeZone, hour12 } = new Intl.DateTimeFormat([], { hour: "numeric" }).resolvedOptions();
  const wanted = [`sidecue_zone=${timeZone}`, `sidecue_hours=${hour12 ? 12 : 24}`];
  const isTold = () => wanted.every((cookie) => document.cookie.split("; ").includes(cookie));
  if (isTold()) return;
  for (const cookie of wanted) document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
  if (isTold() && "signedIn" in document.documentElement.dataset) location.reload();
}

function checkPassword(fields) {
  const [chosen, again, shown] = fields.querySelectorAll("input");
  chosen.type = again.type = shown.checked ? "text" : "password";
  again.setCustomValidity(!again.value || again.value === chosen.value ? "" : "The two passwords differ.");
}

async function copy(result) {
  const field = result.querySelector("input");
  field.select(); // without TLS there is no clipboard to write to, and people copy it themselves
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  result.querySelector("[data-copy]").textContent = "Copied";
  announce("Copied.");
}

/** A press on the timeline goes to the nearest moment in the list. */
function jump(lane, x) {
  const { left, width } = lane.getBoundingClientRect();
  const time = ((x - left) / width) * lane.parentElement.dataset.seconds;
  const distance = (moment) => Math.abs(moment.dataset.time - time);
  const moments = [...document.querySelectorAll("[data-time]")];
  moments.sort((a, b) => distance(a) - distance(b))[0]?.focus();
}
