import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const service = (name, address, comment = "") =>
  `apiVersion: v1\nkind: Service\nmetadata:\n  name: ${name}\nspec:\n  clusterIP: ${address}${comment}\n  ports:\n    - port: 80\n`;
const each = (size, make) => Array.from({ length: size }, (_, index) => make(index));

/** Each gives the files of one side, so that the change has `size` findings. */
const SHAPES = {
  "suppressions in the configuration": (size, address) => ({
    "a.yaml": each(size, (n) => service(`s${n}`, address)).join("---\n"),
    ".lint-manifests.yaml": `suppressions:\n${each(size, (n) => `  - { rule: immutable-field, object: "*/s${n}", reason: planned }\n`).join("")}`,
  }),
  "suppressions in comments": (size, address) => ({
    "a.yaml": each(size, (n) => service(`s${n}`, address, " # lint-manifests/ignore: immutable-field -- planned")).join(
      "---\n",
    ),
  }),
  "findings in one object": (size, _, isHead) => ({
    "a.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n${each(size, (n) => `  k${n}: ${isHead ? n : "text"}\n`).join("")}`,
  }),
};

/** For each shape, a job at 1,000 findings and one at 10,000. */
export function findingJobs(scratch, command) {
  return Object.entries(SHAPES).map(([shape, filesOf]) => {
    const jobs = [1000, 10_000].map((size) => {
      const folder = join(scratch, `${shape} ${size}`);
      for (const side of ["base", "head"]) {
        mkdirSync(join(folder, side), { recursive: true });
        const files = filesOf(size, side === "head" ? "10.0.0.2" : "10.0.0.1", side === "head");
        for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, side, name), text);
      }
      return [
        `${size.toLocaleString("en")} ${shape}`,
        { cwd: join(folder, "head"), command: [...command, "--base-dir", "../base"] },
      ];
    });
    return Object.fromEntries(jobs);
  });
}
