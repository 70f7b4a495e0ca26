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

async function refresh() {
  // Not under the hands of someone who types, or reads a value off a chart.
  const isInUse = document.activeElement.matches("input, select") || document.querySelector("canvas:hover");
  if (document.hidden || (isInUse && Date.now() - refreshedAt < 6 * REFRESH_EVERY)) return;
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_EVERY) });
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("main");
    if (!fresh.querySelector("#refreshed")) return location.reload();
    const [form, focused] = [document.querySelector("form"), document.activeElement];
    if (form) fresh.querySelector("form").replaceWith(form);
    document.querySelector("main").replaceWith(fresh);
    if (form?.contains(focused)) focused.focus();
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
