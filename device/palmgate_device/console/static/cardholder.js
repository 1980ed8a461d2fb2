// Adds someone who enters by card plus code, and shows the code.

import { $, call, fields, go, onSubmit, showSecret } from "./api.js";

const form = $("#cardholder");

// A reader presses Enter after the number, which would add them before their groups are chosen.
$("[name=card]").addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());

onSubmit(form, async () => {
  const person = await call("POST /api/people", { ...fields(form), card_and_code: true });
  const { code } = await call(`POST /api/people/${person.id}/code`);
  await showSecret("Their personal code", code);
  go(`/people/${person.id}`);
});
