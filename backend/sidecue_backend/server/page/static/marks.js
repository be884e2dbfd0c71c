// The wearer's bookmarks, and their word on the last cue: right, wrong, their own voice, or missed.

import { protocol } from "./client/index.js";
import { $ } from "./common.js";
import { Receipts } from "./receipts.js";

export class Marks {
  receipts = new Receipts();
  #link;
  #cue = null;

  constructor(link, corrections, display) {
    this.#link = link;
    $("bookmark").onclick = () => this.#send(protocol.bookmark(link.now()), "bookmark");
    $("missed").onclick = () => this.#send(protocol.missed(link.now()), "mark");
    $("right").onclick = () => this.#judge(true);
    $("wrong").onclick = () => this.#judge(false);
    $("was-me").onclick = () => {
      const cue = this.#cue;
      this.#judge(false);
      corrections.ask(protocol.correctSpeaker(cue.turn, true), "cue-outcome", () => display.retract(cue));
    };
  }

  setCue(cue, isRight = null) {
    this.#cue = cue;
    $("right").disabled = $("wrong").disabled = !cue;
    $("was-me").disabled = !cue || cue.kind === "next"; // which has no speaker
    $("right").setAttribute("aria-pressed", isRight === true);
    $("wrong").setAttribute("aria-pressed", isRight === false);
  }

  #judge(isRight) {
    this.#send(protocol.verdict(this.#cue.id, isRight), "mark");
    this.setCue(this.#cue, isRight);
  }

  #send(action, what) {
    this.#link.send(action);
    this.receipts.expect(what);
  }
}
