// The search box. It opens a single result at once, and lists several.

import { getJson } from "./api.js";
import { createElement, getElement } from "./dom.js";
import { findFragment } from "./links.js";

export class SearchBox {
  #getYear;
  #onResult;
  // Identifies the latest request, so that stale responses are discarded.
  #requestToken;

  constructor(getYear, onResult) {
    this.#getYear = getYear;
    this.#onResult = onResult;
    getElement("search").onsubmit = (event) => {
      event.preventDefault();
      return this.#submitQuery(getElement("search-input").value.trim());
    };
    getElement("search-input").oninput = () => this.#renderResults();
    // Until now, Enter would have submitted the form to the server.
    getElement("search-input").disabled = false;
  }

  async #submitQuery(text) {
    if (!text) return;
    const fragment = findFragment(text);
    if (fragment) {
      getElement("search-input").value = "";
      this.#openResult({ kind: "link", fragment });
      return;
    }
    const token = Symbol();
    this.#renderMessage("Searching…");
    this.#requestToken = token;
    let results;
    try {
      ({ results } = await getJson(`${this.#getYear()}/search?${new URLSearchParams({ q: text })}`));
    } catch (error) {
      if (token === this.#requestToken) this.#renderResults();
      throw error;
    }
    if (token !== this.#requestToken) return;
    if (results.length === 1) {
      this.#openResult(results[0]);
    } else if (results.length) {
      this.#renderResults(...results.map((result) =>
        createElement("button", { type: "button", onclick: () => this.#openResult(result) }, result.label)));
    } else {
      this.#renderMessage(`Nothing matches “${text}”. Try “48.137, 11.575”, “site 12”, “system 7” or a region's name.`);
    }
  }

  #openResult(result) {
    if (result.note) this.#renderMessage(result.note);
    else this.#renderResults();
    getElement("search-input").blur();
    this.#onResult(result);
  }

  #renderMessage(text) {
    this.#renderResults(createElement("p", { className: "muted" }, text));
  }

  #renderResults(...elements) {
    this.#requestToken = null;
    getElement("search-results").replaceChildren(...elements);
  }
}
