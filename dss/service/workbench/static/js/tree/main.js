import { start, subject } from "../shell.js";
import { showRun } from "./grown.js";
import { showRuleSet } from "./live.js";

start(subject.run ? "admin" : "read", () => (subject.run ? showRun(subject.run) : showRuleSet()));
