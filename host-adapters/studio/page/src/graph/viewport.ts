// Pan and zoom. Until the user moves it, the graph fits its pane as far as it stays legible.
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Point {
  x: number;
  y: number;
}

interface Size {
  width: number;
  height: number;
}

type View = Point & { scale: number };

const margin = 14;
const largestFit = 1.25;
const leastLegible = 0.68;

function fitted(content: Size, pane: Size, leastScale: number): View {
  const filling = Math.min(
    Math.max(pane.width - 2 * margin, 1) / Math.max(content.width, 1),
    Math.max(pane.height - 2 * margin, 1) / Math.max(content.height, 1),
  );
  const scale = Math.min(largestFit, Math.max(filling, leastScale));
  const y = Math.max(margin, (pane.height - content.height * scale) / 2);
  return { x: (pane.width - content.width * scale) / 2, y, scale };
}

export function useViewport(element: RefObject<Element | null>, content: Size) {
  const [pane, setPane] = useState<Size>({ width: 0, height: 0 });
  const [moved, setMoved] = useState<View>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setPane(entry.contentRect));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);

  const view = moved ?? fitted(content, pane, leastLegible);
  const inPane = ({ clientX, clientY }: MouseEvent): Point => {
    const { left = 0, top = 0 } = element.current?.getBoundingClientRect() ?? {};
    return { x: clientX - left, y: clientY - top };
  };
  return {
    transform: `translate(${view.x} ${view.y}) scale(${view.scale})`,
    inGraph: (event: MouseEvent): Point => {
      const { x, y } = inPane(event);
      return { x: (x - view.x) / view.scale, y: (y - view.y) / view.scale };
    },
    fit: () => {
      const whole = fitted(content, pane, 0);
      setMoved(whole.scale < leastLegible ? whole : undefined);
    },
    /** Centres the box, if none of it is in view. */
    reveal: (box: Point & Size) => {
      const { scale } = view;
      const x = pane.width / 2 - (box.x + box.width / 2) * scale;
      const y = pane.height / 2 - (box.y + box.height / 2) * scale;
      const hidden =
        2 * Math.abs(x - view.x) > pane.width + box.width * scale ||
        2 * Math.abs(y - view.y) > pane.height + box.height * scale;
      if (hidden) setMoved({ x, y, scale });
    },
    pan: (dx: number, dy: number) =>
      setMoved((now = view) => ({ ...now, x: now.x + dx, y: now.y + dy })),
    zoom: (factor: number, event?: MouseEvent) => {
      const { x, y } = event ? inPane(event) : { x: pane.width / 2, y: pane.height / 2 };
      setMoved((now = view) => {
        const scale = Math.min(4, Math.max(Math.min(0.1, now.scale), now.scale * factor));
        const ratio = scale / now.scale;
        return { x: x - (x - now.x) * ratio, y: y - (y - now.y) * ratio, scale };
      });
    },
  };
}
