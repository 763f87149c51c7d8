// The sidebar's tabs, totals, legend and selectors.

import { createElement, formatNumber, getElement, markSelectedTab, renderDescriptionList, replaceControls } from "./dom.js";

export function getStatusColors({ colors }) {
  return Object.entries(colors).filter(([name]) => name !== "installation");
}

function renderTabs(atlas, view, summary) {
  getElement("atlas-name").textContent = atlas.name;
  document.title = `${atlas.name} · solarscale`;
  const yearTabs = getElement("years");
  if (yearTabs.textContent !== atlas.years.map(({ year }) => year).join("")) {
    yearTabs.replaceChildren(...atlas.years.map(({ year }) => createElement("button", { value: year }, year)));
  }
  markSelectedTab(yearTabs, (tab) => Number(tab.value) === view.year);
  markSelectedTab(getElement("modes"), (tab) => tab.dataset.mode === view.mode);
  markSelectedTab(getElement("list-tabs"), (tab) => tab.dataset.list === view.list);
  const changesTab = getElement("modes").querySelector("[data-mode=changes]");
  changesTab.disabled = !summary.changes;
  changesTab.title = summary.changes ? "" : "Needs an earlier year, and 'solarscale change'.";
  document.body.classList.toggle("reviewing", view.mode === "review");
  getElement("browse").hidden = view.mode === "review";
  getElement("review").hidden = view.mode !== "review";
}

function renderTotals({ totals, kwp }) {
  const { installations, area_m2: areaM2, observed_m2: observedM2 } = totals;
  renderDescriptionList(getElement("totals"), [
    ["Installations", formatNumber(installations)],
    ["Panel area", areaM2 < 1e6 ? formatNumber(areaM2, 0, "m²") : formatNumber(areaM2 / 1e6, 1, "km²")],
    ["Capacity", kwp < 1e4 ? formatNumber(kwp, 0, "kWp") : formatNumber(kwp / 1e3, 0, "MWp")],
    ["Observed", formatNumber(observedM2 / 1e6, observedM2 < 1e8 ? 2 : 0, "km²")],
  ]);
}

function renderLegend(atlas, { mode, hiddenStatuses }, summary) {
  const rows = (mode === "changes" ? getStatusColors(atlas) : []).map(([status, color]) => {
    const checkbox = createElement("input", { type: "checkbox", name: status, checked: !hiddenStatuses.includes(status) });
    checkbox.style.accentColor = color;
    const title = status[0].toUpperCase() + status.slice(1);
    return createElement("label", {}, checkbox, title, createElement("span", {}, formatNumber(summary.changes[status] ?? 0)));
  });
  replaceControls(getElement("legend"), rows);
}

function renderSelector(name, values, selectedValue) {
  const options = values.map((value) => createElement("option", { value, selected: value === selectedValue }, value));
  getElement(`${name}-field`).hidden = !options.length;
  getElement(`${name}-select`).replaceChildren(createElement("option", { value: "" }, "none"), ...options);
}

export function renderSidebar(atlas, view, summary) {
  renderTabs(atlas, view, summary);
  renderTotals(summary);
  renderLegend(atlas, view, summary);
  renderSelector("swipe", atlas.years.map(({ year }) => year).filter((year) => year !== view.year), view.swipeYear);
  renderSelector("region", atlas.region_sets, view.regionSet);
}

/** Calls `updateView` with the fields that the user changes. */
export function addSidebarListeners(updateView) {
  getElement("years").onclick = ({ target }) => {
    if (target.value) updateView({ year: Number(target.value), page: 0 });
  };
  getElement("modes").onclick = ({ target }) => {
    if (target.dataset.mode) updateView({ mode: target.dataset.mode });
  };
  getElement("legend").onchange = ({ currentTarget }) => {
    const hiddenStatuses = [...currentTarget.querySelectorAll("input:not(:checked)")].map(({ name }) => name);
    updateView({ hiddenStatuses, page: 0 });
  };
  getElement("swipe-select").onchange = ({ target }) => updateView({ swipeYear: Number(target.value) });
  getElement("region-select").onchange = ({ target }) => updateView({ regionSet: target.value, page: 0 });
}
