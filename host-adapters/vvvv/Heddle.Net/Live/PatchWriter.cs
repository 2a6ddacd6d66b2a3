using System.Text.Json.Nodes;

namespace Heddle.Live;

/// <summary>Turns the nodes into a patch document, and gives each its path.</summary>
internal sealed class PatchWriter
{
    private readonly JsonObject root = new() { ["heddle"] = 1, ["inputs"] = new JsonObject(), ["blocks"] = new JsonObject(), ["outputs"] = new JsonObject() };
    private readonly Dictionary<RegionNode, JsonObject> regions = [];
    private readonly List<(RegionNode Region, string Name, string Link)> captures = [];
    private readonly ILookup<RegionNode?, PortedNode> contents;

    private PatchWriter(List<LiveNode> chosen) => contents = chosen.OfType<PortedNode>().ToLookup(node => node.Region);

    public static string Write(List<LiveNode> nodes)
    {
        List<LiveNode> chosen = Choose(nodes);
        nodes.ForEach(node => node.Path = null);
        return new PatchWriter(chosen).Document(chosen);
    }

    /// <summary>
    /// A node that is not yet linked up is left out, with all that follows it, so that placing one stops nothing. If a
    /// running output needs it, it goes in all the same: the commit then fails, and the last good plan keeps its state.
    /// </summary>
    private static List<LiveNode> Choose(List<LiveNode> nodes)
    {
        var lacks = nodes.ToDictionary(node => node, node => node.Lack() ?? StrayLink(node));
        var users = nodes.SelectMany(node => Needs(node).Select(needed => (needed, node))).ToLookup(each => each.needed, each => each.node);
        HashSet<LiveNode> waiting = Reach(nodes.Where(node => lacks[node] is not null || node.IsSetAside), node => users[node]);
        HashSet<LiveNode> needed = Reach(nodes.Where(node => node is OutputNode { Path: not null } && lacks[node] is null), Needs);
        HashSet<LiveNode> used = Reach(nodes.OfType<OutputNode>(), Needs);
        foreach (LiveNode node in nodes)
        {
            node.FeedsAnOutput = used.Contains(node);
            node.Board.Post(Origin.Links, lacks[node], Severity.Warning);
        }
        return nodes.FindAll(node => !waiting.Contains(node) || (needed.Contains(node) && node is not InputNode));
    }

    private static IEnumerable<LiveNode> Needs(LiveNode node) =>
        node.Sources.Select(signal => signal.Node).Append(node.Region).OfType<LiveNode>().Where(each => !each.IsRemoved);

    private static HashSet<LiveNode> Reach(IEnumerable<LiveNode> starts, Func<LiveNode, IEnumerable<LiveNode>> next)
    {
        HashSet<LiveNode> reached = [];
        for (var open = new Stack<LiveNode>(starts); open.TryPop(out LiveNode? node);)
        {
            if (!reached.Add(node)) continue;
            foreach (LiveNode each in next(node)) open.Push(each);
        }
        return reached;
    }

    private static string? StrayLink(LiveNode node)
    {
        if (node.Region is { IsRemoved: true }) return "its region has been deleted";
        foreach (Signal signal in node.Sources)
        {
            if (signal.Node.Patch != node.Patch) return "it is linked to a signal of another engine";
            if (signal.Node.IsRemoved) return "it is linked to a node that has been deleted";
            if (!Sees(node as RegionNode ?? node.Region, signal)) return "it is linked to a signal inside a region. Carry that out through the region's border";
        }
        return null;
    }

    private static bool Sees(RegionNode? place, Signal signal) => place == signal.Home || (place is not null && Sees(place.Region, signal));

    private string Document(List<LiveNode> chosen)
    {
        foreach (InputNode input in chosen.OfType<InputNode>()) root["inputs"]![input.Path = input.Name] = input.Write();
        WriteBody(null, root);
        foreach (var (region, name, link) in captures) regions[region]["in"]![name] = link;
        foreach (OutputNode output in chosen.OfType<OutputNode>()) root["outputs"]![output.Path = output.Name] = output.Source!.Link;
        return root.ToJsonString();
    }

    private void WriteBody(RegionNode? owner, JsonNode body)
    {
        foreach (PortedNode node in contents[owner])
        {
            node.Path = owner?.BodyPath + node.Name;
            JsonObject json = node.Write(signal => Spell(signal, owner));
            body["blocks"]![node.Name] = json;
            if (node is not RegionNode region) continue;
            regions[region] = json;
            JsonNode inner = json[region.BodyField]!;
            WriteBody(region, inner);
            foreach (var (name, signal) in region.Results) inner["outputs"]![name] = Spell(signal, region);
        }
    }

    /// <summary>A body sees only what is under its region's "in", so a signal from outside is passed in at each border.</summary>
    private string? Spell(Signal signal, RegionNode? place)
    {
        if (signal.Node.IsRemoved || !Sees(place, signal)) return null;
        if (place == signal.Home) return signal.Link;
        string name = $"{signal.Node.Name}_{signal.Port}";
        captures.Add((place!, name, Spell(signal, place!.Region)!));
        return name;
    }
}
