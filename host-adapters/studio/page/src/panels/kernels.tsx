// Where a frame's time goes. It is shown while nothing is selected.
import { classes, durationText } from "../format";
import type { Plan, Status } from "../protocol";
import { update } from "../store";

interface Row {
  label: string;
  /** The block whose tint it takes. */
  last: string;
  runs: number;
  seconds: number;
}

/** The steps of the same blocks are one row, as the passes of an unrolled loop are. */
function rowsOf({ profile, tapPrefix }: Status, plan: Plan | undefined): Row[] {
  const rows = new Map<string, Row>();
  const startOnly = new Set(plan?.steps.filter((step) => step.start_only).map((step) => step.key));
  for (const step of profile.steps ?? []) {
    if (step.runs === 0 || step.kind === "loop" || step.kind === "branch") continue;
    if (startOnly.has(step.key) && step.seconds === 0) continue;
    const blocks = step.blocks.filter((path) => !path.includes(tapPrefix));
    const label = blocks.join(", ") || (step.blocks.length > 0 ? "(previews)" : `(${step.kind})`);
    const { runs = 0, seconds = 0 } = rows.get(label) ?? {};
    rows.set(label, {
      label,
      last: blocks.at(-1) ?? "",
      runs: runs + step.runs,
      seconds: seconds + step.seconds,
    });
  }
  return [...rows.values()];
}

export function Kernels({
  status,
  plan,
  timing,
  hues,
}: {
  status?: Status;
  plan?: Plan;
  timing: boolean;
  hues: Map<string, number>;
}) {
  const rows = status ? rowsOf(status, plan) : [];
  const longest = Math.max(1e-9, ...rows.map((row) => row.seconds));
  const frame = status?.profile.frame;
  return (
    <section class="inspector" aria-label="Kernels">
      <header>
        <h2>Kernels</h2>
        {frame && <span class="mono muted">{durationText(frame.seconds)} a frame</span>}
        <label class="end muted" title="Timed steps run one after another">
          Time each step
          <input
            type="checkbox"
            role="switch"
            checked={timing}
            onChange={() => update({ timing: !timing })}
          />
        </label>
      </header>
      <div class="scroll form">
        {rows.map(({ label, last, runs, seconds }) => (
          <div
            key={label}
            class={classes("kernel", hues.has(last) && "fused")}
            style={{ "--hue": hues.get(last) }}
          >
            <span class="label" title={label}>
              {label}
            </span>
            <span class="mono muted">{runs > 1 && `×${runs}`}</span>
            <span class="bar" style={{ width: `${(100 * seconds) / longest}%` }} />
            <span class="mono">{durationText(seconds)}</span>
          </div>
        ))}
        <p class="muted footnote">
          Blocks of one tint are fused into one kernel, and each shows that kernel's time. Select a
          block to edit it.{" "}
          <a href="licenses.txt" target="_blank">
            Licences
          </a>
        </p>
      </div>
    </section>
  );
}
