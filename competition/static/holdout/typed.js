// Puts typed text back into a form that the server did not take, as after an ended session.

const KEY = "typed";
const texts = (form) => [...form.querySelectorAll("textarea, input:is(:not([type]), [type=text], [type=number], [type=datetime-local])")];

function keep(form) {
  const typed = texts(form).filter((field) => field.value !== field.defaultValue);
  // Never in place of text that waits to be put back, as by the log-in form.
  if (typed.length && !form.querySelector("[type=password]")) {
    sessionStorage.setItem(KEY, JSON.stringify({ path: location.pathname, values: typed.map(({ id, value }) => [id, value]) }));
  }
}

document.addEventListener("submit", ({ target }) => keep(target));
document.addEventListener("htmx:beforeRequest", ({ target }) => target.form && keep(target.form));

const kept = JSON.parse(sessionStorage.getItem(KEY));
sessionStorage.removeItem(KEY);
if (kept && (kept.waits || document.querySelector(".not-taken"))) {
  const fields = kept.path === location.pathname ? kept.values.map(([id]) => document.getElementById(id)) : [];
  if (fields.some(Boolean)) fields.forEach((field, place) => field && (field.value = kept.values[place][1]));
  else sessionStorage.setItem(KEY, JSON.stringify({ ...kept, waits: true }));
}
