namespace Heddle.Live;

/// <summary>Remembers a signal for one frame, on the GPU. It takes two calls, as a host's own links cannot form a cycle.</summary>
public sealed class DelayNode : PortedNode
{
    private object? feeder;

    private protected override string TypeName => "flow.delay";
    private protected override string Stem => "delay";

    /// <summary>Gives <paramref name="initial"/> (or 0) at first and while <paramref name="reset"/> holds, and else what was last fed.</summary>
    public Signal Read(Signal? initial, bool reset = false)
    {
        SetPort("initial", initial is null ? Argument.Of(0) : Argument.Of(initial));
        SetPort("reset", Argument.Of(reset));
        return SignalOf("out");
    }

    public void Feed(Signal? next, object? source = null)
    {
        feeder = source;
        SetPort("next", Argument.Of(next));
    }

    /// <summary>It does nothing if another source has fed the delay since, as after a hot swap.</summary>
    public void StopFeeding(object source)
    {
        if (feeder == source) Feed(null);
    }

    internal override string? Lack() => Has("next") ? null : "nothing is fed back to it";
}
