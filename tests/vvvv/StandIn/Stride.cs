// Resources here remember how they were made, and have no Direct3D object behind them.

namespace Stride.Core.Mathematics
{
    public record struct Vector2(float X, float Y);

    public record struct Vector3(float X, float Y, float Z);

    public record struct Vector4(float X, float Y, float Z, float W);
}

namespace Stride.Graphics
{
    public enum PixelFormat
    {
        None, R32_Float, R32G32_Float, R32G32B32A32_Float, R16_Float, R16G16_Float, R16G16B16A16_Float, R8_UNorm, R8G8_UNorm,
        R8G8B8A8_UNorm, R8G8B8A8_UNorm_SRgb, R16_UNorm, R16G16B16A16_UNorm, R32_SInt, R32_UInt, BC1_UNorm,
    }

    [Flags]
    public enum BufferFlags { ShaderResource = 1, StructuredBuffer = 2, ArgumentBuffer = 4 }

    public enum TextureFlags { ShaderResource }

    public enum GraphicsResourceUsage { Default }

    public sealed class GraphicsDevice;

    public abstract class GraphicsResource : IDisposable
    {
        public bool IsDisposed { get; private set; }

        public void Dispose() => IsDisposed = true;
    }

    public sealed class Buffer : GraphicsResource
    {
        public int SizeInBytes { get; private init; }
        public int StructureByteStride { get; private init; }
        public Array? InitialData { get; private init; }

        public static Buffer New(GraphicsDevice device, int bufferSize, int elementSize, BufferFlags flags) =>
            new() { SizeInBytes = bufferSize, StructureByteStride = elementSize };

        public static unsafe Buffer New<T>(GraphicsDevice device, ReadOnlySpan<T> data, BufferFlags flags, PixelFormat viewFormat, GraphicsResourceUsage usage)
            where T : unmanaged => new() { SizeInBytes = data.Length * sizeof(T), InitialData = data.ToArray() };
    }

    public sealed class Texture : GraphicsResource
    {
        public int Width { get; private init; }
        public int Height { get; private init; }
        public int Depth => 1;
        public PixelFormat Format { get; private init; }

        public static Texture New2D(GraphicsDevice device, int width, int height, PixelFormat format, TextureFlags flags) =>
            new() { Width = width, Height = height, Format = format };
    }

    public static class SharpDXInterop
    {
        public static object GetNativeDevice(GraphicsDevice device) => new SharpDX.CppObject();
        public static object GetNativeResource(GraphicsResource resource) => new SharpDX.CppObject();
    }
}

namespace SharpDX
{
    public sealed class CppObject
    {
        public nint NativePointer => 0;
    }
}

namespace VL.Lib.Basics.Resources
{
    public sealed record IResourceHandle<T>(T Resource) : IDisposable
    {
        public void Dispose() { }
    }
}

namespace VL.Stride
{
    public static class Resources
    {
        public static Lib.Basics.Resources.IResourceHandle<global::Stride.Graphics.GraphicsDevice> GetDeviceHandle(this IServiceProvider services) => new(new());
    }
}
