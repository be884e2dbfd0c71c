// Version 1 of the messages that a client sends on /v1/stream. docs/protocol.md is the reference.

export const STREAM_PATH = "/v1/stream";
export const AUDIO = 1;
export const JPEG = 2;
export const NO_RESEND = Number.MAX_SAFE_INTEGER; // as a `last_seq`, it is past every message
const HEADER_BYTES = 9;

export function media(kind, time, payload) {
  const message = new Uint8Array(HEADER_BYTES + payload.byteLength);
  message[0] = kind;
  new DataView(message.buffer).setFloat64(1, time);
  message.set(new Uint8Array(payload), HEADER_BYTES);
  return message;
}

export function hello({ token, rate, ...rest }) {
  return { type: "hello", token, audio: { encoding: "pcm_s16le", rate, channels: 1 }, ...rest };
}

export const enrol = (start, end) => ({ type: "enrol", start, end });
export const configure = (changes) => ({ type: "configure", ...changes });
export const pause = (time) => ({ type: "pause", time });
export const goOn = (time) => ({ type: "continue", time });
export const shown = (cue) => ({ type: "shown", cue });
export const dismiss = (cue) => ({ type: "dismiss", cue });
export const verdict = (cue, right) => ({ type: "verdict", cue, right });
export const bookmark = (time) => ({ type: "bookmark", time });
export const namePlayer = (player, name) => ({ type: "name_player", player, name });
export const askRecap = () => ({ type: "ask_recap" });
export const keepWords = (keep, consent) => ({ type: "keep_words", keep, consent });
export const end = () => ({ type: "end" });
