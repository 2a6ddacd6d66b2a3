using System.Text.Json.Nodes;

namespace Heddle.Live;

/// <summary>A node that is written under "inputs", also when the host has it in a region.</summary>
public abstract class InputNode : LiveNode
{
    private protected InputNode() { }

    internal abstract JsonObject Write();
}

/// <summary>One number or vector. Changing it plans and compiles nothing.</summary>
public sealed class KnobNode<T> : InputNode where T : unmanaged
{
    private T value;
    private bool unsent;

    private protected override string Stem => "value";

    public Signal Set(T now)
    {
        unsent |= !BytesOf(ref value).SequenceEqual(BytesOf(ref now));
        value = now;
        return SignalOf("");
    }

    internal override string? Lack() => ElementType.Of<T>().IsRecord ? $"{typeof(T).Name} is not a number or a vector. Upload it instead" : null;
    internal override JsonObject Write() => new() { ["type"] = ElementType.Of<T>().ToString(), ["value"] = 0 };

    internal override void Send(Engine engine, bool rewritten)
    {
        if (unsent || rewritten) engine.SetValue(Name, value);
        unsent = false;
    }

    // A struct's own Equals may box, or allow a tolerance.
    private static Span<byte> BytesOf(ref T item) => System.Runtime.InteropServices.MemoryMarshal.AsBytes(new Span<T>(ref item));
}

/// <summary>A buffer from host memory.</summary>
public sealed class UploadNode<T> : InputNode where T : unmanaged
{
    private ReadOnlyMemory<T> data;
    private Shape shape;
    private int capacity;
    private bool unsent, given;

    private protected override string Stem => "upload";

    /// <summary>
    /// The memory is read when the frame ends, and only if it is other memory than last time or <paramref name="changed"/>.
    /// With a capacity, the buffer is counted: its length may change for free, and it is empty in a frame with no call.
    /// </summary>
    public Signal Set(ReadOnlyMemory<T> elements, Shape? extents = null, int rowCapacity = 0, bool changed = false)
    {
        Shape now = extents ?? new Shape([elements.Length]);
        string? fault = now.Elements != elements.Length ? $"the shape {now} holds {now.Elements} elements, and there are {elements.Length}"
            : rowCapacity < 0 ? "the capacity is negative"
            : rowCapacity > 0 && now.Rank != 1 ? "a buffer with a capacity has one axis" : null;
        Complain(fault);
        if (fault is not null) return SignalOf("");
        unsent |= changed || rowCapacity > 0 || rowCapacity != capacity || !data.Equals(elements) || now != shape;
        if (rowCapacity == 0 && now != shape) Patch.Restructure();
        SetStructure(ref capacity, rowCapacity);
        SetStructure(ref given, true);
        (data, shape) = (elements, now);
        return SignalOf("");
    }

    internal override string? Lack() => given ? null : "it has no data";
    internal override void LeaveEngine() => unsent = true;

    internal override JsonObject Write()
    {
        JsonObject json = new() { ["type"] = ElementType.Of<T>().ToString() };
        if (capacity > 0) json["capacity"] = capacity;
        else json["shape"] = JsonNode.Parse(shape.ToString());
        return json;
    }

    internal override void Send(Engine engine, bool rewritten)
    {
        if (unsent) unsent = !engine.TryUpload(Name, data.Span, shape);
    }
}
