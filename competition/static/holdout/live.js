// Parts of a page that refresh themselves through htmx, without disturbing the person who reads them.

const trouble = document.getElementById("trouble");
const lastAnswers = new Map();
let restore = () => {};

const isPoll = ({ requestConfig }) => requestConfig.verb === "get" && !requestConfig.triggeringEvent?.isTrusted;

function report(message) {
  trouble.textContent = message;
  trouble.hidden = !message;
}

// What tells a control from its neighbours, and stays the same when the part is drawn again.
const identity = (control) => [control.tagName, control.getAttribute("href"), control.form?.getAttribute("action"), control.ariaLabel, control.textContent].join("|");
const lookalikes = (part, wanted) => [...part.querySelectorAll("a, button, summary, input, select, [tabindex]")].filter((control) => identity(control) === wanted);

function remember(part) {
  const scrolled = [...part.querySelectorAll(".table[id]")].map((box) => [box.id, box.scrollLeft]);
  const opened = [...part.querySelectorAll("details[id]")].map((box) => [box.id, box.open]);
  const focused = document.activeElement;
  const place = lookalikes(part, identity(focused)).indexOf(focused);
  return () => {
    for (const [id, left] of scrolled) document.getElementById(id)?.scrollTo({ left });
    for (const [id, open] of opened) document.getElementById(id)?.toggleAttribute("open", open);
    const drawn = document.getElementById(part.id);
    if (place >= 0 && drawn) lookalikes(drawn, identity(focused))[place]?.focus({ preventScroll: true });
  };
}

document.addEventListener("htmx:beforeRequest", (event) => {
  if (isPoll(event.detail) && document.hidden) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap) return;
  const { target } = detail;
  // Each answer has its own time, and masks the CSRF token differently.
  const answer = detail.serverResponse.replace(/data-now="[^"]*"|name="csrfmiddlewaretoken" value="\w+"/g, "");
  if (isPoll(detail) && target.id && lastAnswers.get(target.id) === answer) {
    detail.shouldSwap = false;
    return;
  }
  lastAnswers.set(target.id, answer);
  restore = remember(target);
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  restore();
  const news = target.querySelector("[data-announce]");
  if (news) document.getElementById("announcer").textContent = news.textContent;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const { xhr } = detail;
  if (detail.successful) report("");
  else if (xhr.getResponseHeader("Content-Type") === "application/json") report(JSON.parse(xhr.responseText).detail);
  else if (xhr.status) report(`The server answered with error ${xhr.status}. This page may be out of date.`);
});

document.addEventListener("htmx:sendError", () => report("The server cannot be reached. This page may be out of date."));
