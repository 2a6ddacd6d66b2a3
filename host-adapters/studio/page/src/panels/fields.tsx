// Controls that show the patch's value, except while the user is changing it.
import { useEffect, useRef, useState } from "preact/hooks";
import { newGesture } from "../edits";
import { type Json, Numeral, spell } from "../json";

interface TextProps {
  label: string;
  text: string;
  placeholder?: string;
  list?: string;
  onCommit: (text: string) => void;
}

/** Enter or leaving commits, and Escape gives up. */
export function TextField({ label, text, onCommit, ...rest }: TextProps) {
  const [draft, setDraft] = useState<string>();
  const commit = () => {
    if (draft !== undefined && draft.trim() !== text) onCommit(draft.trim());
    setDraft(undefined);
  };
  return (
    <input
      {...rest}
      type="text"
      aria-label={label}
      spellcheck={false}
      autocomplete="off"
      value={draft ?? text}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onBlur={commit}
      onKeyDown={(event) => {
        const saves = event.key === "s" && (event.ctrlKey || event.metaKey);
        if (event.key === "Enter" || saves) commit();
        if (event.key === "Escape") setDraft(undefined);
      }}
    />
  );
}

export interface Limits {
  min?: number;
  max?: number;
  /** Whether only whole numbers fit. */
  whole: boolean;
}

/** A round range with room on both sides of the value. */
function rangeAround(value: number, whole: boolean): [number, number] {
  if (value === 0) return whole ? [0, 10] : [-1, 1];
  const least = Math.max(Math.abs(value) * 1.1, whole ? 10 : 0);
  const decade = Math.floor(Math.log10(least));
  const reach =
    [1, 2, 5, 10].map((lead) => Number(`${lead}e${decade}`)).find((each) => each >= least) ?? least;
  return [value < 0 ? -reach : 0, reach];
}

/** Where a value is on its slider. A range of three decades or more is logarithmic. */
function trackFor(min: number, max: number, whole: boolean) {
  if (!whole && min > 0 && max / min >= 1000) {
    const valueAt = (place: number) => Math.min(max, Number((10 ** place).toPrecision(3)));
    return { step: 0.01, placeOf: (value: number) => Math.log10(Math.max(value, min)), valueAt };
  }
  const step = whole ? 1 : Number(`1e${Math.floor(Math.log10((max - min) / 200 || 1))}`);
  return { step, placeOf: (value: number) => value, valueAt: (place: number) => place };
}

const echoMilliseconds = 500;

function Slider({
  label,
  value,
  limits,
  onSlide,
}: {
  label: string;
  value: number;
  limits: Limits;
  onSlide: (spelling: string, gesture: string) => void;
}) {
  const guessed = useRef(rangeAround(value, limits.whole));
  if (value < guessed.current[0] || value > guessed.current[1])
    guessed.current = rangeAround(value, limits.whole);
  const { min = guessed.current[0], max = guessed.current[1], whole } = limits;
  const track = trackFor(min, max, whole);
  const gesture = useRef(newGesture());
  // The patch's value comes back a little later, and must not pull the thumb back meanwhile.
  const [draft, setDraft] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setDraft(undefined), echoMilliseconds);
    return () => clearTimeout(timer);
  }, [draft, value]);
  const [start, end, shown] = [
    track.placeOf(min),
    track.placeOf(max),
    track.placeOf(draft ?? value),
  ];
  return (
    <input
      type="range"
      aria-label={label}
      aria-valuetext={String(value)}
      min={start}
      max={end}
      step={track.step}
      value={shown}
      style={{ "--filled": `${(100 * (shown - start)) / (end - start || 1)}%` }}
      onInput={(event) => {
        const next = track.valueAt(Number(event.currentTarget.value));
        setDraft(next);
        onSlide(whole || !Number.isInteger(next) ? String(next) : next.toFixed(1), gesture.current);
      }}
      onChange={() => (gesture.current = newGesture())}
    />
  );
}

/** A slider for a number or for each lane of a vector, a switch for a bool, and otherwise nothing. */
export function Sliders({
  label,
  value,
  limits,
  onChange,
}: {
  label: string;
  value: Json | undefined;
  limits: Limits;
  onChange: (json: string, gesture: string) => void;
}) {
  if (typeof value === "boolean") {
    const flip = () => onChange(String(!value), "");
    return (
      <input type="checkbox" role="switch" aria-label={label} checked={value} onChange={flip} />
    );
  }
  if (value instanceof Numeral)
    return <Slider label={label} value={value.value} limits={limits} onSlide={onChange} />;
  if (!Array.isArray(value) || value.length > 4 || !value.every((lane) => lane instanceof Numeral))
    return null;
  return (
    <div class="lanes">
      {value.map((lane, index) => (
        <Slider
          key={index}
          label={`${label} ${"xyzw".charAt(index)}`}
          value={lane.value}
          limits={limits}
          onSlide={(spelling, gesture) =>
            onChange(spell(value.with(index, new Numeral(spelling))), gesture)
          }
        />
      ))}
    </div>
  );
}

export const isWholeType = (type: string) => /^[iu]\d/.test(type);
