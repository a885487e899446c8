import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { eventually, freePorts } from "./control-plane.js";
import { temporaryFolder, writeFiles } from "./files.js";

/** A real tinyproxy on loopback. `settings` are further lines of its configuration. */
export async function startProxy(whenFinished, ...settings) {
  const [[port], folder] = [await freePorts(1), temporaryFolder()];
  const lines = [`Port ${port}`, "Listen 127.0.0.1", `LogFile "${join(folder, "log")}"`, "LogLevel Info", ...settings];
  writeFiles(folder, { conf: `${lines.join("\n")}\n`, log: "" });
  const child = spawn("tinyproxy", ["-d", "-c", join(folder, "conf")], { stdio: "ignore" });
  whenFinished(() => child.kill("SIGKILL"));
  const log = () => readFileSync(join(folder, "log"), "utf8");
  await eventually(() => log().includes("Accepting connections"));
  return { url: `http://127.0.0.1:${port}`, log };
}
