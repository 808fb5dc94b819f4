// The widget's entry point. A notebook has no address from which to import the page's modules, so
// the kernel sends their texts, and each becomes a module at an address within the browser.

/** @typedef {[name: string, text: string]} Source */

// Where the modules lie, as seen from the page's folder and from this one.
const FOLDERS = ["./", "../web/static/"];

/**
 * Import the last of the `sources`. Each may import those before it.
 * @param {Source[]} sources
 */
async function importLast(sources) {
  /** @type {Map<string, string>} */
  const addresses = new Map();
  let address = "";
  for (const [name, text] of sources) {
    let linked = text;
    for (const [path, known] of addresses) linked = linked.replaceAll(`from "${path}"`, `from "${known}"`);
    address = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
    for (const folder of FOLDERS) addresses.set(folder + name, address);
  }
  try {
    return await import(address);
  } finally {
    for (const used of addresses.values()) URL.revokeObjectURL(used);
  }
}

/** @param {{ model: { get(name: "_modules"): Source[] } }} context */
async function render(context) {
  const widget = await importLast(context.model.get("_modules"));
  return widget.default.render(context);
}

export default { render };
