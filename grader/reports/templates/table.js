// Only the first rows that match are laid out, which keeps a class of thousands quick.
const [body, search, count, all] = ["tbody", "input", "output", "#all"].map((s) => document.querySelector(s));
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...body.rows].map((row) => {
  const cells = [...row.cells].map((cell) => cell.textContent);
  return { row, words: fold(cells.join(" ")), keys: cells.with(1, +row.cells[1].dataset.key) };
});
const collator = new Intl.Collator(undefined, { numeric: true });
function show(limit = 100) {
  const words = fold(search.value).split(/\s+/);
  const found = rows.filter((entry) => words.every((word) => entry.words.includes(word)));
  body.replaceChildren(...found.slice(0, limit).map((entry) => entry.row));
  count.value = `Showing ${body.rows.length} of ${found.length}`;
  all.hidden = found.length <= limit;
}
document.querySelectorAll("th").forEach((heading, column, headings) => heading.onclick = () => {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = column === 1 ? (a, b) => a - b : collator.compare;
  rows.sort((a, b) => sign * compare(a.keys[column], b.keys[column]));
  show();
});
search.oninput = window.onafterprint = () => show();
all.onclick = window.onbeforeprint = () => show(Infinity);
show();
