// The wearer's settings. The browser keeps those that they changed, and a hello brings them.

import { $, facts, say, tidyName } from "./common.js";
import { canVibrate } from "./signals.js";

const MOST_NAMES = 16;
const LONGEST_NAME = 64;
const NUMBERS = ["sensitivity", "cue_seconds"];
const FIELDS = [...NUMBERS, "text_size", "contrast", "palette"];

export class Settings {
  onChange = () => {}; // with the fields that the wearer has just changed
  #memory;
  #display;
  #form = $("settings");
  #switches = [...document.querySelectorAll("[data-switch]")];
  #drawn; // all the settings, as this tab last showed them
  #told; // and as the server last gave them

  constructor(memory, display) {
    this.#memory = memory;
    this.#display = display;
    $("no-vibration").hidden = canVibrate;
    $("names").oninput = () => $("names").setCustomValidity("");
    $("names").onchange = () => this.#readNames();
    this.#form.onsubmit = (event) => event.preventDefault();
    this.#form.onchange = ({ target }) => this.#read(target);
    for (const button of this.#form.querySelectorAll("[data-preset]")) {
      button.onclick = () => this.change(preset(button.dataset.preset));
    }
    for (const box of this.#switches) box.onchange = () => this.#switch(box.dataset.switch, box.checked);
    addEventListener("storage", () => this.#follow());
    this.#render();
  }

  /** Read afresh each time, since another tab may have changed them. */
  get chosen() {
    return this.#memory.get("settings") ?? {};
  }

  get all() {
    return { ...facts.presets.standard, ...this.chosen };
  }

  change(fields) {
    this.#keep(fields);
    this.onChange(fields);
  }

  /** What the server changes counts, such as a sensitivity that was accepted in the log. */
  adopt(settings) {
    const changed = differing(settings, this.#told ?? this.all);
    this.#told = settings;
    if (Object.keys(differing(changed, this.all)).length) this.#keep(changed);
  }

  /** A session from before a reload has older settings than the browser, so it is given these. */
  overrule(settings) {
    this.#told = settings;
    this.onChange(this.chosen);
  }

  #switch(name, isOn) {
    this.change(name === "learn_from_marks" ? { [name]: isOn, odds_shift: 0 } : { [name]: isOn });
  }

  #keep(fields) {
    this.#follow();
    this.#memory.set("settings", { ...this.chosen, ...fields });
    this.#render();
  }

  /** Takes up what another tab has changed. */
  #follow() {
    const changed = differing(this.all, this.#drawn);
    if (!Object.keys(changed).length) return;
    this.#render();
    this.onChange(changed);
  }

  #readNames() {
    const names = [...new Set($("names").value.split(/[,;，；、،]/).map(tidyName).filter(Boolean))];
    if (names.length <= MOST_NAMES && names.every((name) => name.length <= LONGEST_NAME)) {
      return this.change({ names });
    }
    $("names").setCustomValidity(`Give up to ${MOST_NAMES} names of up to ${LONGEST_NAME} letters.`);
    $("names").reportValidity();
  }

  #read(input) {
    const { name, value } = input;
    if (input.matches("td input")) {
      this.change({ cues: { ...this.all.cues, [name]: new FormData(this.#form).getAll(name) } });
    } else if (FIELDS.includes(name) && input.reportValidity()) {
      this.change({ [name]: NUMBERS.includes(name) ? Number(value) : value });
    }
  }

  #render() {
    const { all } = this;
    const changed = differing(all, this.#drawn ?? {});
    this.#drawn = all;
    const fill = (input, name, value) => {
      if (name in changed || input !== document.activeElement) input.value = value;
    };
    fill($("names"), "names", all.names.join(", "));
    for (const name of FIELDS) fill(this.#form.elements[name], name, all[name]);
    for (const box of this.#form.querySelectorAll("td input")) {
      box.checked = all.cues[box.name]?.includes(box.value);
    }
    for (const box of this.#switches) box.checked = all[box.dataset.switch];
    say("shift", all.odds_shift ? `So far, your marks make Sidecue give ${all.odds_shift > 0 ? "fewer" : "more"} cues.` : "");
    for (const button of this.#form.querySelectorAll("[data-preset]")) {
      const fields = Object.entries(preset(button.dataset.preset));
      button.setAttribute("aria-pressed", fields.every(([key, value]) => same(value, all[key])));
    }
    this.#display.setSettings(all);
  }
}

/** Names, colours and consents are not tastes, so a preset leaves them alone. */
function preset(name) {
  return Object.fromEntries(Object.entries(facts.presets[name]).filter(([key]) => !facts.keptByPresets.includes(key)));
}

function differing(settings, from) {
  return Object.fromEntries(Object.entries(settings).filter(([key, value]) => !same(value, from[key])));
}

/** Whatever the order of an object's keys. */
function same(one, other) {
  const keys = Object.keys({ ...one, ...other });
  return JSON.stringify(one, keys) === JSON.stringify(other, keys);
}
