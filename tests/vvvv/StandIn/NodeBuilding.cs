using System.Collections.Immutable;

namespace VL.Core;

// Where vvvv has an interface, this has a class of that name, which lets the tests look inside.

public abstract class IVLPin
{
    public abstract object? Boxed { get; set; }
}

public sealed class IVLPin<T>(Func<T?>? getter, T? held) : IVLPin
{
    public T? Value { get => getter is null ? held : getter(); set => held = value; }
    public override object? Boxed { get => Value; set => Value = (T?)value; }
}

public sealed record IVLPinDescription(string Name, Type Type, object? DefaultValue, string? Summary);

public sealed record IVLNode(IVLPin[] Inputs, IVLPin[] Outputs, Action Update, Action Dispose);

public sealed record IVLNodeDescription(string Name, string Category, Lazy<NodeBuilding.NodeImplementation> Implementation);

/// <summary>Like vvvv's, it is built anew after it says that it is out of date.</summary>
public sealed class IVLNodeDescriptionFactory(Func<IVLNodeDescriptionFactory, NodeBuilding.FactoryImpl> build) : IObserver<object>
{
    private readonly object gate = new();
    private NodeBuilding.FactoryImpl? built;
    private IDisposable? subscription;

    public NodeBuilding.FactoryImpl Current
    {
        get
        {
            lock (gate)
            {
                if (built is null) subscription = (built = build(this)).Invalidated?.Subscribe(this);
                return built;
            }
        }
    }

    public IVLNodeDescriptionFactory ForPath(string folder) => new(Current.ForPath!(folder));

    public void OnNext(object value)
    {
        lock (gate)
        {
            subscription?.Dispose();
            built = null;
        }
    }

    public void OnError(Exception error) => throw error;
    public void OnCompleted() { }
}

public static class NodeBuilding
{
    public static void RegisterNodeFactory(this AppHost host, string identifier, Func<IVLNodeDescriptionFactory, FactoryImpl> init) =>
        host.Factories.Add(new(init));

    public static FactoryImpl NewFactoryImpl(ImmutableArray<IVLNodeDescription> nodes, IObservable<object>? invalidated,
                                             Func<string, Func<IVLNodeDescriptionFactory, FactoryImpl>>? forPath) => new(nodes, invalidated, forPath);

    public static IVLNodeDescription NewNodeDescription(this IVLNodeDescriptionFactory factory, string name, string category, bool fragmented,
                                                        IObservable<object>? invalidated, Func<NodeDescriptionBuildContext, NodeImplementation> init, string? tags) =>
        new(name, category, new(() => init(new())));

    public sealed record FactoryImpl(ImmutableArray<IVLNodeDescription> Nodes, IObservable<object>? Invalidated,
                                     Func<string, Func<IVLNodeDescriptionFactory, FactoryImpl>>? ForPath);

    public sealed record NodeImplementation(IVLPinDescription[] Inputs, IVLPinDescription[] Outputs, Func<NodeInstanceBuildContext, IVLNode> Create, string? Summary);

    public sealed class NodeDescriptionBuildContext
    {
        public IVLPinDescription Pin(string name, Type type, object? defaultValue, string? summary) => new(name, type, defaultValue, summary);

        public NodeImplementation Node(IEnumerable<IVLPinDescription> inputs, IEnumerable<IVLPinDescription> outputs,
                                       Func<NodeInstanceBuildContext, IVLNode> newNode, string? summary, string? remarks, string? filePath) =>
            new([.. inputs], [.. outputs], newNode, summary);
    }

    public sealed record NodeInstanceBuildContext(NodeContext NodeContext)
    {
        public IVLPin<T> Input<T>(T value) => new(null, value);
        public IVLPin<T> Output<T>(Func<T?> getter) => new(getter, default);
        public IVLNode Node(IEnumerable<IVLPin> inputs, IEnumerable<IVLPin> outputs, Action update, Action dispose) => new([.. inputs], [.. outputs], update, dispose);
    }
}
