// Sends files, and keeps their states current.
import { post, refresh } from "./forms.js";

const drop = document.getElementById("drop");
const sending = document.getElementById("sending");
let timer;
let queue = Promise.resolve();
let unsent = 0;

function watch(delay = 1000) {
  timer ??= setTimeout(async () => {
    await refresh().catch(() => {});
    timer = null;
    if (unsent || document.querySelector("[data-pending]")) watch();
  }, delay);
}

function send(file) {
  const row = sending.appendChild(document.createElement("li"));
  const tell = (words, tone) => ([row.textContent, row.className] = [`${file.name}: ${words}`, tone]);
  const fields = new URLSearchParams({ filename: file.name, collection: drop.dataset.collection });
  tell("sending", "working");
  unsent += 1;
  queue = queue.then(async () => {
    try {
      const reply = await post("/v1/LibraryService/CreateUpload", file, { "Litbrief-Fields": fields });
      if ((await reply.json()).duplicate) tell("already in the library", "meta");
      else row.remove();
    } catch (error) {
      tell(error.message, "problem");
    }
    if (!--unsent) await refresh().catch(() => {});
    watch(300);
  });
}

function sendEntry(entry) {
  if (entry.name.startsWith(".")) return;
  if (entry.isFile) return entry.file(send);
  const reader = entry.createReader();
  const more = () => reader.readEntries((some) => some.length && (some.forEach(sendEntry), more()));
  more();
}

if (drop) {
  const chooser = drop.querySelector("input");
  const sendChosen = () => {
    [...chooser.files].forEach(send);
    chooser.value = "";
  };
  chooser.addEventListener("change", sendChosen);
  sendChosen(); // on a slow line, files can be chosen before this script arrives
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      drop.classList.toggle("over", type === "dragover");
      if (type !== "drop") return;
      for (const item of [...event.dataTransfer.items].filter(({ kind }) => kind === "file")) {
        const entry = item.webkitGetAsEntry();
        if (entry?.isDirectory) sendEntry(entry);
        else send(item.getAsFile());
      }
    });
  }
  addEventListener("beforeunload", (event) => unsent && event.preventDefault());
}

document.querySelector("[type=search]").addEventListener("input", ({ target }) => {
  if (!target.value) document.getElementById("found").replaceChildren();
});
if (document.querySelector("[data-pending]")) watch();
