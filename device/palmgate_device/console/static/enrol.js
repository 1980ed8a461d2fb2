// Starts an enrolment at the terminal, and follows it to the person's code.

import { $, call, confirmed, fields, onSubmit, pause, poll } from "./api.js";

const FRAME_MS = 150;
const STEPS = { sampling: 1, testing: 2, card: 3, done: 3 };
const BONES = [[0, 1, 2, 3, 4], [0, 5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [0, 17, 18, 19, 20], [5, 9, 13, 17]];
const form = $("#start");
let added = null;

function show(part) {
  for (const id of ["start", "following", "finished"]) $(`#${id}`).hidden = id !== part;
}

function step(number) {
  document.querySelectorAll(".steps li").forEach((item, index) => {
    item.ariaCurrent = index === number ? "step" : null;
  });
}

function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

async function whoIsIt({ name, groups }) {
  if (form.dataset.person) return call(`GET /api/people/${form.dataset.person}`);
  const [known] = (await call(`GET /api/people?${new URLSearchParams({ name })}`)).people;
  if (!known) return (added = await call("POST /api/people", { name, groups }));
  const question = `${known.name} is on the list already. Is this the same person? If not, use another name.`;
  if (known.id !== added?.id && !(await confirmed(question, "Same person"))) return null;
  const regrouped = known.id === added?.id || groups?.length;
  return regrouped ? call(`PATCH /api/people/${known.id}`, { groups }) : known;
}

function draw({ image, outlines, landmarks }) {
  const line = (points) => `M${points.join("L")}`;
  if (image) Object.assign($(".viewfinder img"), { src: image, hidden: false });
  const bones = landmarks.length ? BONES.map((bone) => line(bone.map((n) => landmarks[n]))) : [];
  $(".bones").setAttribute("d", bones.join(""));
  $(".regions").setAttribute("d", outlines.map((corners) => `${line(corners)}Z`).join(""));
}

function report({ stage, hand, hands, samples, samples_wanted: wanted }, prompt) {
  const count = { testing: "Testing the match", card: "Waiting for the card" }[stage];
  const which = hands > 1 ? `Hand ${hand} of ${hands}: ` : "";
  say($("#prompt"), prompt);
  say($("#count"), `${which}${count ?? `${samples} of ${wanted} samples`}`);
  $("progress").value = ((hand - 1) * wanted + samples) / (hands * wanted);
  step(STEPS[stage]);
}

async function follow(person) {
  while (true) {
    const read = async (path) => (await poll(path)).json();
    const [{ progress, prompt }, frame] = await Promise.all(["/api/enrolment", "/api/preview"].map(read));
    if (progress?.name !== person.name) throw new Error("This page lost track of the enrolment. People shows whether it finished.");
    if (progress.stage === "failed") throw new Error(`The enrolment did not finish: ${progress.problem}.`);
    if (progress.stage === "done") return;
    report(progress, prompt);
    draw(frame);
    await pause(FRAME_MS);
  }
}

async function finish(person) {
  const { has_code, has_card } = await call(`GET /api/people/${person.id}`);
  if (!has_code && !has_card) {
    $("#code").textContent = (await call(`POST /api/people/${person.id}/code`)).code;
    $("#new-code").hidden = false;
  }
  $("#enrolled-name").textContent = person.name;
  $("#their-page").href = `/people/${person.id}`;
  step(STEPS.done);
  show("finished");
  $("#finished h2").focus();
}

onSubmit(form, async () => {
  const { consent, both, card, ...who } = fields(form);
  const person = await whoIsIt(who);
  if (!person) return;
  await call(`POST /api/people/${person.id}/enrolment`, { consent, card, hands: both ? 2 : 1 });
  show("following");
  $("#prompt").focus();
  try {
    await follow(person);
    await finish(person);
  } catch (error) {
    step(0);
    show("start");
    $("button", form).focus();
    throw error;
  }
});

$("#cancel").addEventListener("click", () => call("DELETE /api/enrolment"));
