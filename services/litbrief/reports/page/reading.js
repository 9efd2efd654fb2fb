// Shows a sentence's evidence. Each sentence carries its own card in a <template>.
const report = document.getElementById("report");
const panel = document.getElementById("evidence");
const card = document.getElementById("card");
const sentences = () => [...report.querySelectorAll(".sentence")];
const selected = () => report.querySelector(".sentence[aria-current]");

function select(sentence) {
  selected()?.removeAttribute("aria-current");
  sentence?.setAttribute("aria-current", "true");
  card.replaceChildren(sentence?.querySelector("template").content.cloneNode(true) ?? "");
  panel.classList.toggle("open", Boolean(sentence));
  panel.scrollTop = 0;
  sentence?.scrollIntoView({ block: "nearest" });
  panel.dispatchEvent(new Event("shown"));
}

function close() {
  selected()?.focus({ preventScroll: true });
  select(null);
}

report.addEventListener("click", ({ target }) => {
  const sentence = target.closest(".sentence");
  if (sentence && getSelection().isCollapsed) select(sentence);
});

report.addEventListener("keydown", (event) => {
  const sentence = event.target.closest(".sentence");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!sentence || !(step || event.key === "Enter" || event.key === " ")) return;
  event.preventDefault();
  const next = step ? (sentences()[sentences().indexOf(sentence) + step] ?? sentence) : sentence;
  select(next);
  (step ? next : panel).focus({ preventScroll: true });
});

panel.querySelector(".close").addEventListener("click", close);
document.addEventListener("keydown", ({ key }) => key === "Escape" && close());
