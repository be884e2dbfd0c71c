// Says that a bookmark or a mark is saved only once the link and the log have held after it.

import { say } from "./common.js";

const HELD_MS = 3000; // longer than a lost link takes to show
const SHOWN_MS = 20_000;
const SAVED = { bookmark: "Bookmarked.", mark: "Marked." };

export class Receipts {
  #waiting = []; // { what, wasSent }
  #isConnected = true;
  #isLogging = true;
  #timer;

  /** `what` is "bookmark" or "mark". */
  expect(what) {
    this.#waiting.push({ what, wasSent: false });
    say("unsaved");
    this.#watch();
  }

  setConnected(isConnected) {
    if (isConnected === this.#isConnected) return;
    this.#isConnected = isConnected;
    this.#watch();
  }

  setLogging(isLogging) {
    this.#isLogging = isLogging;
    this.#watch();
  }

  /** The session is over. What was sent just before the wearer ended it is ahead of the end. */
  close({ isEndedByWearer }) {
    const lost = isEndedByWearer && this.#isConnected && this.#isLogging ? [] : this.#waiting;
    if (lost.length) {
      const fate = isEndedByWearer || lost.some(({ wasSent }) => wasSent) ? "may not have been" : "could not be";
      say("unsaved", `Your last ${this.#names()} ${fate} saved in your log.`);
    }
    [this.#waiting, this.#isLogging] = [[], true];
    clearTimeout(this.#timer);
    say("done");
  }

  #watch() {
    if (!this.#waiting.length) return;
    clearTimeout(this.#timer);
    for (const each of this.#waiting) each.wasSent ||= this.#isConnected;
    if (!this.#isConnected || !this.#isLogging) {
      return say("done", `Not saved yet: your ${this.#names()}. Sidecue keeps trying.`);
    }
    say("done", `Saving your ${this.#names()}…`);
    this.#timer = setTimeout(() => {
      say("done", SAVED[this.#waiting.splice(0).at(-1).what]);
      this.#timer = setTimeout(() => say("done"), SHOWN_MS);
    }, HELD_MS);
  }

  #names() {
    const counts = Object.keys(SAVED).map((what) => [what, this.#waiting.filter((each) => each.what === what).length]);
    return counts.filter(([, n]) => n).map(([what, n]) => (n > 1 ? `${n} ${what}s` : what)).join(" and ");
  }
}
