// A form with data-api="METHOD PATH" sends its fields there as JSON. It may also have:
//   data-body      JSON to send instead
//   data-confirm   a question to ask first
//   data-show      a title, under which the secret in the answer is shown
//   data-download  the answer is a file
//   data-then      where to go next, or "stay"; without it, the page reloads
//   data-done      what to say afterwards

import { confirmed, fields, go, send, showSecret, toast, working } from "./api.js";

async function submit(form, button) {
  const { api, body, confirm, show, download, then, done, token } = form.dataset;
  for (const again of form.querySelectorAll("[data-repeats]")) {
    if (again.value !== fields(form)[again.dataset.repeats]) {
      throw new Error("The two don't match. Type them again.");
    }
  }
  if (confirm && !(await confirmed(confirm, button.firstChild.textContent))) return;
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await send(api, body ? JSON.parse(body) : fields(form), headers);
  if (show) await showSecret(show, Object.values(await response.json())[0]);
  if (download !== undefined) {
    await save(response);
    form.reset();
  }
  if (then === "stay" || download !== undefined) toast(done ?? "");
  else go(then, done);
}

async function save(response) {
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition").split('"')[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  working(event.target, () => submit(event.target, event.submitter));
});

if (sessionStorage.getItem("done")) toast(sessionStorage.getItem("done"));
sessionStorage.removeItem("done");
