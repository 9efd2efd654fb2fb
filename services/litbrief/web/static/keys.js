// Shows a new key's secret, which is in the reply alone.
import { refresh } from "./forms.js";

document.getElementById("issue")?.addEventListener("done", ({ target, detail }) => {
  const issued = document.getElementById("issued");
  issued.hidden = false;
  issued.control.value = detail.secret;
  issued.control.select();
  target.reset();
  refresh();
});
