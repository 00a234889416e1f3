// Drag and drop, and a progress bar, for <form data-upload>. Without this script the form still posts.

import { inOwnZone } from "./times.js";

function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["bytes", "KB", "MB", "GB"][power]}`;
}

function complain(form, message) {
  const notice = form.querySelector(".upload-error");
  notice.textContent = message;
  notice.hidden = !message;
}

function tooLarge(form) {
  for (const { files, dataset } of form.querySelectorAll("input[data-limit]")) {
    const limit = Number(dataset.limit);
    if (files[0]?.size > limit) return `${files[0].name} is ${size(files[0].size)}, and the limit is ${size(limit)}.`;
  }
  return "";
}

function showChoice(input) {
  const zone = input.closest(".dropzone");
  const [file] = input.files;
  zone.classList.toggle("filled", Boolean(file));
  zone.querySelector(".chosen").textContent = file ? `${file.name} (${size(file.size)})` : "";
  complain(input.form, tooLarge(input.form));
}

function finish(form, request) {
  if (request.getResponseHeader("Content-Type") === "application/json") {
    const answer = JSON.parse(request.responseText);
    if (answer.location) location.assign(answer.location);
    else complain(form, inOwnZone(answer));
  } else if (request.status === 413) {
    complain(form, "The file is larger than this server takes.");
  } else {
    // A form that came back with errors: show them, and keep the chosen files.
    const page = new DOMParser().parseFromString(request.responseText, "text/html");
    const errors = [...page.querySelectorAll("main .errors, main .notice.error")].map((each) => each.textContent.trim());
    complain(form, errors.join(" ").trim() || `The server answered with error ${request.status}. Please try again.`);
  }
}

function send(form, submitter) {
  const panel = form.querySelector(".upload-progress");
  const [bar, words, cancel] = panel.children;
  const request = new XMLHttpRequest();
  const body = new FormData(form, submitter);
  const setBusy = (busy) => {
    panel.hidden = !busy;
    if (submitter) submitter.disabled = busy;
  };
  request.upload.onprogress = ({ loaded, total }) => {
    bar.value = loaded / total;
    words.textContent = loaded < total ? `${size(loaded)} of ${size(total)}` : "Storing…";
    // Once the last byte has gone, the server keeps the file whatever we do.
    cancel.hidden = loaded === total;
  };
  request.onload = () => finish(form, request);
  request.onerror = () =>
    complain(form, "The upload did not finish: the connection was lost, or the file changed after you chose it. Choose it and send it again.");
  request.onloadend = () => setBusy(false);
  cancel.onclick = () => request.abort();
  request.open("POST", form.getAttribute("action") || location.href);
  request.setRequestHeader("X-Holdout-Upload", "true");
  bar.value = 0;
  setBusy(true);
  request.send(body);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-upload]") || event.defaultPrevented) return;
  event.preventDefault();
  const problem = tooLarge(form);
  complain(form, problem);
  if (!problem) send(form, event.submitter);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches(".dropzone input")) showChoice(target);
});

// A file dropped beside the zone goes to it too, or the browser would leave the page to show the file.
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    const zone = event.target.closest?.(".dropzone") ?? document.querySelector(".dropzone");
    if (!zone || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    const input = zone.querySelector("input");
    if (event.dataTransfer.files.length !== 1) return complain(input.form, "Drop one file at a time.");
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });
}

// The browser may have kept a choice across a reload.
for (const input of document.querySelectorAll(".dropzone input")) if (input.files.length) showChoice(input);
