// "What did I miss?" It has a place of its own, so that it hides neither a cue nor a trouble.

import { protocol } from "./client/index.js";
import { $, element } from "./common.js";

const AGEING_MS = 15_000; // how often the ages are brought up to date

export class Recap {
  #people;
  #ageing;

  constructor(link, people) {
    this.#people = people;
    $("recap").onclick = () => link.send(protocol.askRecap());
    $("close-recap").onclick = () => this.close();
    addEventListener("keydown", ({ key }) => key === "Escape" && this.close());
  }

  /** The wearer asked for it, so it stays until they close it. */
  show({ text, lines = [] }) {
    const [askedAt, rows] = [Date.now(), lines.map((line) => this.#row(line))];
    const age = () => {
      const since = (Date.now() - askedAt) / 1000;
      rows.forEach((row, at) => (row.querySelector(".age").textContent = ago(lines[at].age + since)));
    };
    age();
    clearInterval(this.#ageing);
    this.#ageing = setInterval(age, AGEING_MS);
    $("lines").replaceChildren(...(rows.length ? rows : [element("li", text)]));
    $("last-said").hidden = false;
    $("last-said-title").focus({ preventScroll: true });
    $("last-said").scrollIntoView({ block: "nearest" });
  }

  close() {
    clearInterval(this.#ageing);
    if ($("last-said").contains(document.activeElement)) $("recap").focus({ preventScroll: true });
    $("last-said").hidden = true;
    $("lines").replaceChildren();
  }

  #row({ speaker, words, unanswered }) {
    const row = $("line").content.firstElementChild.cloneNode(true);
    row.classList.toggle("asked", unanswered);
    row.style.setProperty("--colour", this.#people.colourOf(speaker));
    row.querySelector("bdi").textContent = this.#people.nameOf(speaker);
    row.querySelector(".act").textContent = unanswered ? " asked you" : "";
    row.querySelector("q").textContent = words;
    return row;
  }
}

function ago(seconds) {
  const [count, unit] = seconds < 59.5 ? [Math.max(1, Math.round(seconds)), "second"] : [Math.round(seconds / 60), "minute"];
  return `${count} ${unit}${count === 1 ? "" : "s"} ago`;
}
