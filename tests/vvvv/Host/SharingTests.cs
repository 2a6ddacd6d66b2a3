using Stride.Core.Mathematics;
using Stride.Graphics;
using Buffer = Stride.Graphics.Buffer;

namespace Heddle.Tests;

internal static class SharingTests
{
    [Planning]
    public static void StrideResourcesAreMadeToFitTheSignal()
    {
        using var app = new App { Device = "none" };
        Upload<Vector4> pixels = new(app.At("pixels"));
        Upload<Vector3> points = new(app.At("points"));
        ToTexture toTexture = new(app.At("texture")), unfit = new(app.At("unfit"));
        ToBuffer toBuffer = new(app.At("buffer"));
        Texture? texture = null;
        Buffer? buffer = null, arguments = null;
        void Run(int height) => app.Settle(() =>
        {
            texture = toTexture.Update(pixels.Update(Spread.Create(new Vector4[height * 3]), Spread.Create(height, 3)));
            Signal? rows = points.Update(Spread.Create(new Vector3[5]));
            buffer = toBuffer.Update(rows, out arguments, verticesPerInstance: 6);
            unfit.Update(rows);
        });
        Run(2);
        Texture first = texture!;
        Equal((first.Width, first.Height, first.Format), (3, 2, PixelFormat.R32G32B32A32_Float));
        Equal((buffer!.SizeInBytes, buffer.StructureByteStride), (60, 12));
        Items((int[])arguments!.InitialData!, 6, 5, 0, 0, 0);
        Mentions(app.MessagesOn("unfit"), "[height, width]");
        Mentions(app.MessagesOn("texture"), "cannot share with CUDA");
        Run(4);
        That(first.IsDisposed && texture!.Height == 4);
    }

    [Planning]
    public static void AFormatThatCudaCannotMapIsNamed()
    {
        using var app = new App { Device = "none" };
        using FromTexture from = new(app.At("from"));
        app.Frames(1, () => from.Update(Texture.New2D(new(), 4, 4, PixelFormat.BC1_UNorm, TextureFlags.ShaderResource)));
        Mentions(app.MessagesOn("from"), "BC1_UNorm cannot be shared");
    }
}
