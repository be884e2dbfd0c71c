// One wearer's stream. It reconnects and resumes by itself, and every buffer is bounded.

import { Backlog } from "./backlog.js";
import { Chunker } from "./chunker.js";
import { Health } from "./health.js";
import * as protocol from "./protocol.js";

const RETRIED = ["busy", "restarting", "internal", "no_session"];
const HANDLED = "settings status turn cue speaking caption outcome forecast suggestion recap merge people prompt logging error".split(" ");
const NOT_IN_A_PAUSE = ["cue", "speaking", "caption"];
const RETRY_SECONDS = [0.1, 0.2, 0.5, 1]; // and the last from then on
const STEADY_SECONDS = 5; // after a link that held this long, the first retry is quick again
const DEAD_SECONDS = 4; // of silence from the server
const LAST_WORD_SECONDS = 5; // how long an ending may take
const BUFFERED_BYTES = 2 ** 17; // past this, sound waits in the backlog, where old sound is dropped
// The system's buffers hide a slow link, so frames also stop when the server has not heard this far.
const FRAME_LAG_SECONDS = 1.5;
const TICK_MS = 100;

/** index.d.ts describes it. */
export class Client {
  state = null;
  on;
  #url;
  #WebSocket;
  #clock;
  #hello;
  #latest = {}; // what has changed since the first hello, for that of a new session
  #rate;
  #chunker = new Chunker();
  #health;
  #backlog = new Backlog();
  #socket = null;
  #isReady = false;
  #key;
  #lastSeq; // of the newest numbered message. The server sends later ones again after a cut
  #origin; // the time on `clock` at which the session's clock read 0
  #heardUntil = 0;
  #answeredAt;
  #dialledAt;
  #failures = 0;
  #dialAt;
  #closeAt = Infinity;
  #timer;
  #settle;
  #closed = new Promise((settle) => (this.#settle = settle));

