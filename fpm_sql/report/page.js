"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const element = (id) => document.getElementById(id);
const ROWS_AT_ONCE = 50;
// Rules that would be drawn over one another share a point.
const GRID = { columns: 70, rows: 45 };
const LABEL_WIDTH = 17;
const ACCENT = "#17608a";
const LIFT_COLOURS = [[0, "#f2d06b"], [0.5, "#3aa6a0"], [1, "#1b2a6b"]];

const state = { item: null, point: null, sort: null, rises: false, rows: ROWS_AT_ONCE };

// Text

const whole = (number) => number.toLocaleString("en-US");
const rounded = (number, digits) =>
  number.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
const percent = (share) => `${rounded(100 * share, share < 0.1 ? 2 : 1)}%`;
const FORMATS = {
  count: whole,
  customers: whole,
  support: percent,
  confidence: percent,
  p_value: (p) => p.toExponential(1),
};
const shown = (column, number) =>
  number === null ? "" : (FORMATS[column] ?? ((n) => rounded(n, 2)))(Number(number));
const names = (items) => items.map((item) => data.items[item]);
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
// Plotly reads a few HTML tags in its text.
const plain = (text) => text.replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");

function sentence(rule) {
  const [left, right] = [rule.left, rule.right].map((side) => new Intl.ListFormat("en").format(names(side)));
  const baskets = Math.round(rule.count / rule.support);
  let text =
    `${rule.group && `In ${rule.group}: `}Of the ${whole(rule.antecedent_count)} baskets with ${left}, ` +
    `${whole(rule.count)} (${percent(rule.confidence)}) also have ${right}. Of all ${whole(baskets)} ` +
    `baskets, ${whole(rule.consequent_count)} (${percent(rule.consequent_count / baskets)}) do, ` +
    `so it is ${rounded(rule.lift, 2)} times as likely.`;
  if ("value" in rule) text += ` Those lines are worth ${shown("value", rule.value)}.`;
  if ("customers" in rule) text += ` They come from ${whole(rule.customers)} customers.`;
  return text;
}

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Filters

function prepare() {
  const supports = data.rules.map((rule) => Math.log(rule.support));
  const lowest = Math.min(...supports);
  const span = Math.max(...supports) - lowest || 1;
  data.rules.forEach((rule, at) => {
    rule.items = [...rule.left, ...rule.right];
    rule.text = [...names(rule.items), rule.group].join("\n").toLowerCase();
    const column = Math.round(((supports[at] - lowest) / span) * GRID.columns);
    rule.point = column * (GRID.rows + 1) + Math.round(rule.confidence * GRID.rows);
  });
}

function matching() {
  const words = element("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [count, confidence, lift] = ["count", "confidence", "lift"].map(
    (name) => Number(element(`least-${name}`).value),
  );
  const group = element("group").selectedIndex > 0 ? element("group").value : null;
  return data.rules.filter(
    (rule) =>
      rule.count >= count &&
      rule.confidence >= confidence / 100 &&
      rule.lift >= lift &&
      (group === null || rule.group === group) &&
      (state.item === null || rule.items.some((item) => data.items[item] === state.item)) &&
      words.every((word) => rule.text.includes(word)),
  );
}

function sorted(rules) {
  if (state.sort === null) return rules;
  const keyed = rules.map((rule) => {
    const key = rule[state.sort];
    return [Array.isArray(key) ? names(key).join() : key === "Infinity" ? Infinity : key, rule];
  });
  const direction = state.rises ? 1 : -1;
  keyed.sort(([a], [b]) => (a === null) - (b === null) || direction * ((a > b) - (a < b)));
  return keyed.map(([, rule]) => rule);
}

// Whoever narrows the rules wants all that are left, not only the varied ones among them.
function narrow(changes) {
  Object.assign(state, { rows: ROWS_AT_ONCE }, changes);
  element("varied").checked = false;
  update();
}

const chooseItem = (name) => narrow({ item: state.item === name ? null : name, point: null });

function reset() {
  for (const input of document.querySelectorAll("#controls input, #controls select")) input.value = "";
  element("group").selectedIndex = 0;
  element("varied").checked = data.rules.some((rule) => rule.isVaried);
  Object.assign(state, { item: null, point: null, sort: null, rows: ROWS_AT_ONCE });
  update();
}

