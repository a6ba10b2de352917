// Requests to the console's server.

// The token leaves the address bar at once, and lasts as long as the tab.
const offered = new URLSearchParams(location.search).get("token");
if (offered) {
  sessionStorage.setItem("token", offered.trim());
  history.replaceState(null, "", `/${location.hash}`);
}

export async function send(method, path, fields = {}) {
  const values = new URLSearchParams(fields);
  const reading = method === "GET";
  const response = await fetch(reading ? `/api/${path}?${values}` : `/api/${path}`, {
    method,
    body: reading ? null : values,
    headers: { Authorization: `Bearer ${encodeURIComponent(sessionStorage.getItem("token"))}` },
    keepalive: method === "DELETE", // so that a closing tab can still cancel its enrolment
  }).catch(() => {
    throw new Error("the console does not answer; is it still running, and the tunnel open?");
  });
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  if (!response.ok) {
    const answer = await response.json().catch(() => ({ error: response.statusText }));
    throw Object.assign(new Error(answer.error), { status: response.status });
  }
  return response;
}

export const get = async (path, fields) => (await send("GET", path, fields)).json();

// One request at a time, and none while `element` is out of sight: the live view costs light.
export async function poll(element, pauseMs, step, failed) {
  for (;;) {
    let waitMs = 100;
    if (!document.hidden && !element.closest("[hidden]")) {
      try {
        await step();
        waitMs = pauseMs;
      } catch (error) {
        failed(error);
        waitMs = 1000;
      }
    }
    await new Promise((resume) => setTimeout(resume, waitMs));
  }
}
