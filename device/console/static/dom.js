// Building the page. Strings only ever become text nodes, so no name can become markup.

export const $ = (id) => document.getElementById(id);

// As in make("span.tag.good", "Admitted").
export function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (selector, onclick, ...children) =>
  Object.assign(make(`button${selector}`, ...children), { type: "button", onclick });

// Messages put commands in backticks.
export const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? make("code", part) : part));

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function span(seconds) {
  const [size, unit] = [[172800, "days"], [7200, "h"], [120, "min"]].find(([least]) => seconds >= least) ?? [2, "s"];
  return `${Math.round(seconds / (size / 2))} ${unit}`;
}

// On the reader's clock, as schedules are, wherever the browser is.
export function moment(iso) {
  const day = new Date(iso.slice(0, 10));
  const year = day.getUTCFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const date = day.toLocaleDateString(undefined, { day: "numeric", month: "short", year, timeZone: "UTC" });
  return `${date}, ${iso.slice(11, 16)}`;
}

// Rewriting the same text would make a screen reader say it again.
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Leaves an unchanged list alone, so that focus and selection survive a poll.
const shown = new WeakMap();
export function fill(list, items, row, whenEmpty) {
  const content = JSON.stringify([items, whenEmpty]);
  if (shown.get(list) === content) return;
  shown.set(list, content);
  list.replaceChildren(...items.map(row));
  if (!items.length && whenEmpty) list.append(make("li.empty", whenEmpty));
}

export const fillWithError = (list) => (error) => fill(list, [], () => {}, capital(error.message));

let toastTimer;
export function toast(text, tone = "good") {
  Object.assign($("toast"), { textContent: capital(text), className: tone, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 6000);
}

export const reporting = (action) => (event) => action(event).catch((error) => toast(error.message, "bad"));

// Runs `action` for a dialog, which closes if it works and shows the reason if not.
export async function settle(dialog, action) {
  try {
    await action();
    dialog.close();
  } catch (error) {
    dialog.querySelector(".error").textContent = capital(error.message);
  }
}

// Shows a dialog with `values` in its fields. `submit` gets all fields, then those that changed.
export function ask(dialog, values, submit) {
  const form = dialog.querySelector("form");
  const fields = [...form.elements].filter((field) => field.name);
  const property = (field) => (field.type === "checkbox" ? "checked" : "value");
  const read = () => fields.map((field) => [field.name, field[property(field)]]);
  for (const field of fields) field[property(field)] = values[field.name] ?? "";
  const before = Object.fromEntries(read());
  form.querySelector(".error").textContent = "";
  form.querySelector(".close").onclick = () => dialog.close();
  form.onsubmit = (event) => {
    event.preventDefault();
    const changed = read().filter(([name, value]) => value !== before[name]);
    settle(dialog, () => submit(Object.fromEntries(read()), Object.fromEntries(changed)));
  };
  dialog.showModal();
}
