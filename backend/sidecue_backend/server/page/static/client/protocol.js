// Version 1 of the messages that a client sends on /v1/stream. docs/protocol.md is the reference.

export const STREAM_PATH = "/v1/stream";
export const AUDIO = 1;
export const JPEG = 2;
export const NO_RESEND = Number.MAX_SAFE_INTEGER; // as a `last_seq`, it is past every message
const HEADER_BYTES = 9;

/** The bytes of a buffer, or of any view of one. */
export function bytes(data) {
  return new Uint8Array(data.buffer ?? data, data.byteOffset, data.byteLength);
}

export function media(kind, time, payload) {
  const message = new Uint8Array(HEADER_BYTES + payload.byteLength);
  message[0] = kind;
  new DataView(message.buffer).setFloat64(1, time);
  message.set(bytes(payload), HEADER_BYTES);
  return message;
}

export function hello({ token, rate, ...rest }) {
  return { type: "hello", token, audio: { encoding: "pcm_s16le", rate, channels: 1 }, ...rest };
}

export const configure = (changes) => ({ type: "configure", ...changes });
export const pause = (time) => ({ type: "pause", time });
export const goOn = (time) => ({ type: "continue", time });
export const shown = (cue) => ({ type: "shown", cue });
export const dismiss = (cue) => ({ type: "dismiss", cue });
export const verdict = (cue, right) => ({ type: "verdict", cue, right });
export const bookmark = (time) => ({ type: "bookmark", time });
export const missed = (time) => ({ type: "bookmark", time, missed: true });
export const namePlayer = (player, name) => ({ type: "name_player", player, name });
export const askRecap = () => ({ type: "ask_recap" });
export const keepWords = (keep, consent) => ({ type: "keep_words", keep, consent });
export const enrol = (start, end, sentence) => ({ type: "enrol", start, end, sentence });
export const forgetVoice = () => ({ type: "forget_voice" });
export const teachName = (name, start, end) => ({ type: "teach_name", name, start, end });
export const correctSpeaker = (turn, isWearer) => ({ type: "correct_speaker", turn, is_wearer: isWearer });
export const mergePlayers = (player, into) => ({ type: "merge_players", player, into });
export const ignorePlayer = (player, ignore = true) => ({ type: "ignore_player", player, ignore });
export const end = () => ({ type: "end" });
