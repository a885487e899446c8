import { parsers } from "prettier/plugins/markdown";
import { expect, test } from "vitest";
import { formatReport, FORMATS } from "../../src/report/format.js";
import { findingOf, planOf, reportOf } from "../support/reports.js";

const ODD_TEXTS = [
  "a\n::notice::forged\r\n  ::notice::forged",
  "::notice::forged",
  "##[group]forged ##vso[task.debug]forged",
  "\x1b[31mred\x07 \x9b31m \u202eesrever \0 \ud800 \uffff",
  "@someone #12 GH-3 :tada: https://example.com www.example.com",
  "`\n```\n<img src=x> </details> <!-- &amp; ]]>",
  "[link](https://example.com) ![image](x) *a* _b_ ~~c~~ $d$ | cell \\",
  "# heading\n\n---\n- item",
  "1. item",
];

/** A report with the text in every place that a manifest, a file name or the configuration can reach. */
function reportWith(text) {
  const object = { apiVersion: "v1", kind: text, namespace: text, name: text };
  const evidence = [
    { source: "live", object, path: text, value: text },
    { source: "head", object, path: "", note: text },
  ];
  const location = { file: text, excerpt: text };
  const finding = findingOf({
    message: text,
    remedy: `${text}\n${text}`,
    targets: [text, "b"],
    object,
    was: text,
    location,
    evidence,
  });
  const suppressed = [true, false].map((addedByChange) => ({
    ...finding,
    suppression: { by: "comment", reason: text, addedByChange },
  }));
  return reportOf({
    findings: [finding],
    suppressed,
    skipped: [{ reason: text, file: text }],
    notices: [text],
    plan: [planOf(text, { deleted: [object] })],
    rules: [{ id: "own", summary: text }],
    compared: { base: text, head: text, live: text },
  });
}

function nodesOf(markdown) {
  const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];
  return Promise.resolve(parsers.markdown.parse(markdown, {})).then(flatten);
}

test.each(FORMATS)("%s holds no terminal escape and no forged command", async (format) => {
  const commandsIn = (output) => output.match(/^\s*::\w+/gm);
  const own = commandsIn(await formatReport(reportWith("plain"), format));
  for (const text of ODD_TEXTS) {
    const output = await formatReport(reportWith(text), format);
    expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cs}\u202e\uffff]|##(vso)?\[/u);
    expect(commandsIn(output)).toEqual(own);
  }
});

test.each(ODD_TEXTS)("%j stays text", async (text) => {
  const report = reportWith(text);
  expect(JSON.parse(await formatReport(report, "json"))).toEqual(report);

  const [odd, plain] = await Promise.all(
    [report, reportWith("plain")].map(async (one) => nodesOf(await formatReport(one, "markdown"))),
  );
  const structure = (nodes) => nodes.map(({ type }) => type).filter((type) => type !== "text");
  expect(structure(odd)).toEqual(structure(plain));
  const prose = odd.flatMap(({ type, value }) => (type === "text" ? value : [])).join("");
  expect(prose).not.toMatch(/@\w|#\d|GH-\d|:tada:|:\/\/|www\./);

  const tagsOf = async (one) => (await formatReport(one, "junit")).match(/<[^\s>]*|>|&(?!#\d+;)|"/g);
  expect(await tagsOf(report)).toEqual(await tagsOf(reportWith("plain")));

  const [{ results }] = JSON.parse(await formatReport(report, "sarif")).runs;
  expect(results[0].message.text.replace(/\\./g, "")).not.toMatch(/[[\]]/);
});
