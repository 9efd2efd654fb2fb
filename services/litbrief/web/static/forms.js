// A form with data-call is sent there as JSON, and its fields' names are paths in the message.

export async function post(path, body, headers = {}) {
  const reply = await fetch(path, { method: "POST", body, headers }).catch(() => {
    throw new Error("The server cannot be reached. Try again.");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) throw new Error("You are signed out. Sign in again in another tab.");
  const { message } = await reply.json().catch(() => ({ message: `error ${reply.status}` }));
  throw new Error(message[0].toUpperCase() + message.slice(1));
}

// Fetches this page again, and takes over the regions that have changed.
let refreshes = 0;
export async function refresh() {
  const turn = ++refreshes;
  const reply = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!reply.ok || turn !== refreshes) return; // a later one is under way
  for (const region of document.querySelectorAll("[data-refresh]")) {
    const latest = fresh.getElementById(region.id);
    if (!latest.isEqualNode(region)) region.replaceWith(latest);
  }
}

// Does the work once at a time, and shows its outcome in the form.
export async function busyWith(form, work, done = "") {
  if (form.ariaBusy) return;
  const output = form.querySelector("output");
  form.ariaBusy = "true";
  output.value = "";
  try {
    await work();
    [output.value, output.className] = [done, "good"];
  } catch (error) {
    [output.value, output.className] = [error.message, "problem"];
    output.scrollIntoView({ block: "nearest" });
  }
  form.ariaBusy = null;
}

function valueOf({ value, dataset }) {
  if (dataset.type === "boolean") return true;
  if (dataset.type === "list") return value.split(";").map((item) => item.trim()).filter(Boolean);
  return value;
}

function messageOf(form) {
  const message = {};
  for (const field of form.querySelectorAll("[name]")) {
    const path = field.dataset.field ?? field.name;
    const unticked = ["checkbox", "radio"].includes(field.type) && !field.checked;
    if (!path || !field.value || unticked) continue;
    const steps = path.replace("[]", "").split(".");
    const last = steps.pop();
    const parent = steps.reduce((branch, step) => (branch[step] ??= {}), message);
    if (path.endsWith("[]")) (parent[last] ??= []).push(field.value);
    else parent[last] = valueOf(field);
  }
  return message;
}

async function send(form, { call, into, then }) {
  // Sending the same form again after a lost reply must not make a second report.
  const id = form.elements.request_id;
  if (id) id.value ||= crypto.getRandomValues(new Uint32Array(4)).join("-");
  const reply = await post(call, JSON.stringify(messageOf(form)));
  if (id) id.value = "";
  if (into) {
    const region = document.getElementById(into);
    region.innerHTML = await reply.text();
    return region.firstElementChild.focus();
  }
  const detail = await reply.json();
  form.dispatchEvent(new CustomEvent("done", { detail }));
  if (then === "open") location.assign(`/${detail.name}`);
  else if (then === "browse") location.assign(`/library?collection=${detail.name}`);
  else if (!then) location.reload();
  else if (then !== "stay") location.assign(then);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const options = { ...form.dataset, ...event.submitter?.dataset };
  if (!options.call) return;
  event.preventDefault();
  if (options.confirm && !confirm(options.confirm)) return;
  busyWith(form, () => send(form, options), options.done);
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.elements.request_id) target.form.elements.request_id.value = "";
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
