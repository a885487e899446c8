import { describe, expect, test } from "vitest";
import { parseObjects } from "../../src/manifest/objects.js";
import { lintStates } from "../support/lint-states.js";
import { lacks } from "../support/programs.js";
import { run } from "../support/repository.js";

const HEADER = "apiVersion: example.com/v1\nkind: Thing\nmetadata:\n  name: a\n";

describe.skipIf(lacks("kubectl"))("we refuse what kubectl refuses, and read the rest alike", () => {
  test.concurrent.for([
    ...["\t\nspec: 1", "\t# note\nspec: 1", "spec:\n  a: b\n   \t\n  c: d", "spec:\n  a: 'b'\n   \t\n  c: d"],
    ...[
      "spec:\n-\tx",
      "spec:\n  \tx",
      "spec: |\n  \tx\n",
      "spec: |\n  x\n  \ty\n",
      "spec: |\n  - \tx\n",
      "spec: a\tb",
      "spec:\ta",
    ],
    ...["spec: [a,\n\tb]", "spec: [\n\ta,\n\t]", 'spec: "a\n\tb"', "spec: [a]\n\t\nmore: 1", "spec: |2\n  \tx\n"],
    ...["spec: [:8080]", "spec: [http://a/b?c]", "spec: http://a/b?c", "spec: [a:b]", "spec: [x:]", "spec: [-]"],
    ...['spec: "\\/"', 'spec: "\\\\/"', "spec: '\\/'", 'spec: "\\ud83d\\ude00"', 'spec: "\x7f"'],
    ...[
      "spec: &a.b 1",
      "spec: &a-b 1",
      "spec: .inf",
      "spec: '.inf'",
      "spec: {~: 1}",
      `spec:\n  ${"k".repeat(1100)}: 1`,
    ],
    ...[
      "x: &x {a: 1}\nz: &z {a: 2}\nspec:\n  a: 0\n  <<: [*x, *z]",
      "x: &x {a: 1}\nz: &z {a: 2}\nspec:\n  <<: *x\n  <<: *z",
    ],
    ...["spec: 1\n--- text", "spec: 1\n--- # note", "spec: 1\n---\njust text", "spec: 1\n---\n- a"],
  ])("%j", async (body, { expect }) => {
    const input = `${HEADER}${body}\n`;
    const theirs = await run("kubectl", ["label", "--local", "--filename=-", "--output=json", "a=b"], { input });
    const { objects, malformed, problem } = parseObjects(input);
    const ours = problem || malformed.length > 0 ? "refused" : objects[0].object.spec;
    expect(ours).toEqual(theirs.status === 0 ? JSON.parse(theirs.stdout).spec : "refused");
  });
});

const object = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } };

test.each([
  ["a forgotten separator", HEADER + HEADER.replace("name: a", "name: b"), 5, "--- is missing"],
  ["an array", JSON.stringify([object]), 1, "array of objects"],
  ["a directive", `%YAML 1.2\n---\n${HEADER}`, 1, "directive"],
  ["a document after ...", `${HEADER}...\n${HEADER}`, 5, "drop what follows"],
  ["data past 1 MiB", [{ ...object, data: { a: "x".repeat(1 << 20), b: "x" } }], 5, "at most 1 MiB"],
  ["a Secret past 1 MiB", [{ ...object, kind: "Secret", stringData: { a: "x".repeat(1 << 21) } }], 5, "at most 1 MiB"],
  ["an object past 3 MiB", `${HEADER}spec: ${"x".repeat(3 << 20)}`, 5, "3 MiB"],
])("%s is an error", async (_, content, line, words) => {
  const { findings } = await lintStates({ head: { "a.yaml": content } });
  expect(findings).toMatchObject([{ severity: "error", location: { line }, message: expect.stringContaining(words) }]);
});
