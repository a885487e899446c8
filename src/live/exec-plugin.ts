// client-node can run these too, but with no time-out and without the KUBERNETES_EXEC_INFO that plugins rely on.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { RunError } from "../base/errors.js";
import { getObject, getObjects, getString, getStrings, parseJson, type JsonObject } from "../base/json.js";

function withAuthorityData({ "certificate-authority": file, ...cluster }: JsonObject): JsonObject {
  return typeof file === "string" && file !== ""
    ? { "certificate-authority-data": readFileSync(file, "base64"), ...cluster }
    : cluster;
}

function environment(exec: JsonObject, cluster: JsonObject): NodeJS.ProcessEnv {
  const extension = getObjects(cluster, "extensions").find(({ name }) => name === "client.authentication.k8s.io/exec");
  const request = {
    apiVersion: exec.apiVersion,
    kind: "ExecCredential",
    spec: {
      interactive: false,
      cluster:
        exec.provideClusterInfo === true
          ? { ...withAuthorityData(cluster), extensions: undefined, config: extension?.extension }
          : undefined,
    },
  };
  const env: NodeJS.ProcessEnv = { ...process.env, KUBERNETES_EXEC_INFO: JSON.stringify(request) };
  for (const variable of getObjects(exec, "env")) env[getString(variable, "name") ?? ""] = getString(variable, "value");
  return env;
}

/** The credential, as a kubeconfig's user would hold it. */
function userFrom(output: string): JsonObject | undefined {
  const status = getObject(parseJson(output), "status");
  const token = getString(status, "token");
  const [certificate, key] = ["clientCertificateData", "clientKeyData"].map((field) =>
    Buffer.from(getString(status, field) ?? "").toString("base64"),
  );
  if (certificate && key) return { token, "client-certificate-data": certificate, "client-key-data": key };
  return token ? { token } : undefined;
}

export function runExecPlugin(exec: JsonObject, cluster: JsonObject, seconds: number): Promise<JsonObject> {
  const command = getString(exec, "command") ?? "";
  const settings = { env: environment(exec, cluster), timeout: seconds * 1000, killSignal: "SIGKILL" } as const;
  return new Promise((resolve, reject) => {
    const fail = (what: string, cure = "check that kubectl can log in with this context"): void =>
      reject(new RunError(`the credential plugin ${command} ${what}; ${cure}`.replace(/\s+/g, " ")));
    const child = execFile(command, getStrings(exec, "args"), settings, (error, stdout, stderr) => {
      const user = userFrom(stdout);
      if (error?.code === "ENOENT") fail("is not installed", getString(exec, "installHint")?.trim() ?? "install it");
      else if (error?.killed) fail(`did not finish in ${seconds} s`);
      else if (error) fail(`failed (${stderr.trim().split("\n").at(-1) || `status ${error.code ?? ""}`})`);
      else if (user) resolve(user);
      else fail("printed no credential");
    });
    child.stdin?.end();
  });
}
