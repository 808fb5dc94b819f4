// Every request carries the token of the link that opened the page.
const token = new URLSearchParams(location.search).get("token") ?? "";

export function url(route, parameters = {}) {
  return `/api/${route}?${new URLSearchParams({ ...parameters, token })}`;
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
  throw new Error(typeof detail === "string" ? detail : "The request was refused.");
}

export async function get(route, parameters) {
  return (await request(url(route, parameters))).json();
}

export async function post(route, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(url(route), { method: "POST", headers, body: JSON.stringify(body) })).json();
}
