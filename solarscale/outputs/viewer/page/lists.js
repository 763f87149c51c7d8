// The sortable, paged list of systems, changes, regions or places.

import { getJson } from "./api.js";
import { createElement, formatNumber, getElement, replaceControls } from "./dom.js";
import { formatViewBounds } from "./geometry.js";

// A column is its name, its heading and, if it is an amount, its number of decimals.
const LISTS = {
  systems: {
    kind: "system",
    defaultSort: "-kwp",
    columns: [["id", "Id"], ["state", "State"], ["first_year", "Since"], ["confidence", "Conf.", 2], ["kwp", "kWp", 1]],
  },
  changes: {
    kind: "site",
    defaultSort: "-change_m2",
    columns: [["id", "Site"], ["status", "Status"], ["change_m2", "± m²", 0], ["change_kwp", "± kWp", 1]],
  },
  regions: {
    kind: "region",
    defaultSort: "-kwp",
    columns: [["name", "Region"], ["installations", "Count", 0], ["kwp", "kWp", 0], ["added_kwp", "Added", 0]],
  },
  places: {
    kind: "place",
    defaultSort: "-installations",
    columns: [["name", "Place"], ["observed_km2", "km²", 2], ["installations", "Count", 0]],
  },
};

function createCell(name, value, decimals) {
  if (decimals === undefined) return createElement("td", { className: name }, String(value ?? "–"));
  return createElement("td", { className: "amount" }, formatNumber(value, decimals, "", decimals) ?? "–");
}

export class ListPanel {
  #map;
  #updateView;
  #onSelect;
  // The latest request, so that repeated requests and stale responses are discarded.
  #requestKey;
  #shouldScroll = false;

  constructor(map, updateView, onSelect) {
    this.#map = map;
    this.#updateView = updateView;
    this.#onSelect = onSelect;
    getElement("list-tabs").onclick = ({ target }) => {
      this.#shouldScroll = true;
      const { list } = target.dataset;
      if (list) updateView({ list: target.ariaPressed === "true" ? undefined : list, sort: undefined, page: 0 });
    };
    getElement("list-in-view").onchange = ({ target }) => updateView({ isListInView: target.checked, page: 0 });
  }

  /** Shows the list of `view`. `version` changes whenever its rows may have. */
  async showList(view, regionSet, version) {
    const list = LISTS[view.list];
    getElement("list").hidden = !list;
    getElement("list-in-view").checked = view.isListInView;
    if (!list) {
      this.#requestKey = undefined;
      return;
    }
    const isSortValid = list.columns.some(([name]) => [name, `-${name}`].includes(view.sort));
    const sort = isSortValid ? view.sort : list.defaultSort;
    const query = new URLSearchParams({ sort, page: view.page, hide: view.hiddenStatuses, set: regionSet ?? "", version });
    if (view.isListInView) query.set("bounds", formatViewBounds(this.#map));
    const path = `${view.year}/lists/${view.list}?${query}`;
    if (path === this.#requestKey) return;
    this.#requestKey = path;
    getElement("list").ariaBusy = "true";
    try {
      const page = await getJson(path);
      if (path === this.#requestKey) this.#renderPage(list, sort, page);
    } catch (error) {
      this.#requestKey = undefined;
      throw error;
    }
  }

  #renderPage(list, sort, { rows, note, page, page_size: pageSize, row_count: rowCount }) {
    getElement("list").ariaBusy = "false";
    getElement("list-note").textContent = note ?? "";
    getElement("list-content").hidden = !rows;
    if (!rows) return;
    replaceControls(getElement("list-head"), list.columns.map((column) => this.#createHeading(column, sort)));
    replaceControls(getElement("list-rows"), rows.map((row, index) => this.#createRow(list, row, index)));
    const rowRange = `${formatNumber(page * pageSize + 1)}–${formatNumber(page * pageSize + rows.length)}`;
    getElement("list-range").textContent = rowCount ? `${rowRange} of ${formatNumber(rowCount)}` : "None";
    for (const [id, targetPage] of [["list-previous", page - 1], ["list-next", page + 1]]) {
      getElement(id).disabled = targetPage < 0 || targetPage * pageSize >= rowCount;
      getElement(id).onclick = () => this.#updateView({ page: targetPage });
    }
    if (this.#shouldScroll) getElement("list-tabs").scrollIntoView();
    this.#shouldScroll = false;
  }

  #createHeading([name, heading, decimals], sort) {
    const isAmount = decimals !== undefined;
    const ariaSort = { [name]: "ascending", [`-${name}`]: "descending" }[sort] ?? "none";
    const nextSort = ariaSort === "ascending" || (ariaSort === "none" && isAmount) ? `-${name}` : name;
    const button = createElement("button", { name, onclick: () => this.#updateView({ sort: nextSort, page: 0 }) }, heading);
    return createElement("th", { ariaSort, className: isAmount ? "amount" : "" }, button);
  }

  #createRow(list, row, index) {
    const selectRow = () => this.#onSelect(list.kind, row);
    const onkeydown = (event) => {
      const { key, target } = event;
      if (key === "Enter") selectRow();
      const neighbor = { ArrowUp: target.previousElementSibling, ArrowDown: target.nextElementSibling }[key];
      if (!neighbor) return;
      event.preventDefault();
      neighbor.focus();
    };
    const cells = list.columns.map(([name, , decimals]) => createCell(name, row[name], decimals));
    // Only the first row is a tab stop, so that Tab reaches the map and the details in a few steps.
    return createElement("tr", { tabIndex: index ? -1 : 0, onclick: selectRow, onkeydown }, ...cells);
  }
}
