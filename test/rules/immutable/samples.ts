// A sample of each kind. `n` keeps the copies for the two apply modes apart. Besides `object`, a sample may have:
// `edits` (merge patches), `later` and `status` (a controller's writes), `skip` (paths that another sample covers)
// and `grows: false` (add no field that the server did not fill in).
import { kindOf } from "../../../src/kube/object.js";
import { isClusterScoped } from "../../../src/kube/scope.js";
import { configuration, others } from "./other-samples.js";
import { services, storage } from "./service-and-storage-samples.js";
import { jobs, pods, workloads } from "./workload-samples.js";

export function samplesFor(n) {
  const sample = (type, name, body, rest = {}) => {
    const [apiVersion, kind] = type.split(" ");
    const place = isClusterScoped(kindOf({ apiVersion, kind }))
      ? { name: `${name}-${n}` }
      : { name, namespace: `mode-${n}` };
    return {
      title: `${kind} ${name}`,
      object: { apiVersion, kind, ...body, metadata: { ...place, ...body.metadata } },
      ...rest,
    };
  };
  return [workloads, jobs, pods, services, storage, configuration, others].flatMap((make) => make(sample, n));
}
