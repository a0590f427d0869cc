// A line chart in an SVG of 360 by 150.

const LEFT = 52, RIGHT = 350, TOP = 10, BOTTOM = 128;

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 });

function shape(name, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

// Each point is an x, and a y for each of one or two lines. `marked` is an x to point out.
export function draw(figure, caption, points, marked = null) {
  figure.hidden = !points.length;
  if (!points.length) return;
  const xs = points.map((it) => it[0]), ys = points.flatMap((it) => it.slice(1));
  const [first, last, low, high] = [xs[0], xs.at(-1), Math.min(...ys), Math.max(...ys)];
  const across = (x) => LEFT + (RIGHT - LEFT) * (x - first) / (last - first || 1);
  const up = (y) => BOTTOM - 6 - (BOTTOM - 6 - TOP) * (y - low) / (high - low || 1);
  const lines = points[0].slice(1).map((_, line) => shape("polyline", {
    class: line ? "second" : "first",
    points: points.map((it) => `${across(it[0])},${up(it[1 + line])}`).join(" "),
  }));
  const dot = points.find((it) => it[0] === marked) ?? points.at(-1);
  figure.querySelector("figcaption").textContent = caption;
  figure.querySelector("svg").setAttribute("aria-label", caption);
  figure.querySelector("svg").replaceChildren(
    shape("polyline", { class: "axes", points: `${LEFT},${TOP} ${LEFT},${BOTTOM} ${RIGHT},${BOTTOM}` }),
    ...lines,
    shape("circle", { cx: across(dot[0]), cy: up(dot[1]), r: 3 }),
    ...[...new Set([low, high])].map((y) => shape("text", { x: LEFT - 5, y: up(y) + 4, "text-anchor": "end" }, number(y))),
    ...[...new Set([first, last])].map((x, at) => shape("text", { x: across(x), y: BOTTOM + 15, "text-anchor": at ? "end" : "start" }, number(x))),
  );
}
