"use strict";
const byId = (id) => document.getElementById(id);
const game = JSON.parse(byId("game").textContent);
const last = game.frames.length - 1;
const ALL = -1, NOBODY = -1, SWIPE = 40;
const COLOURS = ["#0072b2", "#d55e00", "#007a59", "#a8487f", "#8a6a00", "#444444", "#3a8fc0", "#7044c0"];
const PLOT = { left: 36, right: 392, top: 8, bottom: 150 };
let place = 0;

// Whatever a game or a label says goes in as text, never as markup.
function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function addShape(tag, attributes, text = "") {
  const shape = document.createElementNS(byId("curve").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.textContent = text;
  return byId("curve").appendChild(shape);
}

const sight = () => Number(byId("sight").value);
const percent = (share) => `${Math.round(100 * share)}%`;
const frameOf = (mistake) => game.frames.findIndex((frame) => frame.move === mistake.moves_made);
const xOf = (frame) => PLOT.left + ((PLOT.right - PLOT.left) * frame) / Math.max(last, 1);
const yOf = (share) => PLOT.bottom + (PLOT.top - PLOT.bottom) * share;
const chancesAt = (frame) => game.curve.findLast(([start]) => start <= frame)?.[1];

function drawCard(group, [text, seats], owner) {
  const isKnown = (seat) => seats >> seat & 1;
  // A draw pile may be in no order, so its top card is not given away as the next.
  if (sight() === ALL ? owner === NOBODY && !seats : !isKnown(sight())) return add(group, "div", "card down");
  const isSecret = sight() === ALL && owner !== NOBODY && !isKnown(owner);
  add(group, "div", `card ${isSecret ? "secret" : ""} ${text.length > 3 ? "long" : ""}`, text);
}

function drawZone(parent, zone) {
  const box = add(parent, "div", zone.layout);
  const count = ["STACK", "HEAP"].includes(zone.layout) ? `: ${zone.groups[0].size}` : "";
  add(box, "div", "name", `${zone.name}${count}${zone.note && `, ${zone.note}`}`);
  const groups = add(box, "div", "groups");
  zone.groups.forEach(({ size, cards }, number) => {
    const group = add(groups, "div", `group ${number === zone.marked ? "marked" : ""}`);
    if (zone.layout === "FANS" && size > cards.length) add(group, "div", "under", `+${size - cards.length}`);
    cards.forEach((card) => drawCard(group, card, zone.owner));
    if (!size && zone.layout !== "HEAP") add(group, "div", "card empty");
    if (["FANS", "STACKS"].includes(zone.layout)) add(group, "div", "under", number);
  });
}

function drawTable(frame) {
  byId("table").replaceChildren();
  for (const owner of [NOBODY, ...game.names.keys()]) {
    const zones = frame.zones.map((number) => game.zones[number]).filter((zone) => zone.owner === owner);
    const facts = owner === NOBODY ? frame.facts?.[sight() === ALL ? game.seat : sight()] ?? [] : [];
    if (!zones.length && !facts.length && (owner === NOBODY || frame.zones.length)) continue;
    const area = add(byId("table"), "div", `area ${owner === NOBODY ? "shared" : ""} ${owner === frame.seat ? "moving" : ""}`);
    if (owner !== NOBODY) add(area, "h3", "", game.names[owner] + (owner === frame.seat ? ", to move" : ""));
    facts.forEach((fact) => add(area, "div", "", fact));
    const holder = add(area, "div", "zones");
    zones.forEach((zone) => drawZone(holder, zone));
  }
}

function drawWords(frame) {
  byId("words").replaceChildren();
  for (const line of sight() === ALL ? frame.whole : frame.public) add(byId("words"), "p", "", line);
  if (place === last) add(add(byId("words"), "p"), "strong", "", game.result);
  for (const one of (game.mistakes ?? []).filter((one) => frameOf(one) === place)) {
    const better = one.better.map((step) => step.text).join(", then ");
    const cost = `That costs about ${Math.round(100 * one.lost)} points: ${percent(one.after)} instead of ${percent(one.before)}.`;
    add(byId("words"), "p", "costly", `${game.names[game.seat]} is about to ${one.made.text}.\nBetter: ${better}.\n${cost}`);
  }
}

function drawCurve() {
  byId("curve").replaceChildren();
  for (const share of [0, 0.5, 1]) {
    addShape("line", { x1: PLOT.left, x2: PLOT.right, y1: yOf(share), y2: yOf(share), stroke: "#d4d9de" });
    addShape("text", { x: PLOT.left - 4, y: yOf(share) + 4, "text-anchor": "end" }, percent(share));
  }
  addShape("text", { x: PLOT.left, y: 166 }, game.frames[0].when);
  addShape("text", { x: PLOT.right, y: 166, "text-anchor": "end" }, game.frames[last].when);
  byId("legend").replaceChildren();
  game.names.forEach((name, seat) => {
    const points = game.curve.map(([frame, chances]) => `${xOf(frame)},${yOf(chances[seat])}`).join(" ");
    addShape("polyline", { points, fill: "none", stroke: COLOURS[seat], "stroke-width": seat === game.seat ? 2.5 : 1 });
    const now = place < last && chancesAt(place);
    add(byId("legend"), "span", "", now ? `${name} ${percent(now[seat])}` : name).style.color = COLOURS[seat];
  });
  addShape("line", { x1: xOf(place), x2: xOf(place), y1: PLOT.top, y2: PLOT.bottom, stroke: "#1d2329" });
  for (const one of (game.mistakes ?? []).filter((one) => frameOf(one) >= 0)) {
    const y = yOf(chancesAt(frameOf(one))[game.seat]);
    addShape("circle", { cx: xOf(frameOf(one)), cy: y, r: 5, fill: "#c22f2f", stroke: "#fff" });
  }
}

function show(wanted) {
  place = byId("place").value = Math.min(Math.max(wanted, 0), last);
  const frame = game.frames[place];
  byId("when").textContent = frame.when;
  drawTable(frame);
  drawWords(frame);
  drawCurve();
}

function stepTurn(direction) {
  const turnOf = (frame) => game.frames[frame].turn;
  const next = game.frames.findIndex((frame) => frame.turn > turnOf(place));
  const start = game.frames.findIndex((frame) => frame.turn === turnOf(Math.max(place - 1, 0)));
  show(direction < 0 ? start : next < 0 ? last : next);
}

function listMistakes() {
  if (!game.mistakes) return;
  add(byId("mistakes"), "h2", "", `The costly moves of ${game.names[game.seat]}`);
  if (!game.mistakes.length) add(byId("mistakes"), "p", "", "None was shown to cost a point or more.");
  for (const one of game.mistakes.filter((one) => frameOf(one) >= 0)) {
    const text = `${game.frames[frameOf(one)].when}: ${one.made.text}, −${Math.round(100 * one.lost)} points`;
    add(byId("mistakes"), "button", "", text).onclick = () => show(frameOf(one));
  }
}

function switchSight() {
  byId("sight").value = sight() === ALL ? game.seat : ALL;
  show(place);
}

const KEYS = {
  ArrowLeft: () => show(place - 1),
  ArrowRight: () => show(place + 1),
  ArrowUp: () => stepTurn(-1),
  ArrowDown: () => stepTurn(1),
  Home: () => show(0),
  End: () => show(last),
  a: switchSight,
  A: switchSight,
};
document.onkeydown = (event) => {
  const isOurs = event.key in KEYS && !(event.altKey || event.ctrlKey || event.metaKey);
  if (!isOurs || (event.target === byId("sight") && /Up|Down/.test(event.key))) return;
  event.preventDefault();
  KEYS[event.key]();
};
byId("back").onclick = KEYS.ArrowLeft;
byId("on").onclick = KEYS.ArrowRight;
byId("turn-back").onclick = KEYS.ArrowUp;
byId("turn-on").onclick = KEYS.ArrowDown;
byId("place").max = last;
byId("place").oninput = (event) => show(Number(event.target.value));
byId("sight").onchange = () => show(place);
byId("curve").onclick = (event) => {
  const box = byId("curve").getBoundingClientRect();
  const x = ((event.clientX - box.left) / box.width) * byId("curve").viewBox.baseVal.width;
  show(Math.round(((x - PLOT.left) / (PLOT.right - PLOT.left)) * last));
};
byId("table").onpointerdown = (down) => {
  document.onpointerup = (up) => {
    document.onpointerup = null;
    if (Math.abs(up.clientX - down.clientX) > SWIPE) show(place + Math.sign(down.clientX - up.clientX));
  };
};

game.names.forEach((name, seat) => byId("sight").add(new Option(`what ${name} knows`, seat)));
byId("sight").add(new Option("all cards", ALL));
byId("sight").value = game.seat;
byId("method").textContent = game.method;
listMistakes();
show(0);
