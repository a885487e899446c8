#!/usr/bin/env node
import { start } from "../cli/start.js";
import { hookArguments } from "./arguments.js";

start(hookArguments(process.argv.slice(2), process.env));