let drawing = 0;

function update() {
  const inChart = matching();
  const onlyVaried = element("varied").checked;
  const listed = sorted(
    inChart.filter(
      (rule) => (!onlyVaried || rule.isVaried) && (state.point === null || rule.point === state.point),
    ),
  );
  const chosen = [state.item, state.point === null ? null : "one point"].filter((c) => c !== null);
  Object.assign(element("chosen"), { hidden: !chosen.length, textContent: `${chosen.join(", ")} ✕` });
  drawTable(listed, onlyVaried);
  // The table answers each key at once, and the charts follow when the typing pauses.
  clearTimeout(drawing);
  document.body.dataset.drawn = "false";
  drawing = setTimeout(async () => {
    await Promise.all([drawScatter(inChart, listed), drawGraph(listed), drawTopItems()]);
    document.body.dataset.drawn = "true";
  }, 120);
}

// The table

const COLUMNS = [
  ...(data.groupTitle ? [["group", data.groupTitle]] : []),
  ["left", "Baskets with"],
  ["right", "also have"],
  ...data.columns.map((name) => [name, name[0].toUpperCase() + name.slice(1).replace("_", " ")]),
];
const isNumber = (column) => data.columns.includes(column);

function drawHeader() {
  for (const [column, title] of COLUMNS) {
    const onclick = () => {
      state.rises = state.sort === column ? !state.rises : !isNumber(column);
      state.sort = column;
      update();
    };
    const cell = make("th", { className: isNumber(column) ? "number" : "" });
    cell.append(make("button", { type: "button", onclick }, title));
    cell.dataset.column = column;
    document.querySelector("thead tr").append(cell);
  }
}

function drawTable(rules, onlyVaried) {
  for (const cell of document.querySelectorAll("th")) {
    cell.ariaSort = cell.dataset.column !== state.sort ? null : state.rises ? "ascending" : "descending";
  }
  document.querySelector("tbody").replaceChildren(...rules.slice(0, state.rows).map(row));
  element("more").hidden = rules.length <= state.rows;
  const kind = onlyVaried ? " are varied: each itemset once, each item at most twice" : " match";
  element("shown").textContent = rules.length
    ? `${whole(rules.length)} of ${whole(data.rules.length)}${kind}. Choose a row to read it.`
    : "No rule matches.";
}

function row(rule) {
  const itemButton = (name) => {
    const onclick = (event) => {
      event.stopPropagation();
      chooseItem(name);
    };
    return make("button", { type: "button", onclick }, name);
  };
  const cells = COLUMNS.map(([column, title]) => {
    const value = rule[column];
    const content = Array.isArray(value)
      ? names(value).map(itemButton)
      : [isNumber(column) ? shown(column, value) : value];
    const cell = make("td", { className: isNumber(column) ? "number" : "" }, ...content);
    cell.dataset.title = title;
    return cell;
  });
  const line = make("tr", { className: "rule", tabIndex: 0, ariaExpanded: "false" }, ...cells);
  line.onclick = () => {
    const isOpen = line.ariaExpanded === "true";
    line.ariaExpanded = String(!isOpen);
    if (isOpen) line.nextSibling.remove();
    else line.after(make("tr", { className: "sentence" }, make("td", { colSpan: cells.length }, sentence(rule))));
  };
  line.onkeydown = (event) => event.target === line && event.key === "Enter" && line.click();
  return line;
}

// The charts

