// One wearer's stream. It reconnects and resumes by itself, and every buffer is bounded.

import { Backlog } from "./backlog.js";
import { Health } from "./health.js";
import * as protocol from "./protocol.js";

const RETRIED = ["busy", "restarting", "internal", "no_session"];
const HANDLED = "ready settings turn cue suggestion recap merge people logging error".split(" ");
const RETRY_SECONDS = [0.1, 0.2, 0.5, 1]; // and the last from then on
const STEADY_SECONDS = 5; // after a link that held this long, the first retry is quick again
const DEAD_SECONDS = 4; // of silence from the server
const LAST_WORD_SECONDS = 5; // how long an ending may take
const BEHIND_SECONDS = 2;
const BUFFERED_BYTES = 2 ** 17; // past this, sound waits in the backlog, where old sound is dropped
// The system's buffers hide a slow link, so frames also stop when the server has not heard this far.
const FRAME_LAG_SECONDS = 1.5;
const TICK_MS = 100;

/**
 * `clock()` gives the page's time in seconds, which media carries too, and `hello()` the fields of a
 * hello as they now stand. `earlier` is the `place` of a session to resume. `on` has a handler for
 * each type of server message that matters, for `state`, and for `refused`, which is final.
 */
export class Client {
  state = null;
  #clock;
  #hello;
  #on;
  #health;
  #backlog = new Backlog();
  #socket = null;
  #isReady = false;
  #key;
  #lastSeq; // of the newest numbered message. The server sends later ones again after a cut
  #origin; // the page's time at which the session's clock read 0
  #heardUntil = 0;
  #answeredAt;
  #dialledAt;
  #failures = 0;
  #dialAt;
  #closeAt = Infinity;
  #timer;

  constructor({ clock, hello, on, earlier }) {
    this.#clock = clock;
    this.#hello = hello;
    this.#on = on;
    this.#health = new Health(clock());
    this.#key = earlier?.key;
    this.#lastSeq = protocol.NO_RESEND; // an earlier page has shown what it was sent
    this.#origin = clock() - (earlier ? Math.max(0, Date.now() - earlier.began) / 1000 : 0);
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
    this.#dial();
  }

  /** The session's capture clock. */
  now() {
    return this.#clock() - this.#origin;
  }

  get place() {
    return { key: this.#key, began: Date.now() - this.now() * 1000 };
  }

  get isPaused() {
    return this.#health.isPaused;
  }

  get takesFrame() {
    const isKeptUp = this.#clock() - this.#heardUntil < FRAME_LAG_SECONDS;
    const isIdle = this.#isReady && !this.#socket.bufferedAmount && !this.#backlog.unsentSeconds;
    return isIdle && isKeptUp && this.#takesMedia;
  }

  get #takesMedia() {
    return !this.isPaused && this.#closeAt === Infinity;
  }

