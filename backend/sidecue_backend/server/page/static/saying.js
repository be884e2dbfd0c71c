// Asks the wearer to say something, and then shows how the server says that it went.

import { element } from "./common.js";

const ANSWER_SECONDS = 12; // the server answers within 8 s of the span, if sound reaches it
const NO_ANSWER = "No answer came, so this may not have worked. Try again.";

export class Saying {
  isWaiting = false;
  #note;
  #onChange;
  #timer;

  constructor(note, onChange) {
    this.#note = note;
    this.#onChange = onChange;
  }

  ask(request, words, seconds) {
    this.#show(true, request, element("q", words), element("span", "There are no cues until this is over.", "hint"));
    this.#note.focus({ preventScroll: true });
    this.#note.scrollIntoView({ block: "nearest" });
    this.#after(seconds, () => {
      this.#show(true, "Thank you. One moment.");
      this.#after(ANSWER_SECONDS, () => this.finish(NO_ANSWER, false));
    });
  }

  /** With no text, there is nothing left to say. */
  finish(text, isGood = true) {
    this.#show(false, ...(text ? [text] : []));
    this.#note.classList.toggle("warn", !isGood);
  }

  #show(isWaiting, ...parts) {
    clearTimeout(this.#timer);
    this.isWaiting = isWaiting;
    this.#note.replaceChildren(...parts);
    this.#note.hidden = !parts.length;
    this.#note.classList.remove("warn");
    this.#onChange();
  }

  #after(seconds, then) {
    this.#timer = setTimeout(then, seconds * 1000);
  }
}
