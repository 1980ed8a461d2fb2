// The door screen: it shows what the terminal says, and passes on the keys.

import { $, call, pause } from "./api.js";

const IDLE_MS = 300;
const BUSY_MS = 100;
const VIEWS = {
  ready: "keys", enter_code: "keys", show_card: "card", asking_panel: "wait", wait: "wait",
  granted: "yes", enrolled: "yes", refused: "no", not_allowed: "no", not_enrolled: "no",
  out_of_service: "stop",
};
const KEYS = { Enter: "#", Backspace: "*", Escape: "*" };
const main = $("main");
// One request at a time, so that quick fingers can't get their digits out of order.
let queue = Promise.resolve();

function show({ prompt, text, typed, wait_seconds: wait }) {
  Object.assign(main.dataset, { prompt, view: VIEWS[prompt] ?? "hand" });
  if ($("h1").textContent !== text) $("h1").textContent = text;
  $("#note").textContent = wait ? `${wait} s` : "●".repeat(Math.min(typed, 12));
}

function ask(request, body) {
  const down = () => show({ prompt: "out_of_service", text: "Out of service", typed: 0 });
  return (queue = queue.then(() => call(request, body)).then(show, down));
}

main.addEventListener("click", ({ target }) => {
  if (target.dataset.key) ask("POST /key", { key: target.dataset.key });
});

addEventListener("keydown", (event) => {
  const key = KEYS[event.key] ?? event.key;
  const pressesAButton = event.key === "Enter" && event.target.matches("button, a");
  if (/^[0-9#*]$/.test(key) && !pressesAButton) ask("POST /key", { key });
});

addEventListener("contextmenu", (event) => event.preventDefault());

while (true) {
  await ask("GET /state");
  await pause(main.dataset.prompt.startsWith("ready") ? IDLE_MS : BUSY_MS);
}
