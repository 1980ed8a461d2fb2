// Calls to the API, and the few ways in which the console tells what came of them.

const TOAST_MS = 4000;

export const $ = (selector, within = document) => within.querySelector(selector);
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Gives the response, or throws an error whose message is fit to show.
export async function send(request, body, headers = {}) {
  const [method, path] = request.split(" ");
  const isJson = body !== undefined && !(body instanceof Blob);
  const csrf = $("meta[name=csrf-token]")?.content;
  const response = await fetch(path, {
    method,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      ...(isJson && { "Content-Type": "application/json" }),
      ...(csrf && { "X-CSRF-Token": csrf }),
      ...headers,
    },
  }).catch(() => {
    throw new Error("The console can't be reached.");
  });
  if (response.ok) return response;
  if (response.status === 401 && csrf) location.assign("/login");
  const { error } = await response.json().catch(() => ({ error: "the console had a fault" }));
  throw new Error(`${error[0].toUpperCase()}${error.slice(1)}.`);
}

export async function call(request, body, headers) {
  const response = await send(request, body, headers);
  return response.status === 204 ? null : response.json();
}

// A request that the page makes by itself, which must not keep the log-in alive.
export const poll = (path) => send(`GET ${path}`, undefined, { "X-Poll": "1" });

// Runs a form's work once at a time, and shows any error in the form.
export async function working(form, work) {
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  $(":scope > .notice", form)?.remove();
  try {
    await work();
  } catch (error) {
    const notice = document.createElement("p");
    Object.assign(notice, { className: "notice bad", role: "alert", textContent: error.message });
    form.append(notice);
    notice.scrollIntoView({ block: "nearest" });
  } finally {
    form.ariaBusy = "false";
  }
}

export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    working(form, work);
  });
}

// A form's named fields. Boxes marked data-list make a list, and other boxes true or false.
export function fields(form) {
  const values = {};
  for (const field of form.querySelectorAll("[name]")) {
    if ("list" in field.dataset) {
      values[field.name] = [...(values[field.name] ?? []), ...(field.checked ? [field.value] : [])];
    } else {
      values[field.name] = field.type === "checkbox" ? field.checked : field.value;
    }
  }
  return values;
}

function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

export async function confirmed(question, answer) {
  $("#confirm-question").textContent = question;
  $("#confirm [value=yes]").textContent = answer;
  await ask($("#confirm"));
  return $("#confirm").returnValue === "yes";
}

export async function showSecret(title, secret) {
  const output = $("#secret output");
  $("#secret-title").textContent = title;
  output.textContent = secret;
  output.classList.toggle("long", secret.length > 12);
  await ask($("#secret"));
  output.textContent = "";
}

export async function toast(text) {
  $("#toast").textContent = text;
  await pause(TOAST_MS);
  if ($("#toast").textContent === text) $("#toast").textContent = "";
}

// Loads a page, or this one afresh, and has it say what was done.
export function go(path, done) {
  if (done) sessionStorage.setItem("done", done);
  if (path) location.assign(path);
  else location.reload();
}
