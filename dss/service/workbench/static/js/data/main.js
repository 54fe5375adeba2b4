import { start, subject } from "../shell.js";
import { showPicker } from "./picker.js";
import { showTable } from "./profile.js";

start("admin", () => (subject.table ? showTable(subject.table) : showPicker()));
