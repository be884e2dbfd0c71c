// What a client has yet to send, and what it must send again if the link turns out to be dead.

const AUDIO_SECONDS = 3; // older sound could only give a cue that is too late
const CONFIRMED_SECONDS = 2; // an action has arrived if the server still speaks this long after it
const MOST_ACTIONS = 256;
const OUTLAST_A_SESSION = ["configure", "forget_voice"];

export class Backlog {
  #actions = []; // { message, sentAt }
  #audio = []; // { time, end, pcm, isSent }

  addAction(message) {
    this.#actions = [...this.#actions.slice(1 - MOST_ACTIONS), { message, sentAt: Infinity }];
  }

  addAudio(chunk) {
    this.#audio = this.#audio.filter((kept) => kept.end > chunk.end - AUDIO_SECONDS);
    this.#audio.push({ ...chunk, isSent: false });
  }

  dropAudio() {
    this.#audio = [];
  }

  get unsentSeconds() {
    const oldest = this.#audio.find((chunk) => !chunk.isSent);
    return oldest ? this.#audio.at(-1).end - oldest.time : 0;
  }

  takeAction(now) {
    const action = this.#actions.find(({ sentAt }) => sentAt === Infinity);
    if (!action || (action.message.type === "end" && this.unsentSeconds)) return null;
    action.sentAt = now;
    return action.message;
  }

  takeAudio() {
    const chunk = this.#audio.find(({ isSent }) => !isSent);
    if (chunk) chunk.isSent = true;
    return chunk;
  }

  /** The server has just been heard from. */
  confirm(now) {
    this.#actions = this.#actions.filter(({ sentAt }) => sentAt > now - CONFIRMED_SECONDS);
  }

  /** An outcome has come, so a cut must not have its request carried out twice. */
  answer(type) {
    const answered = this.#actions.find(({ message, sentAt }) => message.type === type && sentAt < Infinity);
    this.#actions = this.#actions.filter((action) => action !== answered);
  }

  /** Queues again what the lost socket may not have delivered, from where the server is. */
  resume(heardUntil, now) {
    const from = Math.max(heardUntil, now - AUDIO_SECONDS);
    this.#audio = this.#audio.filter(({ time, end }) => (time + end) / 2 > from);
    this.#actions = this.#actions.filter(({ message }) => message.type !== "ask_recap");
    for (const chunk of this.#audio) chunk.isSent = false;
    for (const action of this.#actions) action.sentAt = Infinity;
  }

  /** For a new session, in which the old one's cues, players and consent mean nothing. */
  restart() {
    this.#audio = [];
    this.#actions = this.#actions.filter(({ message }) => OUTLAST_A_SESSION.includes(message.type));
    for (const action of this.#actions) action.sentAt = Infinity;
  }
}
