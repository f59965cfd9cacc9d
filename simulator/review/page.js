"use strict";
const byId = (id) => document.getElementById(id);
const game = JSON.parse(byId("game").textContent);
const table = byId("table"), last = game.frames.length - 1;
const ALL = game.names.length, SWIPE = 40, SAMPLES = 8;
const CLICK_FOLLOWS = 700; // a tap, within so many milliseconds
const COLOURS = ["#0072b2", "#d55e00", "#007a59", "#a8487f", "#8a6a00", "#444444", "#3a8fc0", "#7044c0", "#5c7a00", "#8c3b1e"];
const PLOT = { left: 40, right: 392, top: 8, bottom: 150 };
// A card's width, its height over its width, and the cards of a fan that show.
const SIZES = [[64, 1.35, 12], [54, 1.35, 12], [46, 1.35, 12], [40, 1.3, 10], [35, 1.3, 8], [31, 1.25, 6], [28, 1.2, 4],
  [25, 1.15, 3], [22, 1.1, 3], [22, 1, 2], [20, 0.9, 1], [17, 0.9, 1]];
let place = 0, usual = { size: 0, columns: 1 };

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

const part = (number) => game.parts[number];
const sight = () => Number(byId("sight").value);
const inSight = (at) => game.frames[at].sights[sight()].map(part);
const isJudged = () => game.judged.includes(sight());
const startsTurn = (at) => at <= 0 || at >= last || game.frames[at].when !== game.frames[at - 1].when;
const xOf = (at) => PLOT.left + ((PLOT.right - PLOT.left) * at) / Math.max(last, 1);
const { curve, ticks } = game, ownLine = game.lines.findIndex((seats) => seats.includes(game.seat));
const yOf = (value) => PLOT.bottom + ((PLOT.top - PLOT.bottom) * (value - ticks[0])) / (ticks.at(-1) - ticks[0] || 1);
const figure = (value) => `${value > 0 && !game.unit ? "+" : ""}${value}${game.unit}`;
const oddsOf = (mistake) => (mistake.Chance ? `Chance: ${mistake.Chance}` : `Payoff: ${mistake.Payoff}`);
const pointAt = (at) => curve.findLast(([start]) => start <= at);

function drawZone(parent, [name, layout, note, marked, groups], fan) {
  const [[count, first]] = groups;
  const isClosed = layout === "HAND" && count > 1 && first.every(([, style]) => style === "down");
  const box = add(parent, "div", `${layout} ${isClosed ? "closed" : ""}`);
  add(box, "div", "name", `${name}${layout === "HEAP" ? `: ${count}` : ""}${note && `, ${note}`}`);
  const holder = add(box, "div", "groups");
  if (layout === "GRID") {
    const columns = add(holder, "div", "group");
    first.forEach((_, column) => add(columns, "div", "under", column));
  }
  groups.forEach(([size, cards], number) => {
    const group = add(holder, "div", `group ${number === marked ? "marked" : ""}`);
    const shown = cards.slice(isClosed ? -1 : layout === "FANS" ? -fan : 0);
    for (const [text, style] of shown) add(group, "div", `card ${style} ${text.length > 2 ? "long" : ""}`, text);
    if (!size && layout !== "HEAP") add(group, "div", "card empty");
    if (isClosed || layout === "STACK") add(group, "div", "under", `×${size}`);
    if (layout === "STACKS") add(group, "div", "under", number);
    if (layout === "FANS") add(group, "div", "under", size > shown.length || groups.length === 1 ? `×${size}` : number);
  });
}

function drawTable(at, [card, shape, fan], columns) {
  const [areas, facts] = inSight(at), [shared, ...own] = areas.map(part);
  const drawZones = (area, zones) => {
    const holder = add(area, "div", "zones");
    for (const zone of zones) drawZone(holder, part(zone), fan);
  };
  table.replaceChildren();
  table.style.cssText = `--card: ${card}px; --shape: ${shape}; --columns: ${columns}`;
  for (const fact of facts) add(table, "p", "", fact);
  if (shared.length) drawZones(add(table, "div", "area shared"), shared);
  own.forEach((zones, seat) => {
    const isOut = game.frames[at].out.includes(seat), name = game.names[seat].replace(` (seat ${seat})`, "");
    const area = add(table, "div", `area ${isOut ? "out" : seat === game.frames[at].seat ? "moving" : ""}`);
    const partners = (game.partners[seat] ?? []).filter((other) => other !== seat).join(", ");
    add(area, "h3", "", `${seat}${isOut ? " (out)" : ""}: ${name}${partners && `, with ${partners}`}`);
    drawZones(area, zones);
    if (!zones.length && own.some((other) => other.length)) add(area, "p", "hint", "no cards");
  });
  if (table.querySelector(".pale")) add(table, "p", "hint", "A pale card lies face down, unknown to its owner.");
}

