// Copy buttons, confirmations, double clicks and the account menu.

async function copy(button) {
  const source = button.parentElement.querySelector("code");
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    // There is no clipboard object on plain HTTP, as in a classroom.
    getSelection().selectAllChildren(source);
    if (!document.execCommand("copy")) return;
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-copy]");
  if (button) copy(button);
  if (!target.closest(".menu")) document.querySelector(".menu[open]")?.removeAttribute("open");
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// A form's question is asked here, or else by the server on a page of its own.
document.addEventListener(
  "submit",
  (event) => {
    const { question } = event.target.elements;
    if (!question) return;
    question.disabled = confirm(question.value);
    if (!question.disabled) event.preventDefault();
  },
  { capture: true },
);

// The server does nothing twice either, but it cannot show a new token a second time.
let sent = null;
addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (sent === event.target) return event.preventDefault();
  sent = event.target;
  setTimeout(() => (sent = null), 5000);
});
addEventListener("pageshow", () => (sent = null));
