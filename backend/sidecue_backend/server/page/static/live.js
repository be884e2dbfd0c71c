// Beneath the cue, by choice: who is speaking now, and captions. Each has a place that never moves.

import { $, DIRECTIONS, WEARER } from "./common.js";

const LINGER_MS = 700; // so that a breath between two sentences does not make the name blink

export class Live {
  onChange = () => {}; // the subscriptions have changed
  #memory;
  #display;
  #boxes = [...document.querySelectorAll("[data-subscribe]")];
  #isListening = false;
  #speakers = {}; // by row
  #timers = {};

  constructor(memory, display) {
    this.#memory = memory;
    this.#display = display;
    for (const box of this.#boxes) {
      box.onchange = () => {
        const others = this.subscriptions.filter((each) => each !== box.dataset.subscribe);
        memory.set("subscribe", box.checked ? [...others, box.dataset.subscribe] : others);
        this.#render();
      };
    }
    addEventListener("storage", ({ key }) => key?.endsWith("subscribe") && this.#render());
    new ResizeObserver(() => this.#showEnd()).observe($("caption-text"));
    this.#render();
  }

  get subscriptions() {
    return this.#memory.get("subscribe") ?? [];
  }

  /** While Sidecue is behind, deaf or cut off, it does not know who is speaking. */
  setState(state) {
    this.#isListening = state === "listening";
    if (!this.#isListening) this.#fill("speaking");
    if (["paused", "stopped"].includes(state)) this.clear();
  }

  clear() {
    for (const row of ["speaking", "caption"]) this.#fill(row);
  }

  speaking({ speaker, text, direction }) {
    if (!text) this.#clearAfter("speaking", LINGER_MS);
    else if (this.#isListening) this.#fill("speaking", { speaker, name: text, direction });
  }

  caption(caption) {
    this.#fill("caption", caption);
    this.#clearAfter("caption", caption.seconds * 1000);
  }

  merge({ from, into }) {
    for (const [row, speaker] of Object.entries(this.#speakers)) {
      if (speaker === from && into === WEARER) this.#fill(row);
    }
  }

  #clearAfter(row, milliseconds) {
    clearTimeout(this.#timers[row]);
    this.#timers[row] = setTimeout(() => this.#fill(row), milliseconds);
  }

  #fill(row, { speaker, name = "", direction, text = "", final = true } = {}) {
    clearTimeout(this.#timers[row]);
    this.#speakers[row] = speaker;
    const who = $(row).querySelector(".who");
    who.style.color = this.#display.colourOf(speaker);
    who.querySelector("bdi").textContent = name;
    who.querySelector(".side").textContent = DIRECTIONS[direction] ?? "";
    if (row !== "caption") return;
    $("caption-text").textContent = final ? text : `${text}\u00a0…`;
    this.#showEnd();
  }

  #showEnd() {
    $("caption-text").scrollTop = $("caption-text").scrollHeight;
  }

  #render() {
    for (const box of this.#boxes) {
      const row = box.dataset.subscribe;
      box.checked = this.subscriptions.includes(row);
      $(row).hidden = !box.checked;
      if (!box.checked) this.#fill(row);
    }
    this.onChange();
  }
}
