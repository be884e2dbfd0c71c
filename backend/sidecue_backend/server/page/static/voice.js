// Enrolment: the wearer reads a sentence, so that their own words are not taken for somebody else's.

import { $, element } from "./common.js";

const READING_SECONDS = 7;
const ANSWER_SECONDS = 6; // for the server to report what it heard
const SENTENCE = "This is my own voice. I am reading these words so that it can be told from others.";
const INVITATION = "Sidecue does not know your voice yet.";

export class Voice {
  onEnrol = () => {}; // with the seconds from now for which the speech is the wearer's
  #timer;
  #step;

  constructor() {
    $("enrol").onclick = () => this.#read();
    this.reset();
  }

  reset() {
    this.#go("idle", INVITATION);
  }

  hear({ speaker }) {
    if (speaker !== "Player0") return;
    if (this.#step === "reading") this.#step = "heard";
    else if (this.#step !== "heard") this.#succeed();
  }

  #read() {
    this.onEnrol(READING_SECONDS);
    $("cue").focus({ preventScroll: true });
    this.#go("reading", "Read this aloud, while the others are quiet:", element("q", SENTENCE));
    this.#after(READING_SECONDS, () => {
      if (this.#step === "heard") return this.#succeed();
      this.#go("waiting", "Thank you. One moment.");
      this.#after(ANSWER_SECONDS, () => this.#go("idle", "Sidecue heard no voice. Try again."));
    });
  }

  #succeed() {
    if (this.#step !== "known") this.#go("known", "Sidecue knows your voice, for this session.");
  }

  #go(step, ...words) {
    clearTimeout(this.#timer);
    this.#step = step;
    $("voice-text").replaceChildren(...words);
    $("enrol").hidden = step === "reading" || step === "waiting";
  }

  #after(seconds, then) {
    this.#timer = setTimeout(then, seconds * 1000);
  }
}