function draw(id, traces, layout, onChoice) {
  const axis = { fixedrange: true, automargin: true, gridcolor: "#e9edf2", zeroline: false };
  const chart = element(id);
  const isNew = !chart.data;
  const drawn = Plotly.react(
    chart,
    traces,
    {
      font: { family: "system-ui, sans-serif", color: "#1c2733", size: 12 },
      margin: { l: 8, r: 8, t: 8, b: 8 },
      showlegend: false,
      dragmode: false,
      hovermode: "closest",
      ...layout,
      xaxis: { ...axis, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    },
    { displayModeBar: false, responsive: true },
  );
  if (isNew && onChoice) chart.on("plotly_click", ({ points }) => onChoice(points[0].customdata));
  return drawn;
}

function drawScatter(rules, listed) {
  const byPoint = Map.groupBy(rules, (rule) => rule.point);
  const strongest = [...byPoint.values()]
    .map((own) => own.reduce((best, rule) => (rule.lift > best.lift ? rule : best)))
    .sort((a, b) => a.lift - b.lift);
  const marked = new Set(listed.length < rules.length ? listed.map((rule) => rule.point) : []);
  const side = (items) => plain(shortened(names(items).join(" + "), 44));
  const hover = (rule) => {
    const others = byPoint.get(rule.point).length - 1;
    const more = others ? `<br>and ${whole(others)} more here` : "";
    return `${side(rule.left)}<br>→ ${side(rule.right)}<br>lift ${rounded(rule.lift, 2)}${more}`;
  };
  const ticks = [0.1, 0.2, 0.5, 1, 1.5, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 10000];
  const trace = {
    type: "scatter",
    mode: "markers",
    x: strongest.map((rule) => rule.support),
    y: strongest.map((rule) => rule.confidence),
    customdata: strongest.map((rule) => rule.point),
    hovertext: strongest.map(hover),
    hoverinfo: "text",
    marker: {
      size: strongest.map((rule) => (marked.has(rule.point) ? 11 : 7)),
      opacity: 0.9,
      line: { color: "#d1495b", width: strongest.map((rule) => (marked.has(rule.point) ? 2 : 0)) },
      color: strongest.map((rule) => Math.log(rule.lift)),
      colorscale: LIFT_COLOURS,
      colorbar: {
        title: { text: "Lift" },
        thickness: 10,
        outlinewidth: 0,
        tickvals: ticks.map(Math.log),
        ticktext: ticks.map(String),
      },
    },
  };
  const layout = {
    xaxis: { title: { text: "Support" }, type: "log", tickformat: ".2~p", dtick: "D2", minorloglabels: "complete" },
    yaxis: { title: { text: "Confidence" }, tickformat: ".0%", range: [-0.02, 1.04] },
  };
  return draw("scatter", [trace], layout, (point) => narrow({ point: state.point === point ? null : point }));
}

// Each item gets a cell of a grid, so that no two names overlap. Swaps then shorten the links.
function placed(items, links, columns) {
  const rows = Math.max(Math.ceil((items.length * 1.25) / columns), 2);
  const cells = Array.from({ length: rows * columns }, (_, at) => items[at]);
  const cellOf = new Map(items.map((item, at) => [item, at]));
  const position = (cell) => {
    const row = Math.floor(cell / columns);
    return { x: (cell % columns) + 0.3 * (row % 2), y: row };
  };
  const length = () =>
    links.reduce((sum, link) => {
      const [a, b] = [link.from, link.to].map((item) => position(cellOf.get(item)));
      return sum + (2 * (a.x - b.x)) ** 2 + (a.y - b.y) ** 2;
    }, 0);
  const swap = (a, b) => {
    [cells[a], cells[b]] = [cells[b], cells[a]];
    for (const cell of [a, b]) if (cells[cell] !== undefined) cellOf.set(cells[cell], cell);
  };
  for (let shortest = length(), before = Infinity; shortest < before; ) {
    before = shortest;
    for (let a = 0; a < cells.length; a++) {
      for (let b = a + 1; b < cells.length; b++) {
        swap(a, b);
        const now = length();
        if (now < shortest) shortest = now;
        else swap(a, b);
      }
    }
  }
  return { rows, at: (item) => position(cellOf.get(item)) };
}

function inTwoLines(name) {
  const cut = name.length > LABEL_WIDTH ? name.lastIndexOf(" ", LABEL_WIDTH) : name.length;
  const lines = [name.slice(0, cut > 0 ? cut : LABEL_WIDTH), name.slice(cut > 0 ? cut + 1 : LABEL_WIDTH)];
  return lines.filter(Boolean).map((line) => plain(shortened(line, LABEL_WIDTH))).join("<br>");
}

function drawGraph(rules) {
  const columns = Math.max(2, Math.floor(element("graph").clientWidth / 135));
  const items = new Set();
  const links = new Map();
  for (const rule of rules.slice(0, ROWS_AT_ONCE)) {
    if (new Set([...items, ...rule.items]).size > 6 * columns) continue;
    rule.items.forEach((item) => items.add(item));
    for (const from of rule.left) for (const to of rule.right) links.set(`${from} ${to}`, { from, to });
  }
  const nodes = [...items];
  const { rows, at } = placed(nodes, [...links.values()], columns);
  const trace = {
    type: "scatter",
    mode: "markers+text",
    x: nodes.map((item) => at(item).x),
    y: nodes.map((item) => at(item).y),
    text: names(nodes).map((name) => inTwoLines(name)),
    textposition: "bottom center",
    textfont: { size: 10 },
    cliponaxis: false,
    customdata: names(nodes),
    hovertext: names(nodes).map(plain),
    hoverinfo: "text",
    marker: { size: 13, color: names(nodes).map((name) => (name === state.item ? "#d1495b" : ACCENT)) },
  };
  const annotations = [...links.values()].map(({ from, to }) => ({
    ax: at(from).x,
    ay: at(from).y,
    ...at(to),
    axref: "x",
    ayref: "y",
    text: "",
    arrowhead: 2,
    arrowwidth: 1.2,
    arrowcolor: "rgba(91, 104, 118, 0.5)",
    standoff: 8,
    startstandoff: 8,
  }));
  const layout = {
    annotations,
    xaxis: { visible: false, range: [-0.5, columns - 0.2] },
    yaxis: { visible: false, range: [rows - 0.2, -0.3] },
  };
  return draw("graph", [trace], layout, chooseItem);
}

function drawTopItems() {
  const { names: own, baskets } = data.topItems;
  const places = own.map((_, at) => at);
  const trace = {
    type: "bar",
    orientation: "h",
    x: baskets,
    y: places,
    customdata: own,
    hovertext: own.map((name, at) => `${plain(name)}<br>${whole(baskets[at])} baskets`),
    hoverinfo: "text",
    marker: { color: own.map((name) => (name === state.item ? "#d1495b" : ACCENT)) },
  };
  const most = element("top-items").clientWidth < 450 ? 20 : 34;
  const ticktext = own.map((name) => `${plain(shortened(name, most))} `);
  const layout = {
    xaxis: { title: { text: "Baskets" } },
    yaxis: { tickvals: places, ticktext, autorange: "reversed", showgrid: false },
  };
  return draw("top-items", [trace], layout, chooseItem);
}

// A few huge baskets would squeeze all the others into one corner.
function drawSizes() {
  const { size, baskets } = data.sizes;
  const total = baskets.reduce((sum, number) => sum + number, 0);
  let [kept, covered] = [0, 0];
  while (kept < size.length && (kept < 20 || covered < 0.98 * total)) covered += baskets[kept++];
  const rest = covered < total ? ` (${whole(total - covered)} baskets have more, up to ${whole(size.at(-1))})` : "";
  const trace = {
    type: "bar",
    x: size.slice(0, kept),
    y: baskets.slice(0, kept),
    hovertemplate: "%{y:,} baskets of %{x}<extra></extra>",
    marker: { color: ACCENT },
  };
  const layout = { xaxis: { title: { text: `Items${rest}`, font: { size: 12 } } }, yaxis: { title: { text: "Baskets" } } };
  draw("sizes", [trace], layout);
}

// The page

const figures = { Baskets: data.baskets, Items: data.distinctItems, Lines: data.lines, Rules: data.found };
for (const [name, number] of Object.entries(figures)) {
  element("figures").append(make("div", {}, make("dt", {}, name), make("dd", {}, whole(number))));
}
for (const id of ["summary", "choice", "sql"]) element(id).textContent = data[id];
if (data.groupTitle) {
  element("group-filter").hidden = false;
  element("group-filter").firstChild.textContent = data.groupTitle;
  const groups = new Set(data.rules.map((rule) => rule.group));
  element("group").append(new Option("All"), ...[...groups].map((group) => new Option(group, group)));
}
element("controls").oninput = ({ target }) => (target.id === "varied" ? update() : narrow({}));
element("chosen").onclick = () => narrow({ item: null, point: null });
element("reset").onclick = reset;
element("more").onclick = () => {
  state.rows += 4 * ROWS_AT_ONCE;
  update();
};
prepare();
drawHeader();
drawSizes();
reset();
