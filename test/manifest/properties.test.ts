import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAllDocuments, stringify } from "yaml";
import { kindOf } from "../../src/kube/object.js";
import { parseDocuments } from "../../src/manifest/documents.js";
import { parseObjects } from "../../src/manifest/objects.js";
import { scanHeaders } from "../../src/manifest/scan.js";
import { fixtureFiles, fixtureText } from "../support/fixture-files.js";
import { lintStates } from "../support/lint-states.js";

const SEED = 20261225;

const style = fc.record({
  indent: fc.integer({ min: 2, max: 6 }),
  collectionStyle: fc.constantFrom("block", "block", "flow"),
  defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE", "BLOCK_FOLDED"),
  defaultKeyType: fc.constantFrom("PLAIN", "PLAIN", "QUOTE_DOUBLE"),
  sortMapEntries: fc.boolean(),
  lineWidth: fc.constantFrom(0, 80),
  crlf: fc.boolean(),
});

function written(documents, { crlf, ...options }) {
  const text = documents.map((document) => stringify(document, { ...options, version: "1.1" })).join("---\n");
  return crlf ? text.replaceAll("\n", "\r\n") : text;
}

/** A way to spread objects over files: each object's file and place in it, and each file's style. */
const arrangement = fc.record({
  places: fc.array(fc.nat(99), { minLength: 30, maxLength: 30 }),
  styles: fc.array(style, { minLength: 4, maxLength: 4 }),
});
const PATHS = ["all.yaml", "moved/here.yml", "moved/deep/er.yaml", "z.yaml"];

function arranged(objects, { places, styles }) {
  const placed = objects
    .map((object, index) => ({ object, place: places[index % places.length] }))
    .sort((a, b) => a.place - b.place);
  return Object.fromEntries(
    PATHS.map((path, file) => [
      path,
      written(
        placed.filter(({ place }) => place % PATHS.length === file).map(({ object }) => object),
        styles[file],
      ),
    ]),
  );
}

const objectsUnder = (folder) =>
  fixtureFiles
    .filter((file) => file.startsWith(`${folder}/`))
    .flatMap((file) => parseDocuments(fixtureText(file)).values ?? [])
    .filter(Boolean);

// Cases whose meaning does not rest on where their files are.
const plainCases = fixtureFiles
  .filter((file) => file.endsWith("/expect.yaml") && !/^(unreadable-manifest|field-ownership)\//.test(file))
  .map((file) => file.replace("/expect.yaml", ""))
  .filter((name) =>
    fixtureFiles.every(
      (file) =>
        !file.startsWith(`${name}/`) ||
        (file.split("/").length <= 4 && !/toolkit\.fluxcd|argoproj|kustomization/.test(file + fixtureText(file))),
    ),
  );

test("reformatting, reordering, splitting or moving manifests never changes the findings, with or without shortcuts", async () => {
  const essence = ({ findings }) =>
    findings
      .map(({ rule, severity, object, fingerprint }) => JSON.stringify([rule, severity, object, fingerprint]))
      .sort();
  let withFindings = 0;
  const property = fc.asyncProperty(
    fc.constantFrom(...plainCases),
    arrangement,
    arrangement,
    fc.boolean(),
    fc.boolean(),
    async (name, one, other, shortcuts, all) => {
      const [base, head] = [objectsUnder(`${name}/base`), objectsUnder(`${name}/head`)];
      const live = fixtureFiles.includes(`${name}/live.yaml`) ? fixtureText(`${name}/live.yaml`) : undefined;
      const expected = essence(await lintStates({ base, head, live, all }));
      withFindings += Number(expected.length > 0);
      expect(
        essence(await lintStates({ base: arranged(base, one), head: arranged(head, other), live, all, shortcuts })),
      ).toEqual(expected);
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 100, endOnFailure: true });
  expect(withFindings).toBeGreaterThan(30);
});

const withoutDates = (tags) => tags.filter(({ tag, format }) => !tag.endsWith("timestamp") && format !== "TIME");

test("the bulk parser and the positions parser read the same values", () => {
  const property = fc.property(
    fc.array(fc.dictionary(fc.stringMatching(/^k[\w./-]{0,8}$/), fc.jsonValue({ maxDepth: 3 })), {
      minLength: 1,
      maxLength: 3,
    }),
    style,
    (documents, options) => {
      const text = written(JSON.parse(JSON.stringify(documents).replaceAll("<<", "<")), {
        ...options,
        defaultStringType: "QUOTE_DOUBLE",
        defaultKeyType: "QUOTE_DOUBLE",
      });
      expect(parseDocuments(text).values).toEqual(parseAllDocuments(text).map((document) => document.toJS()));
    },
  );
  fc.assert(property, { seed: SEED, numRuns: 500 });
  for (const text of fixtureFiles.map(fixtureText).filter((candidate) => !parseDocuments(candidate).problem)) {
    expect(parseDocuments(text).values).toEqual(
      parseAllDocuments(text, { version: "1.1", customTags: withoutDates }).map((document) => document.toJS()),
    );
  }
});

test("the header scan never misses or invents an object of a file that parses", () => {
  const line = fc.constantFrom(
    ...[
      "apiVersion: v1",
      "apiVersion: 'apps/v1' # c",
      "kind: Pod",
      'kind: "Job"',
      "kind:\n  Role",
      "kind: List",
      "metadata:",
      "metadata: &m",
      "metadata: {name: flow}",
    ],
    ...[
      "  name: a",
      "  name: b # c",
      '  name: "c"',
      "  name: >-\n    d",
      "  name: no",
      "  name: 7",
      "  namespace: n1",
      "  namespace: null",
      "    more",
      "  labels:\n    name: inner",
    ],
    ...[
      "  <<: {name: merged}",
      '  "name": quoted',
      "  finalizers:\n  - x",
      "",
      "# note",
      "  # note",
      "---",
      "--- # c",
      "...",
      "spec:",
      "data:\n  x: |\n    kind: Fake\n    ---",
    ],
    ...[
      "items:\n- kind: Pod\n  apiVersion: v1\n  metadata: {name: item}",
      "<<: {kind: Merged}",
      'note: "open\nkind: Quoted\nclose"',
      "list: [\nkind: Inside\n]",
    ],
    ...Array(6).fill("apiVersion: v1\nkind: Pod\nmetadata:\n  name: whole"),
  );
  let scanned = 0;
  const property = fc.property(fc.array(line, { maxLength: 9 }), fc.constantFrom("\n", ""), (lines, ending) => {
    const text = lines.join("\n") + ending;
    const [headers, { objects, problem }] = [scanHeaders(text), parseObjects(text)];
    if (!headers || problem) return;
    scanned += headers.length;
    expect(headers).toEqual(
      objects.map(({ object }) => ({
        kind: kindOf(object),
        name: object.metadata.name,
        namespace: object.metadata.namespace ?? undefined,
      })),
    );
  });
  fc.assert(property, { seed: SEED, numRuns: 20_000 });
  expect(scanned).toBeGreaterThan(500);
});
