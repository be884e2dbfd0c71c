// What every part of the page shares: its elements, the server's facts and the browser's memory.

export const $ = (id) => document.getElementById(id);
export const facts = JSON.parse($("facts").textContent);

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Shows a note, or hides it when there is nothing to say. */
export function say(id, text = "") {
  Object.assign($(id), { textContent: text, hidden: !text });
}

/** A name as the server takes it: one line, with no control characters. */
export function tidyName(typed) {
  return typed.toWellFormed().replace(/[\p{Cc}\s]+/gu, " ").trim();
}

/** A browser that refuses storage still works, and forgets everything when the page closes. */
class Memory {
  #area;
  #unsaved = new Map();

  constructor(area) {
    this.#area = area;
  }

  get(key) {
    if (this.#unsaved.has(key)) return this.#unsaved.get(key);
    try {
      return JSON.parse(window[this.#area].getItem(`sidecue.${key}`));
    } catch {
      return null;
    }
  }

  set(key, value) {
    try {
      window[this.#area].setItem(`sidecue.${key}`, JSON.stringify(value));
    } catch {
      this.#unsaved.set(key, value);
    }
  }
}

export const device = new Memory("localStorage");
export const tab = new Memory("sessionStorage");
