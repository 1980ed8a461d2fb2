import { call } from "./api.js";

for (const button of document.querySelectorAll("[data-visitor]")) {
  button.addEventListener("click", () => call(`POST /api/demo/${button.dataset.visitor}`));
}
