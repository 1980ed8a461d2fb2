// Turns a schedule's boxes and times into the hours that the API takes.

import { $ } from "./api.js";

function line(row) {
  const days = [...row.querySelectorAll(":checked")].map((box) => box.value);
  const [start, end] = [...row.querySelectorAll("[type=time]")].map((field) => field.value);
  return days.length ? `${days} ${start}-${end === "00:00" ? "24:00" : end}` : "";
}

for (const button of document.querySelectorAll("[data-more-hours]")) {
  const rows = () => [...button.form.querySelectorAll(".hours")];
  button.form.addEventListener("submit", () => {
    $("[name=hours]", button.form).value = rows().map(line).join(";");
  });
  button.addEventListener("click", () => {
    const row = rows().at(-1).cloneNode(true);
    for (const box of row.querySelectorAll(":checked")) box.checked = false;
    rows().at(-1).after(row);
    $("input", row).focus();
  });
}
