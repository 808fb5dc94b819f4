// The map: a sample of the records, coloured by group. A line drawn round points selects them.
import { get } from "./api.js";
import { selection } from "./selection.js";
import { $ } from "./shell.js";

const MARGIN = 14;
const REACH = 12;
const MOST_NAMES = 14;
const canvas = $("map");
const shown = {
  rows: [], points: [], labels: [], confidence: [], groups: [], asked: [], opened: undefined,
  onSelect() {}, onPick() {},
};
let loop = null, pointedRow = null, frame;

export function updateMap(changes) {
  Object.assign(shown, changes);
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

function placer() {
  const width = canvas.clientWidth - 2 * MARGIN, height = canvas.clientHeight - 2 * MARGIN;
  return ([x, y]) => [MARGIN + x * width, MARGIN + (1 - y) * height];
}

function pathThrough(places) {
  const path = new Path2D();
  for (const place of places) path.lineTo(...place);
  return path;
}

function draw() {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d"), places = shown.points.map(placer());
  const colours = new Map(shown.groups.map((group) => [group.id, group.colour]));
  const radius = places.length > 1500 ? 1.8 : places.length > 500 ? 2.5 : 3.5;
  const circle = (place, size) => {
    pen.beginPath();
    pen.arc(...place, size, 0, 2 * Math.PI);
  };
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.strokeStyle = getComputedStyle(canvas).color;
  places.forEach((place, n) => {
    const isSelected = selection.rows.has(shown.rows[n]);
    const isDimmed = shown.opened !== undefined && shown.labels[n] !== shown.opened;
    pen.globalAlpha = isSelected ? 1 : isDimmed ? 0.1 : 0.25 + 0.7 * (shown.confidence[n] ?? 0);
    pen.fillStyle = colours.get(shown.labels[n]) ?? "#888";
    circle(place, radius + isSelected);
    pen.fill();
    if (isSelected) pen.stroke();
  });
  pen.globalAlpha = 1;
  pen.lineWidth = 1.5;
  const asked = shown.asked.map(placer());
  for (const place of asked) {
    circle(place, 7);
    pen.stroke();
  }
  pen.setLineDash([4, 4]);
  pen.stroke(pathThrough(asked));
  if (loop) pen.stroke(pathThrough([...loop, loop[0]]));
  pen.setLineDash([]);
  writeNames(pen, places);
}

// Above the middle of the largest named groups, where there is room.
function writeNames(pen, places) {
  const named = shown.groups.filter((group) => group.name).sort((a, b) => b.size - a.size).slice(0, MOST_NAMES);
  const middle = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const taken = [];
  Object.assign(pen, {
    font: "600 11px system-ui, sans-serif", textAlign: "center", lineWidth: 3, lineJoin: "round",
    fillStyle: pen.strokeStyle, strokeStyle: getComputedStyle($("mapping")).backgroundColor,
  });
  for (const group of named) {
    const own = places.filter((_, n) => shown.labels[n] === group.id);
    if (own.length === 0) continue;
    const text = group.name.length > 22 ? `${group.name.slice(0, 21)}…` : group.name, half = pen.measureText(text).width / 2;
    const x = Math.min(Math.max(middle(own.map(([across]) => across)), half), canvas.clientWidth - half);
    const y = Math.max(middle(own.map(([, down]) => down)) - 10, 10);
    if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 13)) continue;
    taken.push({ x, y, half });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}

function rowAt(event) {
  const distances = shown.points.map(placer()).map(([x, y]) => Math.hypot(x - event.offsetX, y - event.offsetY));
  const nearest = distances.indexOf(Math.min(...distances));
  return distances[nearest] < REACH ? shown.rows[nearest] : null;
}

async function point(event) {
  const row = rowAt(event);
  if (row === pointedRow) return;
  pointedRow = row;
  const record = row === null ? null : await get("record", { row }).catch(() => null);
  if (row === pointedRow) $("pointed").textContent = record ? `${record.name}  ${record.digest}` : "";
}

function rowsInside(corners) {
  const [[left, top], [right, bottom]] = [corners[0], corners.at(-1)];
  // A nearly straight drag means the box of which it is the diagonal.
  const length = Math.hypot(right - left, bottom - top);
  const isStraight = corners.every(([x, y]) => Math.abs((x - left) * (bottom - top) - (y - top) * (right - left)) < 0.15 * length ** 2);
  const path = pathThrough(isStraight ? [[left, top], [right, top], [right, bottom], [left, bottom]] : corners);
  const pen = new OffscreenCanvas(1, 1).getContext("2d"), place = placer();
  return shown.rows.filter((_, n) => pen.isPointInPath(path, ...place(shown.points[n])));
}

canvas.onpointerdown = (event) => {
  if (event.button !== 0) return;
  loop = [[event.offsetX, event.offsetY]];
  canvas.setPointerCapture(event.pointerId);
};
canvas.onpointermove = (event) => {
  if (!loop) return point(event);
  loop.push([event.offsetX, event.offsetY]);
  return updateMap({});
};
canvas.onpointerup = (event) => {
  const corners = loop;
  canvas.onpointercancel();
  if (corners?.some(([x, y]) => Math.hypot(x - event.offsetX, y - event.offsetY) > REACH / 2)) {
    shown.onSelect([...new Set([...(event.shiftKey ? selection.rows : []), ...rowsInside(corners)])]);
  } else if (corners && rowAt(event) !== null) shown.onPick(rowAt(event));
};
canvas.onpointercancel = () => {
  loop = null;
  updateMap({});
};
// A finger scrolls the page, unless this button is on.
$("lasso").onclick = () => { $("lasso").ariaPressed = String(canvas.classList.toggle("selecting")); };
selection.addEventListener("change", () => updateMap({}));
new ResizeObserver(() => updateMap({})).observe(canvas);