// Draws the table as large as fits, from one of the SIZES down, and gives that size: one past the last if none fits.
function fitTable(at, { size, columns }) {
  drawTable(at, SIZES[Math.min(size, SIZES.length - 1)], columns);
  const fits = table.scrollHeight <= table.clientHeight && [...table.children].every((one) => one.scrollWidth <= one.clientWidth);
  return fits || size === SIZES.length ? size : fitTable(at, { size: size + 1, columns });
}

function drawWords() {
  const words = byId("words"), wordsAt = (at) => inSight(at)[2];
  words.replaceChildren();
  byId("earlier").replaceChildren();
  for (const line of [place ? "" : game.opening, ...wordsAt(place)]) add(words, "p", "", line);
  if (place === last) add(add(words, "p"), "strong", "", game.result);
  for (const one of game.mistakes.filter((one) => isJudged() && one.frame === place)) {
    const note = add(words, "p", "costly");
    add(note, "strong", "", `A costly move by ${game.names[game.seat]} comes next: `);
    note.append(`${one.Played}.\nBetter: ${one.Better}.\n${oddsOf(one)}.`);
  }
  byId("story").className = "";
  if (words.scrollHeight > innerHeight / 5) byId("story").className = "tight";
  // The rest of the turn, unless room is short.
  for (let at = place - 1; at >= 0 && !startsTurn(at) && words.offsetHeight < 50; at--) {
    add(byId("earlier"), "p", "", wordsAt(at).join("\n"));
  }
}

function drawCurve() {
  for (const tick of ticks) {
    const isCrowded = !tick && ticks.some((other) => other && Math.abs(yOf(other) - yOf(0)) < 12);
    addShape("line", { x1: PLOT.left, x2: PLOT.right, y1: yOf(tick), y2: yOf(tick), stroke: "#d4d9de" });
    if (!isCrowded) addShape("text", { x: PLOT.left - 4, y: yOf(tick) + 4, "text-anchor": "end" }, figure(tick));
  }
  addShape("text", { x: PLOT.left, y: 166 }, game.frames[0].when);
  addShape("text", { x: PLOT.right, y: 166, "text-anchor": "end" }, game.frames[last].when);
  game.lines.forEach((_, line) => {
    const points = curve.map(([at, values]) => `${xOf(at)},${yOf(values[line])}`).join(" ");
    addShape("polyline", { points, fill: "none", stroke: COLOURS[line], "stroke-width": line === ownLine ? 2.5 : 1 });
  });
  addShape("line", { id: "now", y1: PLOT.top, y2: PLOT.bottom, stroke: "#1d2329" });
  for (const { frame } of game.mistakes) {
    addShape("circle", { cx: xOf(frame), cy: yOf(pointAt(frame)[1][ownLine]), r: 5, fill: "#c22f2f", stroke: "#fff" });
  }
}

function drawChances() {
  const legend = byId("legend"), [at, values] = pointAt(place) ?? [place, []];
  byId("chances").hidden = !isJudged();
  byId("withheld").textContent = isJudged() ? "" : game.refusal ?? `The curve and any costly moves rest on what ${game.names[sight()]} cannot know. To see them, show all cards.`;
  byId("now").setAttribute("transform", `translate(${xOf(place)})`);
  legend.replaceChildren();
  values.forEach((value, line) => {
    const name = game.legend[line], label = name ?? (value && game.rest[line - game.legend.length]);
    if (label) add(legend, "strong", "", `${label} ${figure(value)}`).style.color = name && COLOURS[line];
  });
  if (game.frames[at].when !== game.frames[place].when) add(legend, "span", "small", `as of ${game.frames[at].when.toLowerCase()}`);
}

