// Follows a report as it is written, and records thumbs. The server renders every part.
import { busyWith, post } from "./forms.js";

const view = document.getElementById("view");
const report = document.getElementById("report");
const status = document.getElementById("status");
const comment = document.getElementById("comment");
const name = view.dataset.name;
let makingOpened = null; // once the reader has chosen

function replace(old, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const fresh = template.content.firstElementChild;
  if (!old) return report.append(fresh);
  // The reader keeps their place. Verdicts come in any order, so a sentence is known by its text.
  const twin = (sentence) =>
    [...fresh.querySelectorAll(".sentence")].find((s) => s.textContent === sentence?.textContent);
  twin(old.querySelector("[aria-current]"))?.setAttribute("aria-current", "true");
  const focused = twin(old.querySelector(":focus"));
  const making = fresh.querySelector("#making");
  if (making) making.open = makingOpened ?? making.open;
  old.replaceWith(fresh);
  focused?.focus({ preventScroll: true });
}

function follow() {
  const source = new EventSource(`/${name}/live`);
  source.onmessage = ({ data }) => {
    const { count, changed, ended } = JSON.parse(data);
    for (const [place, html] of Object.entries(changed)) replace(report.children[place], html);
    while (report.children.length > count) report.lastElementChild.remove();
    status.textContent = "";
    if (!ended) return;
    source.close();
    delete view.dataset.live;
    status.textContent = "Done";
    document.title = `${report.querySelector("h1").textContent} · litbrief`;
  };
  source.onerror = () => {
    source.close();
    status.textContent = "Reconnecting…";
    setTimeout(async () => {
      const page = await fetch(location.href, { method: "HEAD" }).catch(() => null);
      if ([401, 404].includes(page?.status)) location.reload();
      else follow();
    }, 1000);
  };
}

const keyOf = (target) => `${target.section ?? ""} ${target.document ?? ""}`;
const votes = new Map(JSON.parse(view.dataset.votes).feedback.map((vote) => [keyOf(vote), vote]));

function showVotes() {
  for (const button of view.querySelectorAll(".thumbs button")) {
    button.ariaPressed = votes.get(keyOf(button.parentElement.dataset))?.rating === button.value;
  }
}

async function vote(target, change) {
  const feedback = { ...votes.get(keyOf(target)), ...target, report: name, ...change };
  const reply = await post("/v1/FeedbackService/SetFeedback", JSON.stringify({ feedback }));
  votes.set(keyOf(target), await reply.json());
  showVotes();
}

view.addEventListener("click", ({ target }) => {
  if (target.closest("#making summary")) makingOpened = !target.closest("#making").open;
  const button = target.closest(".thumbs button");
  if (!button) return;
  const rating = button.ariaPressed === "true" ? "RATING_UNSPECIFIED" : button.value;
  vote(button.parentElement.dataset, { rating }).catch((error) => alert(error.message));
});

comment.addEventListener("submit", (event) => {
  event.preventDefault();
  busyWith(comment, () => vote({}, { comment: comment.elements.comment.value }), "Thank you.");
});

document.getElementById("evidence").addEventListener("shown", showVotes);
comment.elements.comment.value = votes.get(keyOf({}))?.comment ?? "";
showVotes();
if ("live" in view.dataset) follow();
