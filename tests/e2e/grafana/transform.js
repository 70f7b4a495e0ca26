// Reads {frames, transformations} as JSON, and prints the table that Grafana would show, as rows.
const { JSDOM } = require("jsdom");

globalThis.window = new JSDOM("", { url: "http://localhost/" }).window;
globalThis.document = window.document;
globalThis.navigator ??= window.navigator;

const grafana = require("@grafana/data");
const { frames, transformations } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));

grafana.standardTransformersRegistry.setInit(() =>
  [...new Set(Object.values(grafana.standardTransformers))].map((one) => ({ id: one.id, transformation: one })),
);
grafana.transformDataFrame(transformations, frames.map(grafana.toDataFrame)).subscribe((tables) => {
  const rowsOf = (table) =>
    Array.from({ length: table.length }, (_, row) =>
      Object.fromEntries(table.fields.map((f) => [grafana.getFieldDisplayName(f, table), f.values[row] ?? null])),
    );
  console.log(JSON.stringify(tables.map(rowsOf)));
});
