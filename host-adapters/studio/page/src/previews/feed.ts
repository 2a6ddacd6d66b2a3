// Hands each preview to the components that show it, without drawing the rest of the page again.
import { useLayoutEffect, useState } from "preact/hooks";
import type { PreviewHeader, SizedSource, Source } from "../protocol";
import { type Values, decode } from "./values";

export type Preview = Values | { refusal: string };

const listeners = new Set<{ key: string; show: (preview: Preview) => void }>();

const keyOf = ({ scope, link, size }: SizedSource) => JSON.stringify([scope, link, size]);

export function sameSource(a: Source | undefined, b: Source | undefined): boolean {
  return !!a && a.link === b?.link && a.scope.join("/") === b.scope.join("/");
}

export function deliverPreview(message: ArrayBuffer): void {
  const bytes = new Uint8Array(message);
  const start = bytes.indexOf("\n".charCodeAt(0)) + 1;
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start))) as PreviewHeader;
  const preview = "refusal" in header ? header : decode(header, message, start);
  for (const { key, show } of listeners) if (key === keyOf(header)) show(preview);
}

export function usePreview(source: SizedSource): Preview | undefined {
  const key = keyOf(source);
  const [latest, setLatest] = useState<{ key: string; preview: Preview }>();
  useLayoutEffect(() => {
    const listener = { key, show: (preview: Preview) => setLatest({ key, preview }) };
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }, [key]);
  return latest?.key === key ? latest.preview : undefined;
}
