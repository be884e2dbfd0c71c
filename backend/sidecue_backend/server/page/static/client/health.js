// What a client tells the wearer of itself. It holds even when the server is gone.

const NO_AUDIO_SECONDS = 2;
const NO_ANSWER_SECONDS = 2.5; // the server sends a status twice a second
const BEHIND_SECONDS = 2;
const CAUGHT_UP_SECONDS = 1.5; // less, so that a lag near the limit does not make the display flicker

/** How far the server's hearing trails the microphone. To the server, sound that is always late looks punctual. */
class Lag {
  isBehind = false;
  #start = -Infinity; // of the sound that has run without a break
  #end = -Infinity;

  /** After a pause or a cut, earlier sound is not waited for. */
  restart() {
    this.isBehind = false;
    this.#end = -Infinity;
  }

  sound(start, end) {
    if (start - this.#end > NO_AUDIO_SECONDS) this.#start = start;
    this.#end = end;
  }

  status(heardUntil) {
    const limit = this.isBehind ? CAUGHT_UP_SECONDS : BEHIND_SECONDS;
    this.isBehind = this.#end - Math.max(this.#start, heardUntil) > limit;
  }
}

export class Health {
  isPaused = false;
  lag = new Lag();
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
    this.lag.restart();
    this.#soundAt = now;
    this.#serverSays = null;
  }

  /** It is "listening" only once the server says so, and "starting" until then. */
  read(now, unsentSeconds) {
    if (now - this.#messageAt > NO_ANSWER_SECONDS) return "disconnected";
    if (this.isPaused) return "paused";
    if (now - this.#soundAt > NO_AUDIO_SECONDS) return "no_audio";
    if (unsentSeconds > BEHIND_SECONDS || this.lag.isBehind || this.#serverSays === "behind") return "behind";
    if (this.#serverSays === "listening") return "listening";
    // A state that a later release adds does not count as listening.
    return [null, "paused"].includes(this.#serverSays) ? "starting" : "no_audio";
  }
}
