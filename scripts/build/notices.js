import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(resolve(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => readFileSync(resolve(folder, entry.name), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** The licences of the packages that bundled files came from. */
export function noticesFor(files, root) {
  const folders = files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const notices = [...new Set(folders)].map((folder) => noticeOf(resolve(root, folder))).sort();
  return `${["The files in this folder bundle these packages.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`;
}
