// The set-up: the browser's time zone, files that upload once chosen, and keeping what was typed.

for (const input of document.querySelectorAll("[data-browser-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-sends-itself]") && target.files?.length) target.form.requestSubmit();
});

// A form beside the step's own takes along what was typed there, since its answer replaces the page.
document.addEventListener(
  "formdata",
  ({ target, formData }) => {
    const other = document.getElementById(target.closest("[data-also-sends]")?.dataset.alsoSends);
    if (!other) return;
    for (const [name, value] of new FormData(other)) if (!formData.has(name)) formData.append(name, value);
  },
  { capture: true },
);

function showChoices() {
  for (const place of document.querySelectorAll("[data-shows-choice]")) {
    const chosen = document.querySelector(`[name="${place.dataset.showsChoice}"]:checked`);
    if (chosen) place.textContent = chosen.labels[0].textContent.trim();
  }
}
document.addEventListener("change", showChoices);
addEventListener("pageshow", showChoices);

let unsaved = false;
document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[data-warns-unsaved]")) unsaved = true;
});
document.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});

// The address holds the choices that are not saved yet. Once they are, Back should show the saved ones.
document.addEventListener("submit", ({ target }) => {
  if (target.id === "plan") history.replaceState(null, "", location.pathname);
});
