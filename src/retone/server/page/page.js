const [unlock, key, model, style, strength, source, result, copy, status] = [
  "unlock", "key", "model", "style", "strength", "source", "result", "copy", "status",
].map((id) => document.getElementById(id));

const PAUSE = 150; // Milliseconds without typing before the service is asked.
const NOTES = {
  rewritten: "Click an edit to undo it.",
  already: "Nothing needed changing.",
  failed: "A sentence needed a rewrite and got none, so it is left as it was. Try another strength.",
  unsupported: "Some of this is in a language that the model does not know, and is left as it was.",
};

let models = [];
let shown = { source: "", edits: [] }; // The rewrite on the page.
let undone = []; // Edits, in the offsets of shown.source.
let version = 0; // Counts changes to the text and the controls, so that an answer can be known as stale.
let asking = false;
let composing = false;
let timer;

async function call(path, body) {
  const headers = { "Content-Type": "application/json", ...(key.value && { Authorization: `Bearer ${key.value}` }) };
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The service does not answer. Is it still running?");
  });
  if (response.status === 401) {
    unlock.hidden = false;
    key.select();
    throw new Error(key.value ? "That API key is wrong." : "This service needs its API key.");
  }
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The service answered with error ${response.status}.`);
}

function say(message, warning = false) {
  status.textContent = message;
  status.classList.toggle("warning", warning);
}

// The controls

function fill(select, options, preferred) {
  select.replaceChildren(...options.map(([label, value]) => new Option(label, value, false, value === preferred)));
}

async function listModels() {
  try {
    ({ models } = await call("models"));
  } catch (error) {
    return say(error.message, true);
  }
  if (!unlock.hidden) source.focus();
  unlock.hidden = true;
  const roles = models.flatMap((m) => m.targets.map((target) => `${m.language} ${target.toLowerCase()}`));
  const automatic = models.length > 1 && new Set(roles).size === roles.length ? [["Automatic", ""]] : [];
  fill(model, [...automatic, ...models.map((m) => [m.name, m.name])], model.value);
  listStyles();
}

function listStyles() {
  const styles = new Set(models.filter((m) => !model.value || m.name === model.value).flatMap((m) => m.targets));
  fill(style, [...styles].map((name) => [name, name]), style.value || "positive");
  changed();
}

// Asking

function changed() {
  version += 1;
  document.getElementById("strength-shown").textContent = strength.valueAsNumber.toFixed(1);
  result.setAttribute("aria-busy", "true");
  copy.disabled = true;
  copy.textContent = "Copy";
  clearTimeout(timer);
  timer = setTimeout(ask, PAUSE);
}

// One request at a time, so that typing into a long text cannot pile work up on the service.
async function ask() {
  if (asking || composing || !models.length) return;
  const asked = version;
  const request = { texts: [source.value], to: style.value, model: model.value || null, strength: +strength.value };
  asking = true;
  const answer = await call("rewrite", request).catch((error) => error);
  asking = false;
  if (asked !== version) return ask();
  clearTimeout(timer);
  result.setAttribute("aria-busy", "false");
  if (answer instanceof Error) {
    result.replaceChildren();
    say(answer.message, true);
  } else {
    show(answer.rewrites[0]);
  }
}

// The result. The service counts code points and JavaScript counts UTF-16 units, so texts are spread into arrays.

function show(rewrite) {
  undone = followTyping(undone, [...shown.source], [...rewrite.source]);
  shown = rewrite;
  const content = new DocumentFragment();
  for (const part of weave(mark)) content.append(part);
  result.replaceChildren(content);
  copy.disabled = !rewrite.source;
  say(rewrite.source.trim() ? NOTES[rewrite.status] : "", ["failed", "unsupported"].includes(rewrite.status));
}

// The unchanged stretches of the source, with what `render` makes of each edit in between.
function weave(render) {
  const points = [...shown.source];
  const between = (at, end) => points.slice(shown.edits[at - 1]?.end ?? 0, end).join("");
  return [...shown.edits.flatMap((edit, at) => [between(at, edit.start), render(edit)]), between(shown.edits.length)];
}

// Undone edits stay undone while the text around them changes.
function followTyping(edits, old, now) {
  const shorter = Math.min(old.length, now.length);
  const shift = now.length - old.length;
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === now[head]) head += 1;
  while (tail < shorter && old.at(-1 - tail) === now.at(-1 - tail)) tail += 1;
  return edits.flatMap((edit) => {
    if (edit.end <= head) return [edit];
    return edit.start >= old.length - tail ? [{ ...edit, start: edit.start + shift, end: edit.end + shift }] : [];
  });
}

const samePlace = (one, other) => one.start === other.start && one.end === other.end;
const isUndone = (edit) => undone.some((other) => samePlace(edit, other));
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// A span, because a real button cannot wrap across lines.
function mark(edit) {
  const span = element("span", { className: "edit", tabIndex: 0 });
  const [before, after] = [edit.before.trim(), edit.after.trim()];
  const change = before && after ? `“${before}” to “${after}”` : before ? `removing “${before}”` : `adding “${after}”`;
  const paint = () => {
    span.title = `${span.classList.toggle("undone", isUndone(edit)) ? "Redo" : "Undo"} ${change}`;
    span.setAttribute("aria-label", span.title);
  };
  span.setAttribute("role", "button");
  span.append(element("del", { textContent: edit.before }), element("ins", { textContent: edit.after }));
  span.onclick = () => {
    undone = isUndone(edit) ? undone.filter((other) => !samePlace(edit, other)) : [...undone, edit];
    copy.textContent = "Copy";
    paint();
  };
  span.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    span.click();
  };
  paint();
  return span;
}

async function copyResult() {
  const text = weave((edit) => (isUndone(edit) ? edit.before : edit.after)).join("");
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers withhold that API from a page served by another machine over plain HTTP.
    const carrier = document.body.appendChild(element("textarea", { value: text, readOnly: true }));
    carrier.select();
    const copied = document.execCommand("copy");
    carrier.remove();
    copy.focus();
    if (!copied) return say("The browser would not copy. Select the rewrite and copy it yourself.", true);
  }
  copy.textContent = "Copied";
}

// While an input method is composing, the box holds pinyin that is not yet text.
source.addEventListener("compositionstart", () => (composing = true));
source.addEventListener("compositionend", () => {
  composing = false;
  changed();
});
source.oninput = strength.oninput = style.onchange = changed;
model.onchange = listStyles;
copy.onclick = copyResult;
unlock.onsubmit = (event) => {
  event.preventDefault();
  listModels();
};
listModels();
