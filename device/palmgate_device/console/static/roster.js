// Previews a roster, and imports the very bytes that were previewed.

import { $, call, go, onSubmit } from "./api.js";

const form = $("#roster");
const counted = (number, one, many) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
let upload;

function fill(section, tag, rows) {
  section.replaceChildren();
  for (const cells of rows) {
    const cell = (text) => Object.assign(document.createElement(tag), { textContent: text });
    section.insertRow().append(...cells.map(cell));
  }
}

function show(plan) {
  const rows = plan.bad_rows ? plan.errors : plan.preview;
  const columns = Object.keys(rows[0]).filter((column) => rows.some((row) => row[column]));
  const unseen = (plan.bad_rows || plan.rows) - rows.length;
  fill($("#plan thead"), "th", [columns.map((name) => name[0].toUpperCase() + name.slice(1))]);
  fill($("#plan tbody"), "td", rows.map((row) => columns.map((column) => row[column])));
  $("#plan h2").textContent = plan.bad_rows
    ? `Mend ${counted(plan.bad_rows, "row", "rows")}, then choose the file again`
    : `${counted(plan.new, "person", "people")} to add, and ${plan.rows - plan.new} to update`;
  $("#ignored").hidden = !plan.ignored_columns.length;
  $("#ignored").textContent = `These columns are ignored: ${plan.ignored_columns.join(", ")}`;
  $("#more").hidden = !unseen;
  $("#more").textContent = `And ${counted(unseen, "more row", "more rows")}.`;
  $("#apply").hidden = plan.bad_rows > 0;
  $("#plan").hidden = false;
  $("#plan h2").focus();
}

onSubmit(form, async () => {
  $("#plan").hidden = true;
  const content = new Blob([await form.file.files[0].arrayBuffer()], { type: "text/csv" });
  const { value: dates } = form.dates;
  upload = (apply) => call(`POST /api/roster?${new URLSearchParams({ dates, apply })}`, content);
  show(await upload(false));
});

onSubmit($("#apply"), async () => {
  go("/people", `Imported ${counted((await upload(true)).rows, "row", "rows")}.`);
});

// Choosing the same file again, once it is mended, must count as a change.
form.file.addEventListener("click", () => (form.file.value = ""));
form.addEventListener("change", () => form.file.files.length && form.requestSubmit());
