// Compiling the bundles would be a fifth of a one-file run, and Node 20 has no compile cache of its own. So the build
// stores V8's bytecode for the Node that runs it, which for a hook or a clone is the one that they will run on.
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { wrapped } from "./launcher.cjs";

export function bytecodeOf(code) {
  // V8 would leave out the functions that have not run yet. The flag must be back before it stamps the result.
  setFlagsFromString("--no-lazy");
  const script = new Script(wrapped(code));
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
