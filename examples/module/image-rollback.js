const containersOf = (deployment) => deployment?.spec?.template?.spec?.containers ?? [];
const versionOf = (container) => /:v?(\d+(\.\d+)*)$/.exec(container?.image ?? "")?.[1];
const isOlder = (a, b) => a.localeCompare(b, "en", { numeric: true }) < 0;

/** @type {import("lint-manifests").Rule} */
export default {
  id: "acme/image-rollback",
  summary: "A change moves an image to a version older than the one that runs",
  kinds: ["Deployment.apps"],
  options: { except: { description: "Containers that may go back.", default: [] } },
  check(change, context) {
    // The cheap test comes first, because `change.before` asks the cluster.
    if (change.type !== "modified" || !change.touches("spec.template.spec.containers")) return;
    containersOf(change.head).forEach((container, index) => {
      const at = containersOf(change.before).findIndex(({ name }) => name === container.name);
      const [wanted, running] = [versionOf(container), versionOf(containersOf(change.before)[at])];
      if (!wanted || !running || !isOlder(wanted, running) || context.options.except.includes(container.name)) return;
      context.report({
        severity: "warning",
        path: ["spec", "template", "spec", "containers", index, "image"],
        message: `${container.name} will go back from ${running} to ${wanted}`,
        evidence: [{ object: change.before, path: ["spec", "template", "spec", "containers", at, "image"] }],
        remedy: `use ${running} or later, unless the rollback is meant`,
      });
    });
  },
};
