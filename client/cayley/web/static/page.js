// The page asks for just what it shows, twice a second. All text goes in by `textContent`.

import { draw, number } from "./chart.js";

const POLL_MILLISECONDS = 500;
const page = Object.fromEntries([...document.querySelectorAll("[id]")].map((it) => [it.id, it]));
const view = { id: location.hash.slice(1), job: null, row: null, page: 0 };

async function ask(path, body) {
  const posted = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, body && posted).catch(() => null);
  if (!response) throw new Error("`cayley web` does not answer.");
  const text = await response.text();
  if (response.ok) return JSON.parse(text);
  throw new Error(text.startsWith("{") ? JSON.parse(text).error : text);
}

function complain(error, passing = false) {
  page.error.textContent = error?.message ?? "";
  page.error.hidden = !error;
  view.passing = passing;
}

const acting = (action) => (event) => {
  event.preventDefault();
  complain(null);
  action(event).catch(complain);
};

function element(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

// Rows are kept and rewritten, so that a click is never lost to a redrawing.
function fill(body, rows, chosen, choose) {
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach(([key, ...cells], at) => {
    const row = body.rows[at] ?? body.insertRow();
    cells.forEach((text, column) => {
      const cell = row.cells[column] ?? row.insertCell();
      if (cell.textContent !== String(text)) cell.textContent = cell.title = text;
    });
    row.className = key === chosen ? "chosen" : "";
    row.tabIndex = 0;
    row.onclick = () => choose(key);
    row.onkeydown = (event) => event.key === "Enter" && choose(key);
  });
}

function best(job) {
  const moves = `${number(job.length)} move${job.length === 1 ? "" : "s"}`;
  if (job.kind === "batch") return `${number(job.solved)} of ${number(job.rows)} solved, ${moves}`;
  return job.solved ? moves : "";
}

async function showJobs() {
  const { daemon, jobs } = await ask("jobs");
  page.daemon.textContent = daemon;
  const rows = jobs.map((it) => [it.id, `${it.kind} ${it.subject}`, it.state, it.error || best(it)]);
  fill(page.jobs, rows, view.id, (id) => { location.hash = id; });
}

const ofJob = (part, fields = {}) =>
  `jobs/${encodeURIComponent(view.id)}${part}?${new URLSearchParams({ kind: view.job?.kind, ...fields })}`;

async function showJob() {
  const id = view.id, job = await ask(ofJob(""));
  if (id !== view.id) return;
  const batch = job.kind === "batch", running = ["queued", "running"].includes(job.state);
  view.job = job;
  view.row ??= ["solve", "shorten"].includes(job.kind) ? 0 : null;
  page.job.hidden = false;
  page.title.textContent = `${job.kind} ${job.subject}`;
  page.facts.textContent = [
    `${job.state}, ${job.spent.toFixed(1)} s`, best(job), job.bound && `at least ${number(job.bound)}`,
    running && job.phase, job.error,
  ].filter(Boolean).join(" · ");
  page.cancel.hidden = !running;
  page.download.hidden = page.table.hidden = !batch;
  page.download.href = `api/${ofJob("/submission")}`;
  draw(page.lengths, batch ? "Mean moves of the solved rows, by results so far" : "Moves, by seconds", job.lengths);
  const meeting = job.met === null ? "" : `: they met in round ${job.met}`;
  draw(page.rounds, `How far each side is from the other, by round${meeting}`, job.rounds, job.met);
  await Promise.all([batch && showRows(), showPath()]);
}

async function showRows() {
  const id = view.id, { rows, page: size } = await ask(ofJob("/rows", { first: page.first.value || 0 }));
  if (id !== view.id) return;
  view.page = size;
  const cells = rows.map(([index, name, length, bound, outcome]) => [index, name, length ?? "", bound ?? "", outcome]);
  fill(page.rows, cells, view.row, (row) => {
    view.row = row;
    stepTo(0);
  });
}

async function showPath() {
  const { id, row } = view, asked = Number(page.step.value);
  page.stepper.hidden = row === null;
  if (row === null) return;
  const path = await ask(ofJob("/path", { row, step: asked }));
  if (id !== view.id || row !== view.row || asked !== Number(page.step.value)) return;
  const step = Math.min(asked, path.length ?? 0), shown = JSON.stringify([id, row, step, path]);
  if (shown === view.shown) return;
  view.shown = shown;
  page.step.max = path.length ?? 0;
  page.place.textContent = [path.length === null ? "" : `${number(step)} of ${number(path.length)}`, path.outcome]
    .filter(Boolean).join(" · ");
  page.moves.replaceChildren(...path.moves.flatMap((name, at) => {
    const place = path.first + at, move = element("span", name, place < step ? "done" : place === step ? "next" : "");
    move.onclick = () => stepTo(place + 1);
    return [move, " "];
  }));
  page.picture.hidden = !path.drawn;
  if (path.drawn) page.picture.src = `api/${ofJob("/picture", { row, step, length: path.length })}`;
}

function stepTo(step) {
  page.step.value = step;
  showPath().catch(complain);
}

function turnPage(pages) {
  const first = Number(page.first.value) + pages * view.page;
  page.first.value = Math.max(0, Math.min(first, view.job.rows - 1));
  return showRows();
}

async function begin(call, fields) {
  const settings = { puzzle: page.puzzle.value, method: page.method.value, time: page.time.value };
  location.hash = (await ask(call, { ...settings, ...fields })).id;
}

const encoded = (file) => new Promise((resolve, reject) => {
  const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
  reader.onload = () => resolve([file.name, reader.result.split(",")[1] ?? ""]);
  reader.readAsDataURL(file);
});

async function upload(files) {
  const contents = Object.fromEntries(await Promise.all([...files].map(encoded)));
  page.files.value = "";
  if (Object.keys(contents).length) await begin("batch", { files: contents });
}

page.pose.onsubmit = acting(() => begin("solve", { state: page.state.value, scramble: page.scramble.checked }));
page.state.onpaste = (event) => {
  if (/'|\+\+|--/.test(event.clipboardData.getData("text").replace(/'[^' ]+'/g, ""))) page.scramble.checked = true;
};
page.random.onclick = acting(async () => {
  page.state.value = (await ask("scramble", { puzzle: page.puzzle.value })).state;
  page.scramble.checked = false;
});
page.files.onchange = acting(() => upload(page.files.files));
document.ondragover = acting(async () => page.drop.classList.add("over"));
document.ondragleave = () => page.drop.classList.remove("over");
document.ondrop = acting((event) => {
  page.drop.classList.remove("over");
  return upload(event.dataTransfer.files);
});
page.cancel.onclick = acting(() => ask(ofJob("/cancel"), {}).then(showJob));
page.step.oninput = () => stepTo(page.step.value);
page.back.onclick = () => stepTo(Number(page.step.value) - 1);
page.on.onclick = () => stepTo(Number(page.step.value) + 1);
page.earlier.onclick = acting(() => turnPage(-1));
page.later.onclick = acting(() => turnPage(1));
page.first.onchange = acting(() => turnPage(0));
window.onhashchange = acting(async () => {
  Object.assign(view, { id: location.hash.slice(1), job: null, row: null });
  page.step.value = page.first.value = 0;
  page.job.hidden = true;
  await Promise.all([view.id && showJob(), showJobs()]);
});

async function poll() {
  await Promise.all([showJobs(), view.id && showJob()]).then(
    () => view.passing && complain(null),
    (error) => complain(error, true),
  );
  setTimeout(poll, POLL_MILLISECONDS);
}

poll();
ask("choices").then(({ puzzles, methods }) => {
  page.puzzles.replaceChildren(...["3x3x3", ...puzzles].map((it) => new Option(it)));
  page.method.replaceChildren(...methods.map((it) => new Option(it)));
}, complain);
