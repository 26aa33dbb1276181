"use strict";

const PAGE_ROWS = 100;
const FILTERS = ["search", "status", "source"];

function setUpTable(table) {
  const form = document.getElementById("filters");
  const more = document.getElementById("more");
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  const rows = [...table.tBodies[0].rows].map((element) => {
    const link = element.querySelector("a");
    const cells = [link, ...[...element.cells].slice(1)].map((cell) => cell.textContent.trim());
    const { status, source } = element.dataset;
    // The name, the version and the source: a search finds only what the row shows.
    const text = cells.slice(0, 3).join(" ").toLowerCase();
    return { element, link, cells, text, source, statuses: status.split(" ") };
  });
  const changes = [...document.querySelectorAll("#changes a")];
  // The view is kept in the address, so that it can be linked to and survives going back.
  let view;

  const limit = () => Math.max(PAGE_ROWS, Number(view.get("rows")) || 0);

  function chosenRows() {
    const words = form.search.value.toLowerCase().split(/\s+/);
    const status = form.status.value;
    const source = form.source.value;
    const chosen = rows.filter(
      (row) =>
        (!status || row.statuses.includes(status)) &&
        (!source || row.source === source) &&
        words.every((word) => row.text.includes(word)),
    );
    const order = Number(view.get("sort"));
    const column = Math.abs(order) - 1;
    if (!headings[column]) return chosen;
    const emptyLast = (a, b) => !a - !b || Math.sign(order) * collator.compare(a, b);
    return chosen.sort((a, b) => emptyLast(a.cells[column], b.cells[column]));
  }

  function draw() {
    const chosen = chosenRows();
    const shown = chosen.slice(0, limit());
    const order = Number(view.get("sort"));
    // A chart's page hands the view back to the list.
    for (const link of [...shown.map((row) => row.link), ...changes]) {
      link.setAttribute("href", link.getAttribute("href").split("#")[0] + location.hash);
    }
    table.tBodies[0].replaceChildren(...shown.map((row) => row.element));
    headings.forEach((heading, index) => {
      heading.ariaSort = order === index + 1 ? "ascending" : order === -index - 1 ? "descending" : "none";
    });
    document.getElementById("count").value = `${chosen.length} of ${rows.length}`;
    document.getElementById("none").hidden = chosen.length > 0;
    more.hidden = chosen.length <= limit();
  }

  function change(name, value) {
    view.delete("rows");
    if (value) view.set(name, value);
    else view.delete(name);
    history.replaceState(null, "", `#${view}`);
    draw();
  }

  function followAddress() {
    view = new URLSearchParams(location.hash.slice(1));
    for (const name of FILTERS) {
      form[name].value = view.get(name) ?? "";
      // The link may name a source that has left the scan.
      if (form[name].selectedIndex === -1) form[name].selectedIndex = 0;
    }
    draw();
  }

  for (const name of FILTERS) {
    form[name].addEventListener(name === "search" ? "input" : "change", () => change(name, form[name].value));
  }
  headings.forEach((heading, index) => {
    heading.addEventListener("click", () => change("sort", Number(view.get("sort")) === index + 1 ? -index - 1 : index + 1));
  });
  more.addEventListener("click", () => {
    const before = limit();
    change("rows", before * 5);
    table.tBodies[0].rows[before].querySelector("a").focus();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", () => {
    followAddress();
    form.scrollIntoView();
  });
  form.hidden = false;
  followAddress();
  if (location.hash && performance.getEntriesByType("navigation")[0]?.type === "navigate") form.scrollIntoView();
}

/** `select` selects the text where it is shown, for a browser that lets no page write to the clipboard. */
function setUpCopy(button, text, select) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      select();
      button.textContent = "Selected: press Ctrl+C";
    }
  });
}

function setUpReport(section) {
  const report = section.querySelector("textarea");
  setUpCopy(section.querySelector(".copy"), report.value, () => report.select());
}

/** What the page shows is for reading. The patch itself, with its line ends, is that of the download. */
function setUpPatch(section) {
  const shown = section.querySelector(".diff");
  const bytes = Uint8Array.from(atob(section.querySelector("[download]").href.split(",")[1]), (c) => c.charCodeAt(0));
  let patch;
  try {
    patch = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return; // A clipboard holds only text, so this patch has to be downloaded.
  }
  setUpCopy(section.querySelector(".copy"), patch, () => getSelection().selectAllChildren(shown));
  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    const squeezed = (text) => text.replace(/\s/g, "");
    if (selection.containsNode(shown, true) && squeezed(`${selection}`) === squeezed(shown.textContent)) {
      event.clipboardData.setData("text/plain", patch);
      event.preventDefault();
    }
  });
}

document.querySelectorAll("#charts").forEach(setUpTable);
document.querySelectorAll(".report").forEach(setUpReport);
document.querySelectorAll(".patch").forEach(setUpPatch);
for (const link of document.querySelectorAll(".back")) link.href += location.hash;
