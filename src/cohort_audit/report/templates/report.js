const lineage = JSON.parse(document.getElementById("lineage").textContent);
const dialog = document.querySelector("dialog");
const hashes = (files) => Object.entries(files).map(([name, hash]) => `${name}  ${hash}`).join("\n");

function receipt({ id, draws }, shown) {
  const table = lineage.tables[id.split(".")[0]];
  const { definition, uses } = table.measures[id.split(".").pop()];
  const [filter, count] = lineage.selections[draws];
  const drawn = filter && (uses === "draws" || uses === "both");
  return {
    "Value": shown,
    "Definition": definition,
    "Draws": drawn && `${count.toLocaleString("en")} rows of draws.parquet where ${filter}`,
    "Function": table.function,
    "Settings": `method=${lineage.method} seed=${lineage.seed}; receipt.json has the rest`,
    "To export the draws and see their hash": `cohort-audit explain ${id}${drawn ? " --export draws.csv" : ""}`,
    "Corpus files (SHA-256)": drawn && hashes(lineage.inputs.corpus),
    "Survey files (SHA-256)": (uses === "survey" || uses === "both") && hashes(lineage.inputs.survey),
  };
}

document.addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
  if (!target.matches(".n")) return;
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  const facts = Object.entries(receipt(target.dataset, target.textContent)).filter(([, text]) => text);
  dialog.querySelector("h3").textContent = target.dataset.id;
  dialog.querySelector("dl").replaceChildren(...facts.flatMap(([term, text]) => [element("dt", term), element("dd", text)]));
  dialog.showModal();
});

// On paper nothing can be opened, so each finding's main table is, unless it is long.
addEventListener("beforeprint", () => document.querySelectorAll("details.main").forEach((table) => (table.open = true)));
