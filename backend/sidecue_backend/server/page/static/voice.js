// The wearer's voice: what the server knows of it, enrolment, and the print that this device may keep.

import { protocol } from "./client/index.js";
import { $, facts, write } from "./common.js";
import { Saying } from "./saying.js";

const READING_SECONDS = 12;
const KNOWN = ["enrolled", "saved"];

export class Voice {
  #link;
  #memory;
  #settings;
  #saying = new Saying($("voice-note"), () => this.render());
  #state = "unknown";
  #told = null; // the print as this session last had it. Another tab's session may have saved a newer one
  #isForgetting = false; // this session has been asked to

  constructor(link, memory, settings) {
    this.#link = link;
    this.#memory = memory;
    this.#settings = settings;
    $("enrol").onclick = () => this.#read();
    $("forget").onclick = () => this.forget();
    addEventListener("storage", () => this.render());
    this.render();
  }

  /** For a hello. */
  get print() {
    return this.#isKept ? this.#memory.get("voicePrint") : null;
  }

  get #isKept() {
    return this.#settings.all.keep_voice && !this.#memory.get("mustForget");
  }

  reset() {
    [this.#state, this.#told, this.#isForgetting] = ["unknown", null, false];
    this.#saying.finish();
  }

  adopt({ voice = "unknown", voice_print: print = null }) {
    this.#state = voice;
    if (!KNOWN.includes(voice)) {
      this.#memory.set("mustForget", null);
      this.#isForgetting = false;
    }
    if (print !== this.#told && this.#isKept) this.#memory.set("voicePrint", print);
    this.#told = print;
    this.render();
  }

  answer({ ok, text }) {
    this.#saying.finish(ok ? "" : text, ok);
  }

  /** The server cannot use the print that the hello brought. */
  refuse(text) {
    this.#memory.set("voicePrint", null);
    this.#saying.finish(text, false);
  }

  /** It needs no link. A session that this page resumes later is asked to forget it too. */
  forget() {
    this.#memory.set("mustForget", true);
    this.#forgetInSession();
    this.#settings.change({ keep_voice: false });
    this.#saying.finish();
  }

  render() {
    const isKnown = KNOWN.includes(this.#state);
    const mustForget = this.#memory.get("mustForget");
    if (mustForget && isKnown && !this.#isForgetting) this.#forgetInSession();
    if (!this.#isKept && this.#memory.get("voicePrint")) this.#memory.set("voicePrint", null);
    const isSaved = Boolean(this.#memory.get("voicePrint"));
    write("voice-text", facts.voiceStates[this.#state] ?? facts.voiceStates.unknown);
    write("enrol", isKnown ? "Learn it again" : "Learn my voice");
    $("enrol").disabled = !this.#link.isListening || this.#saying.isWaiting;
    write("voice-saved", this.#whatIsSaved(isSaved, mustForget && isKnown));
  }

  #whatIsSaved(isSaved, isHeldBySession) {
    if (isHeldBySession) return "It is deleted from this device. This session has yet to forget it.";
    if (isSaved && !this.#memory.lasts("voicePrint")) return "This browser refuses to save your voice.";
    if (isSaved) return "Your voice is saved on this device.";
    const next = this.#settings.all.keep_voice ? " It will be, after Learn my voice." : "";
    return `Your voice is not saved on this device.${next}`;
  }

  #forgetInSession() {
    this.#isForgetting = this.#link.send(protocol.forgetVoice());
  }

  #read() {
    const now = this.#link.now();
    this.#link.send(protocol.enrol(now, now + READING_SECONDS, facts.sentence));
    this.#saying.ask("Read this aloud, while the others are quiet:", facts.sentence, READING_SECONDS);
  }
}
