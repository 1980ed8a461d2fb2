// Keeps the parts of the page that are marked data-live up to date.

import { $, pause, poll } from "./api.js";

const REFRESH_MS = 1000;
const parts = [...document.querySelectorAll("[data-live]")];
const shown = new Map(parts.map((part) => [part, part.innerHTML]));

async function refresh() {
  const text = await (await poll(location.pathname)).text();
  const page = new DOMParser().parseFromString(text, "text/html");
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    // Only what has changed is replaced, so that focus stays and a screen reader isn't repeated.
    if (fresh.innerHTML === shown.get(part)) continue;
    shown.set(part, fresh.innerHTML);
    const focused = part.contains(document.activeElement) && document.activeElement.href;
    part.replaceChildren(...fresh.childNodes);
    [...part.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  }
}

while (true) {
  await pause(REFRESH_MS);
  if (!document.hidden) $("#offline").hidden = await refresh().then(() => true, () => false);
}