function listMistakes() {
  if (!game.finding) return;
  add(byId("mistakes"), "h2", "", "Costly moves");
  add(byId("mistakes"), "p", "", game.finding);
  for (const one of game.mistakes) {
    const text = `${game.frames[one.frame].when}: ${one.Played}. ${oddsOf(one)}.`;
    add(byId("mistakes"), "button", "", text).onclick = () => {
      show(one.frame);
      scrollTo(0, 0);
    };
  }
}

function show(wanted) {
  place = byId("place").value = Math.min(Math.max(wanted, 0), last);
  byId("when").textContent = game.frames[place].when;
  drawWords();
  fitTable(place, usual);
  drawChances();
}

// One size and one number of players abreast that suit most of the game, so that the cards do not jump about.
function layOut() {
  byId("words").replaceChildren();
  byId("earlier").replaceChildren();
  const layouts = [1, 2, 3, 4, 5].slice(0, game.names.length).map((columns) => ({ size: 0, columns }));
  for (const one of layouts) {
    for (let sample = 0; sample <= SAMPLES; sample++) one.size = fitTable(Math.round((last * sample) / SAMPLES), one);
  }
  usual = layouts.reduce((best, one) => (one.size < best.size ? one : best));
  show(place);
}

function stepTurn(direction) {
  let at = place + direction;
  while (!startsTurn(at)) at += direction;
  show(at);
}

function switchSight() {
  byId("sight").value = sight() === ALL ? game.seat : ALL;
  layOut();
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

// A tap that stops a moving page makes no click, so a finger counts as it lifts. One that scrolls is cancelled.
function onTap(id, act) {
  let lifted = -Infinity;
  byId(id).onpointerup = (event) => {
    if (event.pointerType !== "touch") return;
    lifted = event.timeStamp;
    act();
  };
  byId(id).onclick = (event) => {
    if (event.timeStamp - lifted > CLICK_FOLLOWS) act();
  };
}
onTap("back", KEYS.ArrowLeft);
onTap("on", KEYS.ArrowRight);
onTap("turn-back", KEYS.ArrowUp);
onTap("turn-on", KEYS.ArrowDown);
byId("place").max = last;
byId("place").oninput = (event) => show(Number(event.target.value));
// A scroll that starts on the slider moves it first.
byId("place").onpointerdown = () => {
  const before = place;
  byId("place").onpointercancel = () => show(before);
};
byId("sight").onchange = layOut;
byId("curve").onclick = (event) => {
  const box = byId("curve").getBoundingClientRect();
  const x = ((event.clientX - box.left) / box.width) * byId("curve").viewBox.baseVal.width;
  show(Math.round(((x - PLOT.left) / (PLOT.right - PLOT.left)) * last));
};

// A touch whose first movement is sideways is a swipe. Any other is the browser's, to scroll or zoom with.
let start, isSwipe;
const moved = ({ changedTouches: [now] }) => [now.clientX - start.clientX, now.clientY - start.clientY];
table.addEventListener("touchstart", (event) => {
  const isFree = event.touches.length === 1 && visualViewport.scale < 1.01 && table.scrollWidth <= table.clientWidth;
  [start, isSwipe] = [event.touches[0], isFree ? undefined : false];
});
table.addEventListener("touchmove", (event) => {
  const [across, down] = moved(event);
  isSwipe ??= Math.abs(across) > Math.abs(down);
  if (isSwipe && event.cancelable) event.preventDefault(); // or the browser spends the next tap on stopping a fling
});
table.addEventListener("touchend", (event) => {
  const [across] = moved(event);
  if (isSwipe && Math.abs(across) > SWIPE) show(place - Math.sign(across));
});

game.names.forEach((name, seat) => byId("sight").add(new Option(`what ${name} knows`, seat)));
byId("sight").add(new Option("all cards", ALL));
byId("sight").value = game.seat;
byId("method").textContent = game.method;
byId("faces").textContent = game.faces;
drawCurve();
listMistakes();
layOut();
// Not at each resize of the window, which a phone makes as its bars slide away in a scroll.
const room = () => `${innerWidth} ${byId("table").parentNode.offsetHeight || table.offsetHeight}`;
let roomBefore = room();
onresize = () => {
  if (room() !== roomBefore) layOut();
  roomBefore = room();
};
