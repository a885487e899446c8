// What a file's name says about it.

export const CHART_FILE = "Chart.yaml";

export const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const KUSTOMIZATION_FILE = new RegExp(`(?:^|/)(?:${KUSTOMIZATION_NAMES.join("|").replaceAll(".", "\\.")})$`);

export const isKustomizationFile = (path: string): boolean => KUSTOMIZATION_FILE.test(path);

export const isManifestPath = (path: string): boolean => /\.(?:ya?ml|json)$/i.test(path);

export const SOURCE_IGNORE = ".sourceignore";

const OTHER_DECLARATIONS = /(?:^|\/)(?:Chart\.lock|requirements\.lock|\.sourceignore)$|\.(?:jsonnet|libsonnet|gotmpl)$/;
/** A manifest, or another file that says what is built. */
export const isDeclarationPath = (path: string): boolean =>
  isManifestPath(path) || isKustomizationFile(path) || OTHER_DECLARATIONS.test(path);

const OPAQUE_EXTENSIONS = `md mdx rst adoc txt pdf png jpg jpeg gif svg ico drawio html css
  sh bash ps1 py go js mjs cjs ts rb rs java tf tfvars hcl rego nix mk toml json5 lock mod sum`.split(/\s+/);
const OPAQUE_NAME = /^(LICEN[CS]E|NOTICE|README|CODEOWNERS|OWNERS|Makefile|Dockerfile|\.git\w+|\.editorconfig)$/;

/** Prose, pictures, code and the like, which a renderer may copy into an object, but never reads as YAML. */
export function isOpaqueName(name: string): boolean {
  return OPAQUE_NAME.test(name) || (name.includes(".") && OPAQUE_EXTENSIONS.includes(name.split(".").at(-1) ?? ""));
}
