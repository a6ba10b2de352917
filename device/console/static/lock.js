// The lock's state and its buttons.

import { send } from "./api.js";
import { $, ask, capital, reporting, span, write } from "./dom.js";

const STATES = { locked: "Locked", unlocked: "Unlocked", held: "Held open" };

// `door` is null while the reader does not answer.
export function showLock(door) {
  const released = Boolean(door) && door.lock !== "locked";
  const details = door && [
    door.door_open !== null && (door.door_open ? "door open" : "door closed"),
    door.relock_in_s && `locks in ${span(door.relock_in_s)}`,
    door.pause_left_s && `palms paused for ${span(door.pause_left_s)}`,
    !released && !door.pause_left_s && door.signal === "ready" && "ready for a palm",
  ];
  write($("lock-state"), door ? STATES[door.lock] : "Unknown");
  write($("lock-detail"), door ? capital(details.filter(Boolean).join(" · ")) : "No answer from the reader");
  $("lock").classList.toggle("released", released);
  $("lock-icon").setAttribute("href", released ? "#i-unlocked" : "#i-locked");
  $("unlock").hidden = released;
  $("relock").hidden = !released;
  for (const control of $("lock").querySelectorAll("button")) control.disabled = !door;
}

$("unlock").onclick = reporting(() => send("POST", "unlock"));
$("relock").onclick = reporting(() => send("POST", "lock"));
$("hold").onclick = () => ask($("hold-dialog"), {}, (fields) => send("POST", "unlock", fields));
