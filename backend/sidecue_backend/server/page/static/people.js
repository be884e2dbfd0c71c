// Who is who: each player's name and last words, their box in the picture, and suggested names.

import { protocol } from "./client/index.js";
import { $, WEARER, element, facts } from "./common.js";
import { PlayerRow } from "./player.js";

const BOXES_LAST_MS = 2500; // a busy server sees one frame a second, and boxes must not blink

export class People {
  #link;
  #corrections;
  #display;
  #names = {};
  #ignored = [];
  #rows = new Map();
  #suggestions = new Map(); // by player, oldest first
  #fading;

  constructor(link, corrections, display) {
    this.#link = link;
    this.#corrections = corrections;
    this.#display = display;
    $("accept").onclick = () => this.#answer(true);
    $("decline").onclick = () => this.#answer(false);
  }

  nameOf(player) {
    return this.#names[player] ?? player ?? facts.someone;
  }

  colourOf(player) {
    return this.#display.colourOf(player);
  }

  reset() {
    [this.#names, this.#ignored] = [{}, []];
    this.#rows.clear();
    this.#suggestions.clear();
    $("players").replaceChildren();
    this.#render();
  }

  adopt({ players, ignored = [] }) {
    [this.#names, this.#ignored] = [players, ignored];
    for (const player of [...Object.keys(players), ...ignored]) {
      this.#row(player);
      this.#suggestions.delete(player);
    }
    this.#render();
  }

  hear(turn) {
    if (!turn.speaker || (turn.speaker === WEARER && !turn.text)) return;
    const row = this.#row(turn.speaker, turn.person);
    if (turn.text) row.hear(turn);
  }

  see({ people }) {
    $("boxes").replaceChildren(...people.map((person) => this.#box(person)));
    clearTimeout(this.#fading);
    this.#fading = setTimeout(() => $("boxes").replaceChildren(), BOXES_LAST_MS);
  }

  /** A freed label may go to somebody new, so nothing stays behind under it. */
  merge({ from, into, into_person }) {
    const suggestion = this.#suggestions.get(from);
    if (suggestion && into !== WEARER && !this.#names[into]) this.#suggestions.set(into, suggestion);
    this.#suggestions.delete(from);
    this.#rows.get(from)?.element.remove();
    this.#rows.delete(from);
    if (into !== WEARER) this.#row(into, into_person);
    this.#render();
  }

  suggest({ player, name }) {
    this.#suggestions.set(player, name);
    this.#render();
  }

  #answer(isAccepted) {
    const [[player, name]] = this.#suggestions;
    this.#suggestions.delete(player);
    if (isAccepted) this.#link.send(protocol.namePlayer(this.#rows.get(player)?.person ?? player, name));
    $("cue").focus({ preventScroll: true });
    this.#render();
  }

  #box({ player, person, box: [left, top, right, bottom] }) {
    if (player !== WEARER) this.#row(player, person);
    const box = element("div");
    box.append(element("span", this.nameOf(player)));
    box.style.color = this.colourOf(player);
    const edges = [top, 1 - right, 1 - bottom, left];
    box.style.inset = edges.map((share) => `${100 * Math.max(0, share)}%`).join(" ");
    return box;
  }

  #row(player, person) {
    if (!this.#rows.has(player)) {
      const row = new PlayerRow(player, this.#link, this.#corrections);
      $("players").append(row.element); // last, so that no row moves while the wearer types in it
      this.#rows.set(player, row);
      this.#render();
    }
    const row = this.#rows.get(player);
    if (person && person !== row.person) {
      row.person = person;
      this.#render();
    }
    return row;
  }

  #render() {
    $("nobody").hidden = this.#rows.size > 0;
    const named = [...this.#rows].filter(([each]) => each !== WEARER).map(([each, row]) => [row.person, this.nameOf(each)]);
    for (const [player, row] of this.#rows) {
      row.render({
        name: this.#names[player],
        colour: this.colourOf(player),
        isIgnored: this.#ignored.includes(player),
        others: named.filter(([person]) => person !== row.person),
      });
    }
    const [first] = this.#suggestions;
    $("suggestion").hidden = !first;
    $("suggestion-text").textContent = first ? `${first[0]} may be ${first[1]}` : "";
  }
}
