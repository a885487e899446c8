// It brings a cron library with it.
import { lazy } from "../base/pending.js";

export const budgetWindows = lazy(() => import("../kube/operators/budget-windows.js"));
