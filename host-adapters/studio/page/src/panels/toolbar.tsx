import { useRef } from "preact/hooks";
import { send } from "../connection";
import { classes, durationText, sizeText } from "../format";
import type { PatchDocument, Status } from "../protocol";
import { Icon } from "./icon";

const rateWindowSeconds = 2;

function useFrameRate(status: Status): number | undefined {
  const recent = useRef<Status[]>([]);
  const kept = recent.current.filter(
    (each) => each !== status && !each.paused && status.seconds - each.seconds < rateWindowSeconds,
  );
  recent.current = [...kept, status];
  const [oldest = status] = kept;
  const seconds = status.seconds - oldest.seconds;
  return seconds > 0.15 ? (status.launched - oldest.launched) / seconds : undefined;
}

function lastEditText({ building, lastEdit }: Status): string {
  if (building) return "building…";
  if (!lastEdit) return "none";
  if (!lastEdit.succeeded) return "failed";
  if (lastEdit.levels.length === 0) return "no change";
  return `${lastEdit.levels.join(" + ")}, ${durationText(lastEdit.seconds)}`;
}

function Figures({ status }: { status: Status }) {
  const rate = useFrameRate(status);
  const { device, memory } = status.profile;
  const rateText = status.paused ? "paused" : `${rate?.toFixed(rate < 10 ? 1 : 0) ?? "–"} fps`;
  const figures = [
    ["device", "Device", device, device],
    ["frame", "Frame", String(status.nextFrame), "The number of the next frame"],
    ["rate", "Rate", rateText, `${status.missed} frames missed at ${status.targetRate} fps`],
    ["memory", "Memory", sizeText(memory.in_use), "Device memory in use, with the previews"],
    ["edit", "Last edit", lastEditText(status), "How it reached the running graph, and how soon"],
  ];
  return (
    <dl class="figures">
      {figures.map(([id, label, value, help]) => (
        <div key={id} class={id} title={help}>
          <dt>{label}</dt>
          <dd class={classes(value === "failed" && "bad")}>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Action({
  verb,
  label,
  disabled,
}: {
  verb: "play" | "pause" | "step" | "reset" | "undo" | "redo";
  label: string;
  disabled?: boolean;
}) {
  return (
    <button aria-label={label} title={label} disabled={disabled} onClick={() => send({ do: verb })}>
      <Icon name={verb} />
    </button>
  );
}

export function Toolbar({ file, status }: { file: PatchDocument; status?: Status }) {
  return (
    <header class="toolbar">
      <img src="icon.svg" alt="Heddle" width={22} height={22} />
      <h1 title={file.path}>{file.path.split(/[/\\]/).at(-1)}</h1>
      <div class="joined">
        <Action
          {...(status?.paused
            ? { verb: "play", label: "Play" }
            : { verb: "pause", label: "Pause" })}
        />
        <Action verb="step" label="Step" />
        <Action verb="reset" label="Reset" />
      </div>
      {status && <Figures status={status} />}
      <div class="joined end">
        <Action verb="undo" label="Undo" disabled={!file.canUndo} />
        <Action verb="redo" label="Redo" disabled={!file.canRedo} />
      </div>
      <button
        class={classes("save", file.unsaved && "primary")}
        onClick={() => send({ do: "save", overwrite: false })}
      >
        {file.unsaved ? "Save" : "Saved"}
      </button>
    </header>
  );
}
