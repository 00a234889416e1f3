// Rewrites each <time data-as> in the viewer's zone, and keeps countdowns ticking.

// Deadlines are judged by the server's clock, so a viewer's wrong one must not move the countdown.
// A page brought back from the browser's cache carries an old time, so the last fresh measure is kept.
function clockSkew() {
  const [load] = performance.getEntriesByType("navigation");
  if (!load) return 0; // the browser does not say when the page arrived
  const measured = Date.parse(document.documentElement.dataset.now) - performance.timeOrigin - load.responseStart;
  try {
    if (load.type !== "back_forward") sessionStorage.setItem("skew", measured);
    return Number(sessionStorage.getItem("skew"));
  } catch {
    return 0; // storage is blocked
  }
}

const skew = clockSkew();
const toTheMinute = { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
const minutes = new Intl.DateTimeFormat("en-GB", toTheMinute);
const seconds = new Intl.DateTimeFormat("en-GB", { ...toTheMinute, second: "2-digit" });
const words = new Intl.RelativeTimeFormat("en-GB");
const UNITS = [["year", 31536000], ["month", 2592000], ["day", 86400], ["hour", 3600], ["minute", 60]];

const secondsUntil = (at) => Math.round((at - Date.now() - skew) / 1000);

function relative(at) {
  const left = secondsUntil(at);
  const unit = UNITS.find(([, length]) => Math.abs(left) >= length);
  if (unit) return words.format(Math.trunc(left / unit[1]), unit[0]);
  return left > 5 ? "in under a minute" : "just now";
}

function countdown(at) {
  const left = secondsUntil(at);
  if (left <= 0) return relative(at);
  const [d, h, min, s] = [left / 86400, (left / 3600) % 24, (left / 60) % 60, left % 60].map(Math.floor);
  if (d) return `in ${d} day${d === 1 ? "" : "s"} ${h} h`;
  return `in ${h ? `${h} h ` : ""}${min} min ${s} s`;
}

// A refusal names a time in the competition's zone.
export function inOwnZone({ detail, moment }) {
  return moment ? detail.replace(moment.text, minutes.format(new Date(moment.at))) : detail;
}

const STYLES = { moment: minutes.format, second: seconds.format, relative, countdown };

function rewrite() {
  for (const element of document.querySelectorAll("time[data-as]")) {
    const at = new Date(element.dateTime);
    const text = STYLES[element.dataset.as](at);
    if (element.textContent !== text) element.textContent = text;
    element.title ||= seconds.format(at);
  }
}

rewrite();
setInterval(rewrite, 1000);
document.addEventListener("htmx:afterSwap", rewrite);
