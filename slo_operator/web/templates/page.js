// Keeps a status page fresh, says how old it is, and draws its charts. The page can be read without it.
"use strict";

const REFRESH_EVERY = 10_000;
let refreshedAt = Date.now();
let shownHours = 0;
let charts = [];

function showAge() {
  const seconds = Math.round((Date.now() - refreshedAt) / 1000);
  for (const age of document.querySelectorAll("[data-age]")) {
    age.textContent = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  }
  document.getElementById("refreshed").hidden = false;
}

function draw(canvas) {
  const style = getComputedStyle(canvas);
  const [tone, faint, rule] = ["--tone", "--faint", "--rule"].map((name) => style.getPropertyValue(name).trim());
  const { unit, zone: timeZone } = canvas.dataset;
  const data = JSON.parse(canvas.dataset.points).map(([x, y]) => ({ x, y }));
  const max = data.at(-1).x;
  const min = Math.max(data[0].x, shownHours ? max - shownHours * 3_600_000 : 0);
  const day = { day: "numeric", month: "short" };
  const clock = { hour: "2-digit", minute: "2-digit", second: max - min < 1_800_000 ? "2-digit" : undefined };
  const written = (time, parts) => new Date(time).toLocaleString("en-GB", { timeZone, ...parts });
  const line = { data, borderColor: tone, backgroundColor: `${tone}22`, borderWidth: 2, pointRadius: 0, fill: "origin" };
  return new Chart(canvas, {
    type: "line",
    data: { datasets: [{ ...line, stepped: canvas.id === "burn" ? "after" : false, clip: 4 }] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", axis: "x", intersect: false },
      layout: { padding: { right: 6 } },
      scales: {
        x: {
          type: "linear",
          min,
          max,
          grid: { display: false },
          ticks: { color: faint, count: 4, maxRotation: 0, callback: (time) => written(time, max - min > 2e8 ? day : clock) },
        },
        y: {
          beginAtZero: true,
          suggestedMax: 1,
          grid: { color: rule },
          afterFit: (axis) => (axis.width = 60),
          ticks: { color: faint, maxTicksLimit: 5, callback: (value) => value.toLocaleString("en-GB") + unit },
        },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          callbacks: {
            title: ([point]) => `${written(point.raw.x, { ...day, ...clock })} ${timeZone}`,
            label: (point) => point.raw.y + unit,
          },
        },
      },
    },
  });
}

function drawAll() {
  charts.forEach((chart) => chart.destroy());
  charts = window.Chart ? [...document.querySelectorAll("canvas[data-points]")].map(draw) : [];
  for (const button of document.querySelectorAll("[data-hours]")) {
    button.parentElement.hidden = false;
    button.setAttribute("aria-pressed", Number(button.dataset.hours) === shownHours);
    button.onclick = () => {
      shownHours = Number(button.dataset.hours);
      drawAll();
    };
  }
}

// Makes a node like a fresh one by the least change. What stays in place keeps its focus, selection and scroll.
function update(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.data !== fresh.data) node.data = fresh.data;
    return;
  }
  if (node.matches("script, .zoom, #refreshed")) return;
  // The chart has given its canvas a size.
  for (const { name } of node.matches("canvas") ? [] : [...node.attributes]) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);

  const kind = (child) => `${child.nodeName} ${child.id ?? ""}`;
  const unused = new Map([...node.childNodes].map((child) => [kind(child), []]));
  node.childNodes.forEach((child) => unused.get(kind(child)).push(child));
  const pairs = [...fresh.childNodes].map((child) => [unused.get(kind(child))?.shift(), child]);
  [...unused.values()].flat().forEach((child) => child.remove());
  const wanted = pairs.map(([held, child]) => (held ? (update(held, child), held) : child));
  // Moving a node takes its focus and selection away, so the others move around it.
  const inUse = [document.activeElement, getSelection().anchorNode];
  const fixed = wanted.findIndex((child) => inUse.some((used) => child.contains(used)));
  for (let index = fixed - 1; index >= 0; index--) {
    if (wanted[index].nextSibling !== wanted[index + 1]) wanted[index + 1].before(wanted[index]);
  }
  for (let index = fixed + 1; index < wanted.length; index++) {
    const place = index ? wanted[index - 1].nextSibling : node.firstChild;
    if (place !== wanted[index]) node.insertBefore(wanted[index], place);
  }
}

async function refresh() {
  // Not while someone reads a value off a chart.
  const isInUse = document.querySelector("canvas:hover");
  if (document.hidden || (isInUse && Date.now() - refreshedAt < 6 * REFRESH_EVERY)) return;
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_EVERY) });
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
    if (answer.status >= 500) throw new Error(answer.statusText);
    if (!fresh.querySelector("#refreshed")) return location.reload();
    update(document.querySelector("main"), fresh);
    refreshedAt = Date.now();
    drawAll();
  } catch {
    document.getElementById("unreachable").hidden = false;
  }
  showAge();
}

// After Back, a browser shows what was typed last, which is not what the list was filtered by.
addEventListener("pageshow", () => document.querySelector("form")?.reset());
addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_EVERY);
setInterval(showAge, 1000);
showAge();
drawAll();
