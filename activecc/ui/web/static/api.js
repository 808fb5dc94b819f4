// Every request carries the token of the link that opened the page, and the group that it is in.
const link = Object.fromEntries(new URLSearchParams(location.search));

// The address of the page inside a group, or else of the page for all rows.
export const pageOf = (group) => `/?${new URLSearchParams({ ...(group === undefined ? {} : { group }), token: link.token ?? "" })}`;
export const isInside = "group" in link;

let isReloading = false;

// The group's rows have changed, and with them every row number that the page holds.
function reload(reason) {
  if (!isReloading) {
    sessionStorage.setItem("reloaded", reason);
    location.reload();
  }
  isReloading = true;
  return new Promise(() => {});
}

export function whyReloaded() {
  const reason = sessionStorage.getItem("reloaded");
  sessionStorage.removeItem("reloaded");
  return reason;
}

export function url(route, parameters = {}) {
  return `/api/${route}?${new URLSearchParams({ ...parameters, ...link })}`;
}

export const picture = (row, size) => url("image", { row, size });

export async function request(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch {
    throw new Error(
      "activecc is not running. Earlier answers are saved: run the same command and open its new link.",
    );
  }
  // A 409 carries the current state, which the page should show.
  if (response.ok || response.status === 409) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  const detail = isJson ? (await response.json()).detail : await response.text();
  if (response.status === 410) return reload(detail);
  throw new Error(typeof detail === "string" ? detail : "The request was refused.");
}

export async function get(route, parameters) {
  return (await request(url(route, parameters))).json();
}

export async function post(route, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(url(route), { method: "POST", headers, body: JSON.stringify(body) })).json();
}
