// Small savings in the set-up: the browser's time zone, and files that upload as soon as they are chosen.

for (const input of document.querySelectorAll("[data-browser-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-sends-itself]") && target.files?.length) target.form.requestSubmit();
});
