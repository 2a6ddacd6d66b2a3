using System.Text.Json.Nodes;

namespace Heddle.Live;

public enum RegionKind { If, Repeat, While }

/// <summary>
/// Control flow on the GPU. The host evaluates the body once a frame, between <see cref="Enter"/> and the disposal of
/// its result, only to say what is in it. Signals from outside may be used there freely; those made there leave only
/// as carried values.
/// </summary>
public sealed class RegionNode : PortedNode
{
    private readonly Dictionary<string, Carried> carried = [];
    private RegionKind kind;
    private Signal? proceed;
    private int made;

    /// <summary>In a loop's body, the number of the pass.</summary>
    public Signal Index => SignalOf("index", isInner: true);
    /// <summary>How many passes of a While ran.</summary>
    public Signal Iterations => SignalOf("iterations");

    internal string BodyField => kind == RegionKind.If ? "then" : "body";
    internal string BodyPath => kind == RegionKind.If ? $"{Path}/then/" : $"{Path}/";
    internal override IEnumerable<Signal> Sources => base.Sources.Concat(Results.Select(each => each.Signal));

    internal IEnumerable<(string Name, Signal Signal)> Results =>
        carried.Values.Where(each => Has(each.Port)).Select(each => (each.Port, each.Result ?? SignalOf(each.Port, isInner: true)))
            .Concat(proceed is null ? [] : [("continue", proceed)]);

    private protected override string TypeName => $"flow.{Stem}";
    private protected override string Stem => kind switch { RegionKind.If => "if", RegionKind.Repeat => "repeat", _ => "while" };
    private string Control => kind == RegionKind.Repeat ? "count" : "condition";

    /// <summary><paramref name="control"/> is the count of a Repeat, or the condition of the others.</summary>
    public Body Enter(RegionKind regionKind, Argument control, int? limit = null)
    {
        if (kind != regionKind) ClearArguments();
        kind = regionKind;
        SetPort(Control, control);
        SetOption("limit", limit is { } most ? Argument.Of(most) : default);
        foreach (Carried each in carried.Values) each.Seen = false;
        Patch.OpenRegion = this;
        return new Body(this);
    }

    /// <summary>Brings a value in, and gives it as the body sees it. One that is not carried in a frame is dropped.</summary>
    public Signal? Carry(string id, Signal? initial)
    {
        if (!carried.TryGetValue(id, out Carried? value)) carried[id] = value = new Carried($"value{++made}");
        value.Seen = true;
        SetPort(value.Port, Argument.Of(initial));
        return initial is null ? null : SignalOf(value.Port, isInner: true);
    }

    /// <summary>What the body makes of a carried value. With null it passes unchanged.</summary>
    public void Yield(string id, Signal? result)
    {
        if (carried.TryGetValue(id, out Carried? value)) SetStructure(ref value.Result, result);
    }

    /// <summary>Whether a While runs another pass.</summary>
    public void ContinueIf(Signal? condition) => SetStructure(ref proceed, condition);

    /// <summary>A carried value after the region.</summary>
    public Signal? Output(string id) => carried.TryGetValue(id, out Carried? value) && Has(value.Port) ? SignalOf(value.Port) : null;

    internal override string? Lack() =>
        kind == RegionKind.While ? (proceed is null ? "its body does not say whether to continue" : null)
        : Has(Control) ? null : $"nothing is given for \"{Control}\"";

    internal override JsonObject Write(Func<Signal, string?> link)
    {
        JsonObject json = base.Write(link);
        json[BodyField] = new JsonObject { ["blocks"] = new JsonObject(), ["outputs"] = new JsonObject() };
        return json;
    }

    private void Leave()
    {
        Patch.OpenRegion = Region;
        foreach (var (id, value) in carried)
        {
            if (value.Seen) continue;
            carried.Remove(id);
            SetPort(value.Port, default);
        }
    }

    /// <summary>Nodes that are evaluated until this is disposed are in the region.</summary>
    public readonly ref struct Body(RegionNode region)
    {
        public void Dispose() => region.Leave();
    }

    private sealed class Carried(string port)
    {
        public readonly string Port = port;
        public Signal? Result;
        public bool Seen;
    }
}
