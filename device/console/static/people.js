// People and schedules.

import { get, send } from "./api.js";
import { $, ask, button, capital, counted, fill, fillWithError, make, moment, settle, toast } from "./dom.js";
import { askToEnrol } from "./enrolment.js";

const NONE = "none"; // lifts a limit
let schedules = [];
let requests = 0;

export async function showPeople() {
  const request = ++requests;
  const search = $("search").value;
  try {
    const [{ people, found }, named] = await Promise.all([get("people", { search }), get("schedules")]);
    if (request !== requests) return; // overtaken by a later search
    schedules = named.schedules;
    const more = found > people.length ? [`${found - people.length} more: search to find them.`] : [];
    const row = (item) => (item.id ? personRow(item) : make("li.empty", item));
    fill($("people-list"), [...people, ...more], row, search ? "Nobody has such a name." : "Nobody is enrolled yet.");
    fill($("schedule-list"), schedules, scheduleRow, "No schedules yet. One limits a person to weekly hours.");
  } catch (error) {
    for (const list of [$("people-list"), $("schedule-list")]) fillWithError(list)(error);
  }
}

async function change(method, path, fields) {
  const answer = await (await send(method, path, fields)).json();
  await showPeople();
  return answer;
}

function personRow(person) {
  const palms = person.palms.map(({ side, frames }) => `${side ?? "one"} palm, ${counted(frames, "frame")}`);
  const tags = [
    person.admin && make("span.tag.good", "Administrator"),
    !person.enabled && make("span.tag.bad", "Disabled"),
    person.schedule && make("bdi.tag", person.schedule),
    person.valid_from && make("span.tag", `From ${moment(person.valid_from)}`),
    person.valid_until && make("span.tag", `Until ${moment(person.valid_until)}`),
    person.scores_falling && make("span.tag.warn", "Scores falling: add fresh frames"),
  ];
  const cells = [
    make("span.avatar", [...person.name][0].toUpperCase()),
    make("span.text", make("span.title", make("bdi", person.name), ...tags), make("small", capital(palms.join(" · ")))),
    make("small.aside", person.last_entry ? `Entered ${moment(person.last_entry)}` : "No entry yet"),
  ];
  return make("li", button(".row", () => editPerson(person), ...cells));
}

function editPerson(person) {
  const dialog = $("person-dialog");
  const path = `people/${person.id}`;
  const instead = (action) => () => {
    dialog.close();
    action();
  };
  const erasing = (question, action) =>
    instead(() => {
      $("question").textContent = question;
      ask($("confirm-dialog"), {}, action);
    });
  const erasable = person.palms.length > 1 ? person.palms.filter((palm) => palm.side) : [];
  $("palm-actions").replaceChildren(
    button("", instead(() => askToEnrol(person.name)), "Add fresh frames or a hand"),
    ...erasable.map(({ side }) => {
      const erase = erasing(`Erase the ${side} palm of ${person.name}?`, () => change("DELETE", `${path}/${side}`));
      return button("", erase, `Erase ${side} palm`);
    }),
  );
  $("remove-person").onclick = erasing(`Remove ${person.name} and erase their palms?`, async () => {
    const { last_administrator } = await change("DELETE", path);
    if (last_administrator) toast("No administrator is left, so nobody can enrol by button.", "warn");
  });
  const names = new Set([...schedules.map(({ name }) => name), person.schedule].filter(Boolean));
  dialog.querySelector("select").replaceChildren(new Option("Any time", ""), ...[...names].map((name) => new Option(name, name)));
  const limits = { valid_from: person.valid_from?.slice(0, 16), valid_until: person.valid_until?.slice(0, 16) };
  // Only what was changed is sent, so that a stale page undoes nobody else's change.
  ask(dialog, { ...person, ...limits }, (_, changed) =>
    change("PATCH", path, Object.entries(changed).map(([name, value]) => [name, value === "" ? NONE : value])),
  );
}

function scheduleRow(schedule) {
  const text = make("span.text", make("bdi.title", schedule.name), make("small", schedule.hours));
  return make("li", button(".row", () => editSchedule(schedule), text));
}

function editSchedule(schedule = {}) {
  const dialog = $("schedule-dialog");
  dialog.querySelector("[name=name]").readOnly = Boolean(schedule.name);
  $("remove-schedule").hidden = !schedule.name;
  $("remove-schedule").onclick = () => settle(dialog, () => change("DELETE", "schedules", { name: schedule.name }));
  ask(dialog, schedule, (fields) => change("PUT", "schedules", fields));
}

let typing;
$("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(showPeople, 200);
};
$("new-schedule").onclick = () => editSchedule();