  constructor({
    server = globalThis.location?.origin,
    hello,
    on = {},
    clock = () => performance.now() / 1000,
    earlier,
    WebSocket = globalThis.WebSocket,
  }) {
    if (!/^(http|ws)s?:\/\/[^#?]+$/.test(server)) throw new TypeError('Give a `server`, such as "http://127.0.0.1:8765".');
    if (!WebSocket) throw new TypeError("There is no WebSocket here. Use Node 22, or give one as `WebSocket`.");
    this.#url = server.replace(/^http/, "ws").replace(/\/$/, "") + protocol.STREAM_PATH;
    this.#WebSocket = WebSocket;
    this.#clock = clock;
    this.#hello = typeof hello === "function" ? hello : () => ({ ...hello, ...this.#latest });
    this.#rate = this.#hello().rate;
    if (!(this.#rate > 0)) throw new TypeError("Give the sound's `rate` in `hello`.");
    this.on = on;
    this.#health = new Health(clock());
    this.#key = earlier?.key;
    this.#lastSeq = protocol.NO_RESEND; // an earlier page has shown what it was sent
    this.#origin = clock() - (earlier ? Math.max(0, Date.now() - earlier.began) / 1000 : 0);
    this.#dial();
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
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

  sendPcm(pcm) {
    const chunk = this.#chunker.chunk(pcm, this.#rate, this.#clock());
    if (chunk.pcm.length) this.sendAudio(chunk);
  }

  /** Only the last few seconds wait for a slow or lost link. */
  sendAudio({ time, end, pcm }) {
    if (!this.#takesMedia || time < this.#origin) return;
    const copy = protocol.bytes(pcm).slice(); // the caller may fill its buffer again
    this.#health.sound(copy, this.#clock());
    this.#health.lag.sound(time, end);
    this.#backlog.addAudio({ time, end, pcm: copy });
    this.#flush();
  }

  /** A frame never waits. Ask `takesFrame` before making one. */
  sendFrame(time, jpeg) {
    if (this.#isReady && this.#takesMedia && time >= this.#origin) {
      this.#socket.send(protocol.media(protocol.JPEG, time - this.#origin, jpeg));
    }
  }

  send(action) {
    const { type, wearer, ...changes } = action;
    if (type === "configure") Object.assign(this.#latest, changes);
    if (type === "forget_voice") this.#latest.voice_print = null;
    this.#backlog.addAction(action);
    this.#flush();
  }

  /** From a pause on, no sound or picture leaves the device, not even what was waiting. */
  setPaused(isPaused) {
    this.#health.setPaused(isPaused, this.#clock());
    this.#backlog.dropAudio();
    this.#sendPaused();
    this.#tick();
  }

  end() {
    this.#closeAt = this.#clock() + LAST_WORD_SECONDS;
    this.send(protocol.end());
    if (!this.#key) this.#close();
    return this.#closed;
  }

  #sendPaused() {
    this.send((this.isPaused ? protocol.pause : protocol.goOn)(this.now()));
  }

  #flush() {
    if (!this.#isReady) return;
    this.#flushActions();
    for (let chunk; this.#socket.bufferedAmount < BUFFERED_BYTES; ) {
      if (!(chunk = this.#backlog.takeAudio())) break;
      this.#socket.send(protocol.media(protocol.AUDIO, chunk.time - this.#origin, chunk.pcm));
    }
    this.#flushActions(); // an `end` waits for the sound
  }

  #flushActions() {
    for (let action; (action = this.#backlog.takeAction(this.#clock())); ) {
      this.#socket.send(JSON.stringify(action));
    }
  }

  #tick() {
    const now = this.#clock();
    if (now > this.#closeAt) return this.#close();
    if (this.#socket && now - this.#answeredAt > DEAD_SECONDS) this.#lose();
    if (!this.#socket && now >= this.#dialAt) this.#dial();
    this.#flush();
    const state = this.#health.read(now, this.#backlog.unsentSeconds);
    if (state === this.state) return;
    this.state = state;
    this.on.state?.(state);
  }

  #dial() {
    const socket = new this.#WebSocket(this.#url);
    this.#socket = socket;
    this.#answeredAt = this.#dialledAt = this.#clock();
    socket.onopen = () => {
      const place = { resume: this.#key, last_seq: this.#key ? this.#lastSeq : 0 };
      socket.send(JSON.stringify(protocol.hello({ ...this.#hello(), ...place })));
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onerror = () => {}; // a close follows. With no handler, `ws` would throw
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
    if (["ready", "settings"].includes(message.type)) {
      Object.assign(this.#latest, { wearer: message.wearer, voice_print: message.voice_print });
    }
    if (message.type === "ready") return this.#begin(message);
    this.#backlog.confirm(now);
    if (message.type === "status") {
      this.#heardUntil = message.heard_until + this.#origin;
      this.#health.lag.status(this.#heardUntil);
    }
    if (message.type === "outcome") this.#backlog.answer(message.request);
    if (this.isPaused && NOT_IN_A_PAUSE.includes(message.type)) return;
    if (message.type === "cue" && this.now() > message.expires_at) return;
    if (HANDLED.includes(message.type)) this.on[message.type]?.(message);
  }

  #begin(ready) {
    const isResumed = Boolean(this.#key);
    if (isResumed) {
      this.#origin = Math.min(this.#origin, this.#clock() - ready.heard_until);
      this.#backlog.resume(ready.heard_until + this.#origin, this.#clock());
    } else {
      this.#origin = this.#clock();
      this.#backlog.restart();
    }
    this.#key = ready.resume;
    this.#heardUntil = this.#clock();
    this.#health.lag.restart();
    this.#isReady = true;
    if (ready.paused !== this.isPaused) this.#sendPaused();
    this.#flush();
    this.on.ready?.(ready, { isResumed });
  }

  #refused(error) {
    if (!RETRIED.includes(error.code)) return this.#close(error);
    if (error.code !== "no_session") this.on.error?.(error);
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
    this.#closeAt = -Infinity;
    this.#settle();
    if (error) this.on.refused?.(error);
  }
}
