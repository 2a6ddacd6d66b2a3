namespace VL.Heddle.Nodes;

/// <summary>Gives what its Feedback node got in the last frame. The data stays on the GPU, and outlives edits.</summary>
[ProcessNode]
public sealed class FrameDelay(NodeContext nodeContext) : IDisposable
{
    private readonly NodeLink<DelayNode> link = new(nodeContext);

    /// <param name="initial">The output in the first frame and after a reset. By default 0.</param>
    /// <param name="loop">Link it to a Feedback node.</param>
    [return: Pin(Name = "Output")]
    public Signal Update(Signal? initial, bool reset, out DelayNode loop) => (loop = link.Evaluate()).Read(initial, reset);

    public void Dispose() => link.Dispose();
}

/// <summary>Closes the loop of a FrameDelay.</summary>
[ProcessNode]
public sealed class Feedback : IDisposable
{
    private DelayNode? fed;

    public void Update(Signal? input, DelayNode? loop)
    {
        if (fed != loop) fed?.StopFeeding(this);
        (fed = loop)?.Feed(input, this);
    }

    public void Dispose() => fed?.StopFeeding(this);
}
