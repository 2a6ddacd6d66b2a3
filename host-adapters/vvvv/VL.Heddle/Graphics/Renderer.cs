using Stride.Graphics;
using VL.Lib.Basics.Resources;
using VL.Stride;

namespace VL.Heddle.Graphics;

/// <summary>Stride's device, and the only calls that reach through it to Direct3D 11.</summary>
internal sealed class Renderer : IDisposable
{
    private readonly IResourceHandle<GraphicsDevice> handle;

    public Renderer(NodeContext context)
    {
        handle = context.AppHost.Services.GetDeviceHandle();
        try
        {
            context.Patch().RendererDevice ??= Direct3D11.CudaDeviceOf(PointerOf(SharpDXInterop.GetNativeDevice(Device)));
        }
        catch (HeddleException error)
        {
            Fault = $"Stride's device cannot share with CUDA: {error.Message}";
        }
    }

    public GraphicsDevice Device => handle.Resource;
    /// <summary>Why nothing can be shared, or null.</summary>
    public string? Fault { get; }

    public static ResourceDescription Describe(GraphicsResource resource, Layout layout) =>
        new(ResourceKind.Direct3D11, PointerOf(SharpDXInterop.GetNativeResource(resource)), layout,
            resource is Texture ? ResourceTraits.Texture : ResourceTraits.None);

    public void Dispose() => handle.Dispose();

    private static nint PointerOf(object? native) => (native as SharpDX.CppObject)?.NativePointer ?? 0;
}
