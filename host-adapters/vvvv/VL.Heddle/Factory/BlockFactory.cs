using static VL.Core.NodeBuilding;

namespace VL.Heddle.Factory;

/// <summary>Makes a node of each block type: the shipped ones, and those in a folder named "heddle" beside a document.</summary>
internal static class BlockFactory
{
    public static FactoryImpl Shipped(IVLNodeDescriptionFactory factory) =>
        Offer(factory, "", documentFolder => local => Offer(local, Path.Combine(documentFolder, "heddle"), null));

    private static FactoryImpl Offer(IVLNodeDescriptionFactory factory, string folder, Func<string, Func<IVLNodeDescriptionFactory, FactoryImpl>>? forPath)
    {
        var catalog = WatchedCatalog.Of(folder);
        // Control flow has nodes of its own, and a type that claims files has one for each file.
        var nodes = catalog.Types.Where(type => type.File is not null || (type.Plugin != "flow" && type.FileEndings is null))
            .Select(type => factory.NewNodeDescription(Names.OfNode(type), Names.OfCategory(type), fragmented: false, catalog,
                                                       context => Describe(context, type), tags: $"{type.Id} {type.Title} cuda"));
        return NewFactoryImpl([.. nodes], catalog, forPath);
    }

    private static NodeImplementation Describe(NodeDescriptionBuildContext context, BlockType type)
    {
        InputPin[] inputs = [.. InputPins.Of(type)];
        IReadOnlyList<PortInfo> outputs = type.Outputs.Count > 0 ? type.Outputs : [new PortInfo("out", "The result.")];
        return context.Node(
            inputs.Select(pin => context.Pin(pin.Name, pin.Type, pin.Default, pin.Help)),
            outputs.Select(port => context.Pin(Names.OfPin(port.Name), typeof(Signal), null, port.Help)),
            instance => Instantiate(instance, type, inputs, outputs),
            summary: type.Help, remarks: $"The block type {type.Id}.", filePath: type.File);
    }

    private static IVLNode Instantiate(NodeInstanceBuildContext instance, BlockType type, InputPin[] inputs, IReadOnlyList<PortInfo> outputs)
    {
        var link = new NodeLink<BlockNode>(instance.NodeContext);
        LivePin[] pins = [.. inputs.Select(pin => pin.Make(instance))];
        BlockNode? block = null;

        void Update()
        {
            block = link.Evaluate().As(type);
            for (int index = 0; index < pins.Length; index++)
            {
                InputPin pin = inputs[index];
                Argument argument = pins[index].Read();
                // A port's signal pin comes right after its value pin, and wins while it is linked.
                if (index + 1 < pins.Length && inputs[index + 1].Overrides && pins[++index].Read() is var linked && linked != default) argument = linked;
                if (pin.IsSetting) block.Setting(pin.Port, argument);
                else block.Port(pin.Port, argument);
            }
        }

        void Dispose()
        {
            link.Dispose();
            foreach (LivePin pin in pins) pin.Owned?.Dispose();
        }

        return instance.Node(pins.Select(pin => pin.Pin), outputs.Select(port => (IVLPin)instance.Output(() => block?.Output(port.Name))), Update, Dispose);
    }
}
