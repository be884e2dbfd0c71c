// Sends the wearer's word on whose a voice is, and shows the server's answer where they asked.

import { $, say } from "./common.js";

const SHOWN_MS = 20_000;
const MOST_WAITING = 16;
const NOTES = ["cue-outcome", "people-outcome"];

export class Corrections {
  #link;
  #waiting = []; // { type, note, onDone }, oldest first
  #timers = {};

  constructor(link) {
    this.#link = link;
  }

  ask(request, note, onDone) {
    this.#link.send(request);
    this.#waiting = [...this.#waiting, { type: request.type, note, onDone }].slice(-MOST_WAITING);
    this.#say(note, "Not done yet. Waiting for Sidecue.");
    $(note).scrollIntoView({ block: "nearest" });
  }

  /** A request that was sent again after a cut is answered twice, and the first answer counts. */
  answer({ request, ok, text }) {
    const at = this.#waiting.findIndex(({ type }) => type === request);
    if (at < 0) return;
    const [{ note, onDone }] = this.#waiting.splice(at, 1);
    this.#say(note, text, ok);
    if (ok) onDone?.();
    this.#timers[note] = setTimeout(() => say(note), SHOWN_MS);
  }

  reset() {
    this.#waiting = [];
    for (const note of NOTES) this.#say(note);
  }

  #say(note, text, isGood = true) {
    clearTimeout(this.#timers[note]);
    say(note, text);
    $(note).classList.toggle("warn", !isGood);
  }
}
