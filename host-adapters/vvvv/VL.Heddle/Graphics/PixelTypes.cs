using Stride.Graphics;

namespace VL.Heddle.Graphics;

/// <summary>The texture formats that CUDA can map, and their elements. Bytes are shared as they are, with no conversion.</summary>
internal static class PixelTypes
{
    // Of the formats of one type, the first is the one that is made.
    private static readonly (PixelFormat Format, ElementType Type)[] Pairs =
    [
        Pair(PixelFormat.R32_Float, "f32"),
        Pair(PixelFormat.R32G32_Float, "f32x2"),
        Pair(PixelFormat.R32G32B32A32_Float, "f32x4"),
        Pair(PixelFormat.R16_Float, "f16"),
        Pair(PixelFormat.R16G16_Float, "f16x2"),
        Pair(PixelFormat.R16G16B16A16_Float, "f16x4"),
        Pair(PixelFormat.R8_UNorm, "u8"),
        Pair(PixelFormat.R8G8_UNorm, "u8x2"),
        Pair(PixelFormat.R8G8B8A8_UNorm, "u8x4"),
        Pair(PixelFormat.R8G8B8A8_UNorm_SRgb, "u8x4"),
        Pair(PixelFormat.R16_UNorm, "u16"),
        Pair(PixelFormat.R16G16B16A16_UNorm, "u16x4"),
        Pair(PixelFormat.R32_SInt, "i32"),
        Pair(PixelFormat.R32_UInt, "u32"),
    ];

    public static string TypeNames => string.Join(", ", Pairs.Select(pair => pair.Type).Distinct());

    public static ElementType? TypeOf(PixelFormat format)
    {
        foreach (var pair in Pairs)
            if (pair.Format == format) return pair.Type;
        return null;
    }

    public static PixelFormat? FormatOf(ElementType type)
    {
        foreach (var pair in Pairs)
            if (pair.Type == type) return pair.Format;
        return null;
    }

    private static (PixelFormat, ElementType) Pair(PixelFormat format, string type) => (format, ElementType.Parse(type));
}
