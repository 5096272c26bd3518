// What every page of the desk does. Forms are sent in the background, so that one which is refused
// keeps what was typed, and an element with `data-key` answers to that key.
const problem = document.querySelector("#problem");
let sending = false;

function complain(words) {
  problem.textContent = words;
  problem.hidden = false;
}

async function send(form, button) {
  if (sending) return;
  sending = true;
  const body = new URLSearchParams(new FormData(form, button));
  let reply;
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    reply = await response.json();
  } catch {
    reply = { problem: "The desk did not answer. Look at the terminal where `grader review` runs." };
  }
  if (reply.problem) {
    sending = false;
    complain(`Not saved. ${reply.problem}`);
    return;
  }
  form.dispatchEvent(new Event("saved", { bubbles: true }));
  if (reply.go) location.assign(reply.go);
  else location.reload();
}

function takesText(element) {
  return element.matches("textarea, input:not([type=checkbox])");
}

addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, event.submitter);
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") event.target.blur();
  if (takesText(event.target) || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!control) return;
  event.preventDefault();
  if (takesText(control)) {
    control.focus();
    control.select();
  } else {
    control.click();
  }
});

// A page that Back brings out of the browser's cache would show marks as they no longer are.
addEventListener("pageshow", (event) => event.persisted && location.reload());
