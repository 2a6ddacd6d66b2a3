using Stride.Core.Mathematics;
using Stride.Graphics;
using Buffer = Stride.Graphics.Buffer;

namespace Heddle.Tests;

internal static class SharingTests
{
    [CpuOnly]
    public static void SharedMemoryGoesInAndOutWithItsCount()
    {
        using var catalog = new Catalog();
        using var patch = new LivePatch { Device = "cpu", Lockstep = true };
        BlockType greater = catalog["math.greater"], filter = catalog["array.filter"];
        Lease<SharedInputNode> input = new(patch, "input");
        Lease<BlockNode> test = new(patch, "test"), keep = new(patch, "keep");
        Lease<SharedOutputNode> output = new(patch, "output");
        int[] front = Pinned(1, -2, 3, -4), back = Pinned(5, 6, -7, 8), kept = Pinned(0, 0, 0, 0), arguments = Pinned(6, 0, 0, 0, 0);
        void Frame(int[] source, int[] target)
        {
            Argument rows = Argument.Of(input.Evaluate().Set(Describe(source)));
            Signal positive = test.Evaluate().As(greater).Port("a", rows).Port("b", Argument.Of(0)).Output();
            output.Evaluate().Set(keep.Evaluate().As(filter).Port("x", rows).Port("keep", Argument.Of(positive)).Output(), Describe(target), Describe(arguments), 4);
            That(patch.EndFrame());
        }
        Frame(front, kept);
        Items(kept[..2], 1, 3);
        Items(arguments, 6, 2, 0, 0, 0);
        for (int turn = 0; turn < 3; turn++)
        {
            Frame(turn % 2 == 0 ? back : front, kept);
            Equal(patch.LastCommit.Levels & (Levels.Cold | Levels.Code), Levels.None);
        }
        Items(kept[..3], 5, 6, 8);
        Equal(arguments[1], 3);

        int[] small = Pinned(0);
        Frame(front, small);
        Frame(front, small);
        Equal(output.Evaluate().Messages.Single().Severity, Severity.Warning);
        Equal(small[0], 0);

        output.Evaluate().Set(null, null);
        patch.EndFrame();
        patch.EndFrame();
        That(!patch.Engine!.Diagnostics().Any());
        Frame(front, kept);
        Items(kept[..2], 1, 3);

        output.Dispose();
        patch.EndFrame();
        Items(patch.Messages);
        GC.KeepAlive(new[] { front, back, kept, arguments, small });
    }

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

        Upload<Vector4> unplanned = new(app.At("unplanned"));
        Equal(toTexture.Update(unplanned.Update(Spread.Create(new Vector4[12]), Spread.Create(4, 3))), texture);
        That(toTexture.Update(null) is null && texture!.IsDisposed);
    }

    [Planning]
    public static void AFormatThatCudaCannotMapIsNamed()
    {
        using var app = new App { Device = "none" };
        using FromTexture from = new(app.At("from"));
        app.Frames(1, () => from.Update(Texture.New2D(new(), 4, 4, PixelFormat.BC1_UNorm, TextureFlags.ShaderResource)));
        Mentions(app.MessagesOn("from"), "BC1_UNorm cannot be shared");
    }

    private static int[] Pinned(params int[] items)
    {
        int[] pinned = GC.AllocateArray<int>(items.Length, pinned: true);
        items.CopyTo(pinned, 0);
        return pinned;
    }

    private static ResourceDescription Describe(int[] pinned) =>
        new(ResourceKind.Address, System.Runtime.InteropServices.Marshal.UnsafeAddrOfPinnedArrayElement(pinned, 0), new(ElementType.Of<int>(), new Shape([pinned.Length])))
        {
            MemorySize = (ulong)pinned.Length * sizeof(int),
        };
}
