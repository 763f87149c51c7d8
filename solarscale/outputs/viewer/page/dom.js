// DOM helpers. Values are always inserted as text, never as markup.

const noticeBySource = new Map();

export function getElement(id) {
  return document.getElementById(id);
}

export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Replaces the children of `parent`, and moves the keyboard focus to the control with the same index. */
export function replaceControls(parent, children) {
  const listControls = () => [...parent.querySelectorAll("button, input, [tabindex]")];
  const focusedIndex = listControls().indexOf(document.activeElement);
  parent.replaceChildren(...children);
  listControls()[focusedIndex]?.focus({ preventScroll: true });
}

/** Fills a <dl> with [term, value] rows, omitting rows whose value is missing or empty. */
export function renderDescriptionList(list, rows) {
  const entries = rows
    .filter(([, value]) => value !== null && value !== undefined && value !== "")
    .map(([term, value]) =>
      createElement("div", {}, createElement("dt", {}, term), createElement("dd", {}, String(value))));
  list.replaceChildren(...entries);
}

/** Sets aria-pressed on each button of a tab list. */
export function markSelectedTab(tabList, isSelected) {
  for (const button of tabList.children) button.setAttribute("aria-pressed", isSelected(button));
}

/** Returns null for a missing value, so that renderDescriptionList omits its row. */
export function formatNumber(value, maximumFractionDigits = 0, unit = "", minimumFractionDigits = 0) {
  if (value === null || value === undefined) return null;
  return `${value.toLocaleString("en-GB", { minimumFractionDigits, maximumFractionDigits })} ${unit}`.trim();
}

/** Shows an error over the map, or hides the error if `text` is null. */
export function setError(text) {
  getElement("error").textContent = text ?? "";
  getElement("error").hidden = !text;
}

export function clearError() {
  setError(null);
}

/** Shows `text` over the map for as long as a condition lasts. A null `text` ends that of `source`. */
export function setNotice(source, text) {
  if (text) noticeBySource.set(source, text);
  else noticeBySource.delete(source);
  const texts = noticeBySource.has("server") ? [noticeBySource.get("server")] : new Set(noticeBySource.values());
  getElement("notices").replaceChildren(...[...texts].map((notice) => createElement("p", {}, notice)));
}
