// What the page and the server say to each other. docs/reports.md describes the runtime's parts.

export interface Layout {
  type: string;
  shape: number[];
  counted: boolean;
}

export interface PortType {
  name: string;
  help: string;
  type: string;
  optional: boolean;
  default?: unknown;
  min?: number;
  max?: number;
}

export interface SettingType {
  name: string;
  help: string;
  kind: "any" | "bool" | "integer" | "number" | "text" | "code" | "type";
  required: boolean;
  default?: unknown;
  choices?: string[];
}

export interface BlockType {
  id: string;
  title: string;
  category: string;
  help: string;
  file?: string;
  open_inputs: boolean;
  inputs: PortType[];
  outputs: PortType[];
  settings: SettingType[];
}

export interface Step {
  key: string;
  kind: string;
  blocks: string[];
  start_only: boolean;
  bodies?: Step[][];
}

export interface Plan {
  launches: number;
  steps: Step[];
  inputs: (Layout & { name: string })[];
  blocks: { path: string; used: boolean; outputs: (Layout & { port: string })[] }[];
}

export interface Problem {
  severity: "error" | "warning" | "note";
  message: string;
  block: string;
  port: string;
  file: string;
  line: number;
  codeLine: number;
  codeColumn: number;
}

export interface Profile {
  device: string;
  memory: { in_use: number };
  frame?: { seconds: number };
  steps?: { key: string; kind: string; blocks: string[]; runs: number; seconds: number }[];
  blocks?: { path: string; seconds: number }[];
}

export interface Status {
  paused: boolean;
  launched: number;
  missed: number;
  seconds: number;
  targetRate: number;
  nextFrame: number;
  building: boolean;
  lastEdit: { succeeded: boolean; levels: string[]; seconds: number } | null;
  tapPrefix: string;
  profile: Profile;
}

export interface PatchDocument {
  path: string;
  text: string;
  unsaved: boolean;
  conflict: boolean;
  fileFault: string;
  canUndo: boolean;
  canRedo: boolean;
}

/** Each message holds the whole of one of these. */
export interface Topics {
  catalog: { blocks: BlockType[] };
  document: PatchDocument;
  types: Record<string, BlockType | null>;
  plan: Plan;
  problems: Problem[];
  status: Status;
  refusal: string;
}

/** A value, named as a block in the body at `scope` would link to it. */
export interface Source {
  scope: string[];
  link: string;
}

export interface SizedSource extends Source {
  size: number;
}

export interface Snapshot {
  type: string;
  shape: number[];
  frame: number;
}

/** The first line of a binary message. The elements follow it. */
export type PreviewHeader = SizedSource & (Snapshot | { refusal: string });

/** `to` is JSON, or for an output a link. Without it, the item is removed. */
export interface Edit {
  set: "block" | "input" | "output" | "port" | "setting";
  path: string;
  name?: string;
  to?: string;
}

export type Request =
  | { do: "ready" | "pause" | "play" | "step" | "reset" | "undo" | "redo" | "revert" }
  | { do: "watch"; sources: SizedSource[]; timing: boolean }
  | { do: "value"; name: string; to: string; gesture: string }
  | { do: "edit"; edits: Edit[]; gesture: string }
  | { do: "rename"; path: string; name: string }
  | { do: "save"; overwrite: boolean };
