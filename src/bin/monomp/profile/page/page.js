// A notebook may hold several profiles, each with a copy of this script, so it sets handlers and adds none.
for (const button of document.querySelectorAll(".monomp-profile th button")) {
  button.onclick = () => {
    const heading = button.parentElement;
    const table = heading.closest("table");
    const isName = heading.classList.contains("name");
    const before = heading.getAttribute("aria-sort");
    const ascends = before ? before === "descending" : isName;
    for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");

    const cell = (row) => row.cells[heading.cellIndex];
    const ascending = (one, other) =>
      isName
        ? cell(one).textContent.localeCompare(cell(other).textContent, undefined, { numeric: true })
        : cell(one).dataset.value - cell(other).dataset.value;
    const order = (one, other) => (ascends ? 1 : -1) * ascending(one, other);
    for (const body of [...table.tBodies].sort((one, other) => order(one.rows[0], other.rows[0]))) {
      for (const part of [...body.rows].slice(1).sort(order)) body.append(part);
      table.append(body);
    }
  };
}
