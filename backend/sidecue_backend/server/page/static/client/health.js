// What a client tells the wearer of itself. It holds even when the server is gone.

const NO_AUDIO_SECONDS = 2;
const NO_ANSWER_SECONDS = 2.5; // the server sends a status twice a second

export class Health {
  isPaused = false;
  #soundAt;
  #messageAt;
  #serverSays = null;

  constructor(now) {
    this.#soundAt = this.#messageAt = now;
  }

  sound(pcm, now) {
    if (pcm.some((byte) => byte !== 0)) this.#soundAt = now;
  }

  message(now, state) {
    this.#messageAt = now;
    this.#serverSays = state ?? this.#serverSays;
  }

  loseLink() {
    this.#messageAt = -Infinity;
    this.#serverSays = null;
  }

  setPaused(isPaused, now) {
    this.isPaused = isPaused;
    this.#soundAt = now;
    this.#serverSays = null;
  }

  /** It is "listening" only once the server says so, and "starting" until then. */
  read(now, isBackedUp) {
    if (now - this.#messageAt > NO_ANSWER_SECONDS) return "disconnected";
    if (this.isPaused) return "paused";
    if (now - this.#soundAt > NO_AUDIO_SECONDS) return "no_audio";
    if (isBackedUp || this.#serverSays === "behind") return "behind";
    if (this.#serverSays === "listening") return "listening";
    // A state that a later release adds does not count as listening.
    return [null, "paused"].includes(this.#serverSays) ? "starting" : "no_audio";
  }
}
