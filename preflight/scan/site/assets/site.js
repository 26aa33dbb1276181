"use strict";

const PAGE_ROWS = 100;

function setUpTable(table) {
  const form = document.getElementById("filters");
  const more = document.getElementById("more");
  const headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator("en", { numeric: true });
  const rows = [...table.tBodies[0].rows].map((element) => {
    const cells = [...element.cells].map((cell) => cell.textContent.trim());
    const { status, source, path } = element.dataset;
    const text = [cells[0], cells[1], source, path].join(" ").toLowerCase();
    return { element, cells, text, source, statuses: status.split(" ") };
  });
  // The view is kept in the address, so that it can be linked to and survives going back.
  const view = new URLSearchParams(location.hash.slice(1));
  let limit = PAGE_ROWS;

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
    const order = Number(view.get("sort"));
    table.tBodies[0].replaceChildren(...chosen.slice(0, limit).map((row) => row.element));
    headings.forEach((heading, index) => {
      heading.ariaSort = order === index + 1 ? "ascending" : order === -index - 1 ? "descending" : "none";
    });
    document.getElementById("count").value = `${chosen.length} of ${rows.length}`;
    document.getElementById("none").hidden = chosen.length > 0;
    more.hidden = chosen.length <= limit;
  }

  function change(name, value) {
    if (value) view.set(name, value);
    else view.delete(name);
    history.replaceState(null, "", `#${view}`);
    limit = PAGE_ROWS;
    draw();
  }

  for (const name of ["search", "status", "source"]) {
    const field = form[name];
    field.value = view.get(name) ?? "";
    field.addEventListener(name === "search" ? "input" : "change", () => change(name, field.value));
  }
  headings.forEach((heading, index) => {
    heading.addEventListener("click", () => change("sort", Number(view.get("sort")) === index + 1 ? -index - 1 : index + 1));
  });
  more.addEventListener("click", () => {
    limit *= 5;
    draw();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  draw();
}

function setUpCopy(button) {
  const report = button.closest(".report").querySelector("textarea");
  button.hidden = false;
  button.addEventListener("click", async () => {
    report.select();
    try {
      await navigator.clipboard.writeText(report.value);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: press Ctrl+C";
    }
  });
}

document.querySelectorAll("#charts").forEach(setUpTable);
document.querySelectorAll(".copy").forEach(setUpCopy);
