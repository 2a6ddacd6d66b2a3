using VL.Core;
using VL.Lang;
using VL.Lib.Animation;

namespace Heddle.Tests;

/// <summary>Plays vvvv's part: it makes nodes, calls them once a frame, keeps the clock, and collects their messages.</summary>
internal sealed class App : IVLRuntime, IFrameClock, IDisposable
{
    private readonly AppHost host = new();
    private readonly List<Message> messages = [];

    public App(string? documentFolder = null)
    {
        host.Services.GetOrAddService<IVLRuntime>(_ => this);
        host.Services.GetOrAddService<IFrameClock>(_ => this);
        new VL.Heddle.Startup().Configure(host);
        if (documentFolder is not null) host.Factories.Add(host.Factories[0].ForPath(documentFolder));
        EngineNode = new(At("engine"));
    }

    public EngineNode EngineNode { get; set; }
    public string Device { get; set; } = Program.Device;
    public bool Lockstep { get; set; } = true;
    public bool Profile { get; set; }
    public Time Time { get; private set; }
    public double TimeDifference => 0.25;
    public LivePatch Patch => (LivePatch)host.Services.GetService(typeof(LivePatch))!;
    public IEnumerable<IVLNodeDescription> Offered => host.Factories.SelectMany(factory => factory.Current.Nodes);
    public string AllMessages => string.Join("\n", messages.Select(Line));

    public NodeContext At(string id) => new(host, new([new UniqueId("document", "application"), new UniqueId("document", id)]));

    /// <summary><paramref name="name"/> is such as "Math.Add".</summary>
    public Block Place(string name, string id) => new(Offered.Single(node => $"{node.Category}.{node.Name}" == $"Heddle.{name}"), At(id));

    public string MessagesOn(string id) => string.Join("\n", messages.Where(each => each.Location.ElementId == id).Select(Line));

    public void Frames(int count, Action nodes, bool reset = false)
    {
        for (int frame = 0; frame < count; frame++)
        {
            nodes();
            EngineNode.Update(out _, out _, Device, Profile, Lockstep, reset, enabled: Device != "none");
            Time = new(Time.Seconds + TimeDifference);
        }
    }

    /// <summary>Two frames: a readback shows the first during the second.</summary>
    public void Settle(Action nodes) => Frames(2, nodes);

    public IDisposable AddPersistentMessage(Message message)
    {
        messages.Add(message);
        return new Shown(messages, message);
    }

    public void Dispose()
    {
        EngineNode.Dispose();
        Patch.Dispose();
    }

    private static string Line(Message message) => $"{message.Severity} on {message.Location.ElementId}: {message.What}";

    private sealed class Shown(List<Message> messages, Message message) : IDisposable
    {
        public void Dispose() => messages.Remove(message);
    }
}

/// <summary>A node from the factory, with its pins by name.</summary>
internal sealed class Block : IDisposable
{
    private readonly IVLNode node;
    private readonly Dictionary<string, IVLPin> pins;

    public Block(IVLNodeDescription description, NodeContext context)
    {
        var made = description.Implementation.Value;
        node = made.Create(new(context));
        pins = made.Inputs.Concat(made.Outputs).Zip(node.Inputs.Concat(node.Outputs)).DistinctBy(each => each.First.Name).ToDictionary(each => each.First.Name, each => each.Second);
    }

    public Block Set<T>(string pin, T? value)
    {
        ((IVLPin<T>)pins[pin]).Value = value;
        return this;
    }

    public Signal Update(string output = "Output")
    {
        node.Update();
        return (Signal)pins[output].Boxed!;
    }

    public Signal Of(Signal? x) => Set("X", x).Update();
    public Signal Of(Signal? a, Signal? b) => Set("A", a).Set("B", b).Update();
    public void Dispose() => node.Dispose();
}

/// <summary>A Readback node and its last outputs.</summary>
internal sealed class Probe<T>(App app, string id = "probe") : IDisposable where T : unmanaged
{
    private readonly Readback<T> node = new(app.At(id));
    private long frame;

    public Spread<T> Data { get; private set; } = Spread<T>.Empty;
    public long Frame => frame;

    public void Show(Signal? signal) => Data = node.Update(signal, out frame);
    public void Dispose() => node.Dispose();
}
