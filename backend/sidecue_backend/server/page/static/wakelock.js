// Keeps the screen on. A phone whose screen locks stops showing cues, and may stop its microphone.

import { say } from "./common.js";
import { isHandheld } from "./inputs.js";

const REFUSED = "The screen may lock, and then cues stop. Turn off auto-lock or battery saver.";

export class WakeLock {
  #isWanted = false;
  #lock = null; // a promise of one, or of null

  constructor() {
    // A hidden page loses its lock, and one that was refused may be granted after a tap.
    for (const event of ["visibilitychange", "click"]) {
      document.addEventListener(event, () => this.#isWanted && this.hold());
    }
  }

  /** Safari grants it only soon after a tap, so call it before the first `await`. */
  async hold() {
    this.#isWanted = true;
    if (this.#lock || document.hidden) return;
    const asked = (this.#lock = navigator.wakeLock?.request().catch(() => null));
    const lock = await asked;
    if (asked !== this.#lock) return;
    say("may-lock", !lock && isHandheld ? REFUSED : "");
    if (lock) lock.onrelease = () => asked === this.#lock && (this.#lock = null);
    else this.#lock = null;
  }

  async release() {
    const held = this.#lock;
    [this.#isWanted, this.#lock] = [false, null];
    say("may-lock");
    (await held)?.release();
  }
}
