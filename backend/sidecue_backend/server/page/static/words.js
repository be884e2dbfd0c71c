// Whether the log keeps words, which needs the others' consent, and everything that says so.

import { protocol } from "./client/index.js";
import { $ } from "./common.js";

export class Words {
  #areKept = false;

  constructor(link) {
    $("words").onsubmit = (event) => {
      event.preventDefault();
      link.send(protocol.keepWords(!this.#areKept, $("consent").checked));
    };
    $("consent").onchange = () => {
      if (!$("consent").checked) link.send(protocol.keepWords(false, false));
    };
  }

  reset() {
    $("consent").checked = false;
    this.adopt({ keep_words: false });
  }

  adopt({ keep_words: areKept }) {
    this.#areKept = areKept;
    if (areKept) $("consent").checked = true;
    $("keep").textContent = areKept ? "Stop keeping words" : "Keep words from now on";
    $("keeping").hidden = $("notice-words").hidden = !areKept;
    $("notice-no-words").hidden = areKept;
  }
}
