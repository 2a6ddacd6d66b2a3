using Stride.Graphics;
using VL.Heddle.Graphics;
using Buffer = Stride.Graphics.Buffer;

namespace VL.Heddle.Nodes;

/// <summary>A Stride buffer as a signal, with no copy through the CPU.</summary>
[ProcessNode(Category = "Heddle.Stride")]
public sealed class FromBuffer<T>(NodeContext nodeContext) : IDisposable where T : unmanaged
{
    private readonly NodeLink<SharedInputNode> link = new(nodeContext);
    private readonly Renderer renderer = new(nodeContext);

    /// <param name="element">Only its type matters: that of the buffer's elements.</param>
    [return: Pin(Name = "Output")]
    public Signal Update(Buffer? input, T element = default)
    {
        SharedInputNode node = link.Evaluate();
        node.Complain(renderer.Fault);
        ElementType type = ElementType.Of<T>();
        return node.Set(input is null ? null : Renderer.Describe(input, new(type, new Shape([input.SizeInBytes / type.Size]))));
    }

    public void Dispose()
    {
        link.Dispose();
        renderer.Dispose();
    }
}

/// <summary>A Stride texture's first level as an image, with no copy through the CPU.</summary>
[ProcessNode(Category = "Heddle.Stride")]
public sealed class FromTexture(NodeContext nodeContext) : IDisposable
{
    private readonly NodeLink<SharedInputNode> link = new(nodeContext);
    private readonly Renderer renderer = new(nodeContext);

    [return: Pin(Name = "Output")]
    public Signal Update(Texture? input)
    {
        SharedInputNode node = link.Evaluate();
        ElementType? type = input is null ? null : PixelTypes.TypeOf(input.Format);
        node.Complain(input is not null && type is null ? $"the format {input.Format} cannot be shared. Convert it to R8G8B8A8_UNorm or a float format" : renderer.Fault);
        if (input is null || type is null) return node.Set(null);
        Shape shape = input.Depth > 1 ? new([input.Depth, input.Height, input.Width]) : new([input.Height, input.Width]);
        return node.Set(Renderer.Describe(input, new(type.Value, shape)));
    }

    public void Dispose()
    {
        link.Dispose();
        renderer.Dispose();
    }
}
