const lineage = JSON.parse(document.getElementById("lineage").textContent);
const dialog = document.querySelector("dialog");
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const hashes = (files) => Object.entries(files).map(([name, hash]) => `${name}  ${hash}`).join("\n");

// The page's bytes must not depend on where it lies, so it learns its folder only when it is opened.
function folderOption() {
  if (location.protocol !== "file:") return "";
  const folder = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, "");
  // Windows's two shells quote differently, so there a folder that needs more than spaces is left out.
  if (/^\/[A-Za-z]:/.test(folder)) return /[$`%!"]/.test(folder) ? "" : ` --results "${folder.slice(1)}"`;
  return ` --results '${folder.replaceAll("'", "'\\''")}'`;
}

function showReceipt(number) {
  const { id } = number.dataset;
  const cut = id.lastIndexOf(".");
  const table = lineage.tables[id.split(".")[0]];
  const { definition, uses } = table.measures[id.slice(cut + 1)];
  const [selection, subject] = lineage.rows[id.slice(0, cut)];
  const [filter, count] = lineage.selections[selection];
  const drawn = filter && (uses === "draws" || uses === "both");
  const facts = Object.entries({
    "Value": number.textContent,
    "Definition": definition,
    "Table and row": [table.title, subject].filter(Boolean).join("\n"),
    "Draws": drawn && `${count.toLocaleString("en")} rows of draws.parquet where ${filter}`,
    "Function": table.function,
    "Settings": `method=${lineage.method} seed=${lineage.seed}; receipt.json has the rest`,
    "Corpus files (SHA-256)": drawn && hashes(lineage.inputs.corpus),
    "Survey files (SHA-256)": (uses === "survey" || uses === "both") && hashes(lineage.inputs.survey),
  }).filter(([, text]) => text);
  dialog.querySelector("h3").textContent = id;
  dialog.querySelector("code").textContent = `cohort-audit explain ${id} --run ${lineage.run}${folderOption()}`;
  dialog.querySelector(".copy").textContent = "Copy";
  dialog.querySelector("dl").replaceChildren(
    ...facts.flatMap(([term, text]) => [element("dt", { textContent: term }), element("dd", { textContent: text })]),
  );
  dialog.showModal();
}

async function copy(button) {
  const source = button.previousElementSibling;
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.innerText);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected: now copy it";
  }
}

async function download({ name, csv }) {
  const packed = new Blob([Uint8Array.from(atob(csv), (character) => character.charCodeAt(0))]);
  const unpacked = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  const file = await new Response(unpacked, { headers: { "Content-Type": "text/csv" } }).blob();
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

// What a link leads to may be folded away.
function reveal(fragment) {
  const target = document.getElementById(decodeURIComponent(fragment.slice(1)));
  for (let part = target; part; part = part.parentElement) if (part.matches("details")) part.open = true;
  return target;
}

document.addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
  else if (target.matches(".n")) showReceipt(target);
  else if (target.matches(".copy")) copy(target);
  else if (target.matches(".download")) download(target.dataset);
  else if (target.hash) reveal(target.hash);
});
reveal(location.hash)?.scrollIntoView();

// On paper nothing can be opened, so the verdicts and each short main table are.
addEventListener("beforeprint", () => document.querySelectorAll("details.main").forEach((part) => (part.open = true)));
