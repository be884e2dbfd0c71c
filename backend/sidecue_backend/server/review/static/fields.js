// What a form holds, and what is left in it once it is saved.
//
// A control with data-json holds JSON, and a name such as players.Player1 nests. Buttons with
// aria-pressed are one choice, which a second press takes back.
"use strict";

const isEdit = (form) => form.dataset.api.startsWith("PATCH");
const isText = (control) => ["text", "textarea"].includes(control.type) && !("secret" in control.dataset);

function valueOf(control) {
  const text = control.type === "checkbox" ? control.checked : control.value;
  return "json" in control.dataset ? JSON.parse(text) : text;
}

function choiceOf(button) {
  if (!button?.name) return {};
  return { [button.name]: button.getAttribute("aria-pressed") === "true" ? null : valueOf(button) };
}

function shownChoice(form) {
  const button = form.querySelector("[aria-pressed=true]");
  return button ? { [button.name]: valueOf(button) } : {};
}

function showChoice(form, choice) {
  for (const button of form.querySelectorAll("[aria-pressed]")) {
    button.setAttribute("aria-pressed", choice[button.name] === valueOf(button));
  }
}

/** An edit leaves out the text that was not changed, which another tab may have changed since. */
function bodyOf(form, choice) {
  const body = { ...choice };
  for (const control of form.elements) {
    const isUntouched = isEdit(form) && isText(control) && control.value === control.defaultValue;
    const isUnchosen = control.type === "submit" || (control.type === "radio" && !control.checked);
    if (!control.name || isUntouched || isUnchosen) continue;
    const [outer, inner] = control.name.split(".");
    body[outer] = inner ? { ...body[outer], [inner]: valueOf(control) } : valueOf(control);
  }
  return body;
}

function typedIn(form) {
  const controls = [...form.elements].filter((control) => isText(control) || control.options);
  return new Map(controls.map((control) => [control, control.value]));
}

/** An edit now starts from what was sent, and any other form from nothing. Later typing stays. */
function settle(form, sent) {
  const later = [...typedIn(form)].filter(([control, value]) => value !== sent.get(control));
  for (const [control, value] of isEdit(form) ? sent : []) {
    if (isText(control)) control.defaultValue = value;
    else for (const option of control.options) option.defaultSelected = option.value === value;
  }
  form.reset();
  for (const [control, value] of later) {
    const runsOn = control.type === "textarea" && value.startsWith(sent.get(control));
    control.value = runsOn ? value.slice(sent.get(control).length).trimStart() : value;
  }
}