  /** `chunk` is { time, end, pcm }. Only the last few seconds wait for a slow or lost link. */
  sendAudio(chunk) {
    if (!this.#takesMedia || chunk.time < this.#origin) return;
    this.#health.sound(chunk.pcm, this.#clock());
    this.#backlog.addAudio(chunk);
    this.#flush();
  }

  /** A frame never waits. Ask `takesFrame` before making one. */
  sendFrame(time, jpeg) {
    if (this.#isReady && this.#takesMedia && time >= this.#origin) {
      this.#socket.send(protocol.media(protocol.JPEG, time - this.#origin, jpeg));
    }
  }

  send(action) {
    this.#backlog.addAction(action);
    this.#flush();
  }

  /** From a pause on, no sound or picture leaves the page, not even what was waiting. */
  setPaused(isPaused) {
    this.#health.setPaused(isPaused, this.#clock());
    this.#backlog.dropAudio();
    this.#sendPaused();
    this.#tick();
  }

  /** Finishes the session. No handler is called after this. */
  end() {
    this.#closeAt = this.#clock() + LAST_WORD_SECONDS;
    this.#on = {};
    this.send(protocol.end());
    if (!this.#key) this.#close();
  }

  #sendPaused() {
    this.send((this.isPaused ? protocol.pause : protocol.goOn)(this.now()));
  }

  #flush() {
    if (!this.#isReady) return;
    for (let action; (action = this.#backlog.takeAction(this.#clock())); ) {
      this.#socket.send(JSON.stringify(action));
    }
    for (let chunk; this.#socket.bufferedAmount < BUFFERED_BYTES; ) {
      if (!(chunk = this.#backlog.takeAudio())) break;
      this.#socket.send(protocol.media(protocol.AUDIO, chunk.time - this.#origin, chunk.pcm));
    }
  }

  #tick() {
    const now = this.#clock();
    if (now > this.#closeAt) return this.#close();
    if (this.#socket && now - this.#answeredAt > DEAD_SECONDS) this.#lose();
    if (!this.#socket && now >= this.#dialAt) this.#dial();
    const state = this.#health.read(now, this.#backlog.unsentSeconds > BEHIND_SECONDS);
    if (state === this.state) return;
    this.state = state;
    this.#on.state?.(state);
  }

  #dial() {
    const socket = new WebSocket(location.origin.replace("http", "ws") + protocol.STREAM_PATH);
    this.#socket = socket;
    this.#answeredAt = this.#dialledAt = this.#clock();
    socket.onopen = () => {
      const place = { resume: this.#key, last_seq: this.#key ? this.#lastSeq : 0 };
      socket.send(JSON.stringify(protocol.hello({ ...this.#hello(), ...place })));
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => {
      if (code === 1000 && this.#closeAt < Infinity) this.#close();
      else this.#lose();
    };
  }

  #receive(message) {
    const now = this.#clock();
    if (message.type === "error" && message.fatal) return this.#refused(message);
    this.#answeredAt = now;
    this.#lastSeq = message.seq ?? this.#lastSeq;
    this.#health.message(now, message.type === "status" ? message.state : null);
    if (message.type === "ready") this.#begin(message);
    this.#backlog.confirm(now);
    if (message.type === "status") this.#heardUntil = message.heard_until + this.#origin;
    if (message.type === "cue" && (this.isPaused || this.now() > message.expires_at)) return;
    if (HANDLED.includes(message.type)) this.#on[message.type]?.(message);
  }

  #begin(ready) {
    if (this.#key) {
      this.#origin = Math.min(this.#origin, this.#clock() - ready.heard_until);
      this.#backlog.resume(ready.heard_until + this.#origin, this.#clock());
    } else {
      this.#origin = this.#clock();
      this.#backlog.restart();
    }
    this.#key = ready.resume;
    this.#heardUntil = this.#clock();
    this.#isReady = true;
    if (ready.paused !== this.isPaused) this.#sendPaused();
    this.#flush();
  }

  #refused(error) {
    if (!RETRIED.includes(error.code)) return this.#close(error);
    if (error.code !== "no_session") this.#on.error?.(error);
    else if (this.#closeAt < Infinity) return this.#close();
    else this.#key = undefined;
    this.#lose();
  }

  #lose() {
    const now = this.#clock();
    if (this.#isReady && now - this.#dialledAt > STEADY_SECONDS) this.#failures = 0;
    this.#dialAt = now + (RETRY_SECONDS[this.#failures++] ?? RETRY_SECONDS.at(-1));
    this.#health.loseLink();
    this.#hangUp();
  }

  #hangUp() {
    if (this.#socket) {
      Object.assign(this.#socket, { onopen: null, onmessage: null, onclose: null }).close();
    }
    this.#socket = null;
    this.#isReady = false;
  }

  #close(error) {
    clearInterval(this.#timer);
    this.#hangUp();
    this.#on.refused?.(error);
  }
}
