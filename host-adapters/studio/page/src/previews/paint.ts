// Pictures of values: an image, a plot or points.
import { type Values, isComplex, rangeOf } from "./values";

type Context = CanvasRenderingContext2D;

const lineColours = ["#f2b866", "#6cc5d9", "#b79cf0", "#8fd18b"];
const notFinite = [255, 0, 200, 255];

/** Maps `low` to 0 and `high` to 1. */
function scaleOf({ low, high }: { low: number; high: number }) {
  const flat = Math.min(1, Math.max(0, low));
  return (value: number) => (high > low ? (value - low) / (high - low) : flat);
}

function logMagnitudes({ numbers, channels }: Values): Float32Array {
  return Float32Array.from({ length: numbers.length / channels }, (_, i) =>
    Math.log1p(Math.hypot(numbers[i * channels] ?? 0, numbers[i * channels + 1] ?? 0)),
  );
}

/** Colours are shown as they are, and anything else is stretched over its range. */
function imageRange(values: Values) {
  if (values.channels < 3 || values.low < 0) return values;
  if (values.type.startsWith("f")) return { low: 0, high: 1 };
  if (values.type.startsWith("u8")) return { low: 0, high: 255 };
  return { low: 0, high: values.type.startsWith("u16") ? 65535 : values.high };
}

function paintImage(context: Context, values: Values): void {
  const { width, height } = context.canvas;
  const complex = isComplex(values);
  const numbers = complex ? logMagnitudes(values) : values.numbers;
  const channels = complex ? 1 : values.channels;
  const scale = scaleOf(complex ? rangeOf(numbers) : imageRange(values));
  const image = context.createImageData(width, height);
  const pixels = image.data;
  for (let pixel = 0; pixel < width * height; pixel++) {
    const first = pixel * channels;
    const red = numbers[first] ?? 0;
    const green = channels > 1 ? (numbers[first + 1] ?? 0) : red;
    const blue = channels > 2 ? (numbers[first + 2] ?? 0) : red;
    const alpha = channels > 3 ? (numbers[first + 3] ?? 0) : 0;
    pixels[4 * pixel] = 255 * scale(red);
    pixels[4 * pixel + 1] = 255 * scale(green);
    pixels[4 * pixel + 2] = channels === 2 ? 128 : 255 * scale(blue);
    pixels[4 * pixel + 3] = channels > 3 && values.low >= 0 ? 255 * scale(alpha) : 255;
    if (!Number.isFinite(red + green + blue + alpha)) pixels.set(notFinite, 4 * pixel);
  }
  context.putImageData(image, 0, 0);
}

function paintPlot(context: Context, values: Values): void {
  const { width, height } = context.canvas;
  const { numbers, channels, low, high } = values;
  const scale = high > low ? scaleOf(values) : () => 0.5;
  const heightOf = (value: number) => height * (0.94 - 0.88 * scale(value));
  context.fillStyle = "#39414f";
  if (low <= 0 && high >= 0) context.fillRect(0, heightOf(0), width, 1);
  const count = numbers.length / channels;
  context.lineWidth = count > width ? 1 : 2;
  context.lineJoin = "round";
  for (let channel = 0; channel < channels; channel++) {
    context.beginPath();
    for (let i = 0; i < count; i++)
      context.lineTo((width * (i + 0.5)) / count, heightOf(numbers[i * channels + channel] ?? NaN));
    context.strokeStyle = lineColours[channel % lineColours.length] ?? "";
    context.stroke();
  }
}

/** The first two channels, with y downward as in an image. The unit square is always in view. */
function paintPoints(context: Context, { numbers, channels }: Values): void {
  const { width, height } = context.canvas;
  const [xs, ys] = [rangeOf(numbers, 0, channels), rangeOf(numbers, 1, channels)];
  const range = { low: Math.min(0, xs.low, ys.low), high: Math.max(1, xs.high, ys.high) };
  const scale = scaleOf(range);
  const place = (value = NaN) => 0.02 + 0.96 * scale(value);
  const count = numbers.length / channels;
  const size = Math.max(1.5, width / (count < 1000 ? 150 : 400));
  context.fillStyle = lineColours[0] ?? "";
  context.globalAlpha = count < 1000 ? 1 : 0.6;
  for (let i = 0; i < numbers.length; i += channels)
    context.fillRect(width * place(numbers[i]), height * place(numbers[i + 1]), size, size);
}

/** `side` is the canvas's width, unless the values are an image and have one of their own. */
export function paint(canvas: HTMLCanvasElement, values: Values, side: number): void {
  const isImage = values.form === "image";
  canvas.width = isImage ? (values.extents.at(-1) ?? 1) : side;
  canvas.height = isImage
    ? (values.extents.at(-2) ?? 1)
    : values.form === "plot"
      ? side * 0.7
      : side;
  const context = canvas.getContext("2d");
  if (context)
    (isImage ? paintImage : values.form === "plot" ? paintPlot : paintPoints)(context, values);
}
