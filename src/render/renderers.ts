import { helmRenderer } from "./helm/renderer.js";
import { jsonnetRenderer } from "./jsonnet/renderer.js";
import { kustomizeRenderer } from "./kustomize/renderer.js";
import type { Renderer } from "./renderer.js";

export const RENDERERS: readonly Renderer[] = [kustomizeRenderer, helmRenderer, jsonnetRenderer];
